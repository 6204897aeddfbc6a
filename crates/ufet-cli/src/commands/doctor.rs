use std::path::{Path, PathBuf};

use anyhow::Result;
use ufet::core::output::Output;
use ufet::model::{Backbone, Hub, Libtorch, Runtime};
use ufet::{DEFAULT_BACKBONE, DEFAULT_ENCODER, DEFAULT_NLI, Device, Precision};

use super::Context;
use crate::files;
use crate::terminal::plain;

#[derive(clap::Args)]
pub struct Args {
    /// Check this model's backbone [default: the built-in model's]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
}

fn devices() -> String {
    match Libtorch::linked() {
        Libtorch { cuda: false, .. } => "cpu. For a GPU, build again with LIBTORCH at a CUDA build of libtorch".into(),
        Libtorch { gpus: 0, .. } => "cpu. libtorch has CUDA but finds no GPU; if there is one, check nvidia-smi and CUDA_VISIBLE_DEVICES".into(),
        Libtorch { gpus, .. } => format!("cpu, and cuda:0 to cuda:{}", gpus - 1),
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let (hub, model) = (Hub::from_env(), files::model(self.model.as_deref())?);
        let mut output = Output::create(Path::new("-"))?;
        let mut line =
            |name: &str, text: String| output.line(plain(format_args!("{name:10} {text}")));
        line("ufet", env!("CARGO_PKG_VERSION").into())?;
        let Libtorch { version, folder, .. } = Libtorch::linked();
        line("libtorch", format!("{version} in {folder}, where it must stay"))?;
        line("devices", devices())?;
        let Runtime { device, precision, .. } = Runtime::default().resolve()?;
        let int8 =
            Runtime { device: Device::Cpu, precision: Precision::Int8, threads: None }.resolve();
        let advice = int8.err().map(|why| format!(" ({why})")).unwrap_or_default();
        line("precision", format!("{precision} on {device}{advice}"))?;
        line(
            "threads",
            Runtime { threads: context.threads, ..Runtime::default() }.thread_count().to_string(),
        )?;
        let token = if hub.token.is_some() { "with" } else { "no" };
        let reach = if hub.offline { "offline, by HF_HUB_OFFLINE" } else { "online" };
        line("hub", format!("{reach}; {token} token; cache in {}", hub.cache.display()))?;

        let remedy = match hub.offline {
            true => "unset HF_HUB_OFFLINE, or bring a folder from `ufet export`",
            false => "it is downloaded when first needed",
        };
        let cached = Hub { offline: true, ..hub };
        let typing = (
            &*model.record.backbone.source,
            "type, annotate and serve",
            model.backbone(&cached, &()),
        );
        let training = [DEFAULT_BACKBONE, DEFAULT_ENCODER, DEFAULT_NLI].map(|name| {
            (name, "train", Backbone::load(name, &cached, &()).map_err(ufet::Error::from))
        });
        for (name, purpose, found) in [typing].into_iter().chain(training) {
            let state = match found {
                Ok(_) => "ready".into(),
                Err(ufet::Error::Model(ufet::model::Error::Hub { .. })) => {
                    format!("missing; {remedy}")
                }
                Err(fault) => format!("damaged; delete the file and get it again: {fault}"),
            };
            line("model", format!("{name}, for {purpose}: {state}"))?;
        }
        Ok(output.commit()?)
    }
}
