//! One epoch of BERT-base on UFET's training set.

use std::fs::File;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;
use ufet::core::Examples;
use ufet::{Device, Model, Typer};

use crate::harness::{cli, data, peer, row, write_json};

/// The model that this job leaves for the typing job.
pub const MODEL: &str = "bert-base";

#[derive(Deserialize)]
struct Timing {
    rate: f64,
    first_loss: f64,
    last_loss: f64,
}

/// Trains the model through the CLI, and returns the mentions a second of its steps.
pub fn train(device: Device) -> Result<f64> {
    let mut train = cli()?;
    train.args([
        "train",
        "--epochs=1",
        "--no-domains",
        "--out",
        MODEL,
        "--device",
        &device.to_string(),
    ]);
    for (flag, file) in
        [("--train", "train.json"), ("--dev", "dev.json"), ("--labels", "types.txt")]
    {
        train.arg(flag).arg(data(&format!("ufet/{file}"))?);
    }
    ensure!(train.stderr(File::create("train.log")?).status()?.success(), "training failed");
    let speed = |line: String| line.strip_prefix("speed: ")?.split(' ').next()?.parse().ok();
    let log = BufReader::new(File::open("train.log")?);
    log.lines().map_while(Result::ok).find_map(speed).context("training gave no speed")
}

pub fn run(device: Device) -> Result<()> {
    let ours = train(device)?;
    let model = Model::load(MODEL)?;
    let dev = model.record.epochs[0];
    ensure!(dev.macro_average.f1 > 40.0, "one epoch should reach 40 macro-F1");
    let typer = Typer::builder(model).build()?;
    let mut rows = Vec::new();
    for example in Examples::load(data("ufet/train.json")?)?.iter().filter(|e| !e.labels.is_empty())
    {
        let labels: Vec<_> =
            example.labels.iter().filter_map(|l| Some(typer.labels().id(l)?.0)).collect();
        rows.push(json!({ "ids": typer.model().token_ids(&example.mention)?, "labels": labels }));
    }
    write_json("train.json", &json!({ "rows": rows, "phrases": typer.labels().phrases() }))?;
    drop(typer);

    let peers = [("stock", "PyTorch f32, stock"), ("tuned", "PyTorch bf16, sorted, fused AdamW")];
    for (mode, name) in peers.into_iter().skip(usize::from(device != Device::Cpu)) {
        let theirs: Timing = peer("training.py", &[mode, &device.to_string()])?;
        ensure!(theirs.last_loss < theirs.first_loss, "the peer did not learn");
        let check = format!(
            "dev macro-F1 {:.1}, micro-F1 {:.1}; its loss fell",
            dev.macro_average.f1, dev.micro.f1
        );
        row("one training epoch, BERT-base", ours, "mentions/s", Some((name, theirs.rate)), &check);
    }
    Ok(())
}
