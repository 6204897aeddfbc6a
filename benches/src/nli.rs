//! NLI scores of label pairs.

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use ufet::Device;
use ufet::cn::{Nli, sentence};
use ufet::model::{Backbone, Hub, NliModel, Runtime};

use crate::harness::{peer, row, timed, ufet_labels, write_json};

const PAIRS: usize = 1500;

#[derive(Deserialize)]
struct Timing {
    rate: f64,
    scores: Vec<f32>,
}

pub fn run() -> Result<()> {
    let labels = ufet_labels()?;
    let pairs: Vec<_> =
        labels.names().windows(2).step_by(6).take(PAIRS).map(|w| (&*w[0], &*w[1])).collect();
    write_json(
        "pairs.json",
        &pairs.iter().map(|(a, b)| [sentence(a), sentence(b)]).collect::<Vec<_>>(),
    )?;
    let backbone = Backbone::load(ufet::DEFAULT_NLI, &Hub::from_env(), &())?;
    let model = NliModel::new(&backbone, &Runtime { device: Device::Cpu, ..Runtime::default() })?;
    let (ours, seconds) =
        timed(|| model.contradiction(&pairs, &()).map_err(|error| anyhow!(error)))?;
    let theirs: Timing = peer("nli.py", &[ufet::DEFAULT_NLI])?;
    let gap =
        ours.iter().zip(&theirs.scores).map(|(a, b)| (a - b).abs()).sum::<f32>() / PAIRS as f32;
    ensure!(gap < 0.1, "the scores differ by {gap} on average");
    let (name, check) =
        ("transformers bf16, sorted", format!("scores differ by {gap:.3} on average"));
    row(
        "NLI, roberta-large-mnli",
        PAIRS as f64 / seconds,
        "pairs/s",
        Some((name, theirs.rate)),
        &check,
    );
    Ok(())
}
