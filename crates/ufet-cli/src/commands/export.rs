use std::path::PathBuf;

use anyhow::Result;
use ufet::Model;
use ufet::model::Hub;

use super::Context;
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// A folder from `ufet train` [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// The folder to write, which is then all that --model needs
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        files::protect(&self.out, &self.model)?;
        Model::check_destination(&self.out)?;
        let model = files::model(self.model.as_deref())?;
        Ok(model.save_with(&self.out, Some(&model.backbone(&Hub::from_env(), &context.bars)?))?)
    }
}
