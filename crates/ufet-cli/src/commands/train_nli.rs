use std::path::{Path, PathBuf};

use anyhow::Result;
use ufet::cn::load_scored;
use ufet::core::output::Output;
use ufet::model::{NliModel, Weights};
use ufet::neighbours::{accuracy, fine_tune};

use super::Context;
use crate::files;
use crate::flags::{Hardware, Optimiser};

#[derive(clap::Args)]
pub struct Args {
    /// Tab-separated lines of two labels, and 1 if they are neighbours or 0 if not
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    /// More such files, on which to print the accuracy before and after
    #[arg(long, value_name = "FILE", num_args = 1..)]
    held_out: Vec<PathBuf>,
    /// The weights to write, for --nli-weights
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The NLI model: a hub name or a folder
    #[arg(long, default_value = ufet::DEFAULT_NLI, value_name = "ID")]
    nli: String,
    /// Passes over the pairs
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    epochs: u16,
    #[command(flatten)]
    optimiser: Optimiser,
    #[command(flatten)]
    hardware: Hardware,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        files::check(&self.out, self.held_out.iter().chain([&self.pairs]))?;
        let pairs = load_scored(&self.pairs)?;
        let held_out = self.held_out.iter().map(load_scored).collect::<Result<Vec<_>, _>>()?;
        let (backbone, runtime) = (context.backbone(&self.nli)?, self.hardware.runtime(context));
        let schedule = (self.epochs.into(), self.optimiser.batch_size.into());
        let how = (&self.optimiser.settings(), &runtime);
        let weights = fine_tune(&backbone, &pairs, schedule, how, &context.bars)?;
        weights.save(&self.out)?;

        let mut output = Output::create(Path::new("-"))?;
        for (stage, weights) in [("before", Weights::default()), ("after", weights)] {
            let model = NliModel::with_class(&backbone, &weights, "contradiction", &runtime)?;
            for (path, pairs) in self.held_out.iter().zip(&held_out) {
                let (percent, count) = (accuracy(&model, pairs, &context.bars)?, pairs.len());
                output.line(format_args!(
                    "{}: {percent:.1}% of {count} right {stage}",
                    path.display()
                ))?;
            }
        }
        Ok(output.commit()?)
    }
}
