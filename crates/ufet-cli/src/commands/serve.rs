use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use ufet::Typer;

use super::Context;
use crate::annotating::Annotating;
use crate::{files, server};

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on. There is no authentication, so put a proxy before any other
    #[arg(long, default_value = "127.0.0.1", value_name = "IP")]
    host: IpAddr,
    /// The port; 0 takes a free one
    #[arg(long, default_value_t = 8080, value_name = "N")]
    port: u16,
    /// The most requests that wait, for typing and for annotating each; further ones get 429
    #[arg(long, default_value = "256", value_name = "N")]
    queue: NonZeroUsize,
    /// The largest request; a larger one gets 413
    #[arg(long, default_value_t = 1 << 20, value_name = "BYTES")]
    max_body: usize,
    /// Type mentions with these labels, one a line
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    annotating: Annotating,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let listener = server::bind((self.host, self.port).into())?;
        let runtime = self.annotating.hardware.runtime(context);
        let mut typer =
            Typer::builder(files::model(self.annotating.model.as_deref())?).runtime(runtime);
        if let Some(path) = &self.labels {
            typer = typer.labels(files::labels(path)?);
        }
        let typer = typer.build_with(&context.bars)?;
        let annotator = self.annotating.builder(context)?.build_with(&context.bars)?;
        context.bars.clear();
        server::run(
            listener,
            typer,
            annotator,
            server::Limits { queue: self.queue.get(), body: self.max_body },
        )
    }
}
