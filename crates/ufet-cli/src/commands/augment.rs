use std::path::PathBuf;

use anyhow::Result;
use ufet::core::Domains;
use ufet::core::saved::Saved;

use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The domains, from `ufet cluster`
    #[arg(long, value_name = "FILE")]
    domains: PathBuf,
    /// The training file, which keeps its layout
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// Where to write
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut output = files::create(&self.out, [&self.domains, &self.input])?;
        ufet::post::augment(&self.input, &Domains::load(&self.domains)?, &mut output)?;
        Ok(output.commit()?)
    }
}
