use std::path::PathBuf;

use anyhow::Result;
use ufet::cn::NeighbourGraph;
use ufet::core::Domains;
use ufet::core::saved::Saved;

use crate::{files, pages};

#[derive(clap::Args)]
pub struct Args {
    /// Show the domains and neighbours of this model [default: the built-in model]
    #[arg(long, value_name = "DIR", conflicts_with = "domains")]
    model: Option<PathBuf>,
    /// Show these, from `ufet cluster`
    #[arg(long, value_name = "FILE")]
    domains: Option<PathBuf>,
    /// And these, from `ufet neighbours`
    #[arg(long, value_name = "FILE", requires = "domains")]
    neighbours: Option<PathBuf>,
    /// Where to write the page
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut output = files::create(
            &self.out,
            [&self.model, &self.domains, &self.neighbours].into_iter().flatten(),
        )?;
        let (domains, graph) = match &self.domains {
            Some(path) => (
                Domains::load(path)?,
                self.neighbours.map(NeighbourGraph::load).transpose()?.unwrap_or_default(),
            ),
            None => files::model(self.model.as_deref())
                .map(|model| (model.domains, model.neighbours))?,
        };
        output.line(pages::domains::page(&domains, &graph)?)?;
        Ok(output.commit()?)
    }
}
