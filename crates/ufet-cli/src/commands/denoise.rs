use std::path::PathBuf;

use anyhow::Result;
use ufet::core::Examples;
use ufet::model::TrainSettings;

use super::Context;
use crate::files;
use crate::flags::Hardware;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    /// The training mentions
    #[arg(long, value_name = "FILE")]
    train: PathBuf,
    /// The labels, one a line
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// Where to write the corrected mentions, to train on afresh
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
    /// A BERT, RoBERTa or ModernBERT: a hub name or a folder
    #[arg(long, default_value = ufet::DEFAULT_BACKBONE, value_name = "ID")]
    backbone: String,
    /// Fixes every random choice
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    hardware: Hardware,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut output = files::create(&self.out, [&self.train, &self.labels])?;
        let (labels, mut examples) = (files::labels(&self.labels)?, Examples::load(&self.train)?);
        let backbone = context.backbone(&self.backbone)?;
        let how = (
            &TrainSettings { seed: self.seed, ..Default::default() },
            &self.hardware.runtime(context),
        );
        let (added, removed) =
            ufet::denoise(&backbone, &mut examples, &labels, how, &context.bars)?;
        examples.iter().try_for_each(|example| output.json_line(example))?;
        say("labels", format_args!("{added} added, {removed} removed"));
        Ok(output.commit()?)
    }
}
