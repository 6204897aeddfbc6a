use std::path::PathBuf;

use anyhow::Result;
use ufet::doc::Treebank;
use ufet::model::Hub;

use super::Context;
use crate::files;
use crate::flags::Hardware;

#[derive(clap::Args)]
pub struct Args {
    /// A CoNLL-U treebank with Penn Treebank tags in its XPOS column
    #[arg(long, value_name = "FILE")]
    train: PathBuf,
    /// Where to write the weights
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Passes over the treebank
    #[arg(long, default_value_t = 2, value_name = "N")]
    epochs: usize,
    /// Fixes every random choice
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    hardware: Hardware,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        files::check(&self.out, [&self.train])?;
        let (treebank, runtime) = (Treebank::load(&self.train)?, self.hardware.runtime(context));
        let schedule = (self.epochs, self.seed);
        let weights =
            ufet::train_tagger(&treebank, schedule, &runtime, &Hub::from_env(), &context.bars)?;
        Ok(weights.save(&self.out)?)
    }
}
