use std::path::PathBuf;

use anyhow::Result;
use ufet::core::saved::Saved;

use super::Context;
use crate::files;
use crate::flags::Clustering;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    /// The labels, one a line
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// Their vectors, in any format that `ufet embed` reads
    #[arg(long, value_name = "FILE")]
    vectors: PathBuf,
    /// The domains file to write
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
    /// Seeds the noise that breaks ties
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    clustering: Clustering,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        files::check(&self.out, [&self.labels, &self.vectors])?;
        let labels = files::labels(&self.labels)?;
        let vectors = files::vectors(&self.vectors, &labels)?;
        let (metric, settings) = self.clustering.settings(self.seed);
        let domains = ufet::cluster::domains(&labels, &vectors, metric, &settings, &context.bars)?;
        domains.save(&self.out)?;
        for level in domains.levels() {
            let state = if level.converged { "" } else { ", not converged" };
            let count = level.clusters.len();
            say(
                &format!("preference {}", level.preference),
                format_args!("{count} clusters{state}"),
            );
        }
        say("domains", domains.len());
        Ok(())
    }
}
