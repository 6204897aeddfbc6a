//! Typing with BERT-base and with the built-in model.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;
use ufet::core::output::Output;
use ufet::core::{Example, Examples};
use ufet::{Device, Model, Precision, Typer};

use crate::harness::{cli, data, median_of_five, peer, row, timed, ufet_labels, write_json};
use crate::training::{self, MODEL};

const MENTIONS: usize = 4000;
const ONE_BY_ONE: usize = 400;
const CHECKED: usize = 300;

#[derive(Deserialize)]
struct Timing {
    rate: f64,
    /// The best ten labels of the first mentions.
    top: Vec<Vec<u32>>,
}

fn file_to_file(typer: &Typer) -> Result<f64> {
    let ((), seconds) = timed(|| {
        let mut output = Output::create(Path::new("typed.jsonl"))?;
        for typed in typer.predict_stream(Examples::load("mentions.jsonl")?) {
            output.json_line(&typed?.1)?;
        }
        Ok(output.commit()?)
    })?;
    Ok(MENTIONS as f64 / seconds)
}

fn one_by_one(typer: &Typer, examples: &[Example]) -> Result<f64> {
    let pass = || {
        Ok(examples[..ONE_BY_ONE].iter().try_for_each(|e| typer.predict(&e.mention).map(drop))?)
    };
    // The first pass compiles a kernel for each length, as the peer's does.
    pass()?;
    Ok(ONE_BY_ONE as f64 / timed(pass)?.1)
}

fn top_ten(typer: &Typer, examples: &[Example]) -> Result<Vec<Vec<u32>>> {
    let best =
        |scores: ufet::core::Scores| scores.best_labels(10, 0.0).iter().map(|l| l.0.0).collect();
    Ok(typer.model().score(&examples[..CHECKED], best)?)
}

pub fn run(device: Device) -> Result<()> {
    if !Path::new(MODEL).exists() {
        training::train(device)?;
    }
    let both = [Examples::load(data("ufet/dev.json")?)?, Examples::load(data("ufet/train.json")?)?]
        .concat();
    let examples: Vec<_> = both.into_iter().cycle().take(MENTIONS).collect();
    let mut input = Output::create(Path::new("mentions.jsonl"))?;
    examples.iter().try_for_each(|example| input.json_line(example))?;
    input.commit()?;

    let load = |precision| {
        anyhow::Ok(Typer::builder(Model::load(MODEL)?).device(device).precision(precision).build()?)
    };
    let reference = top_ten(&load(Precision::F32)?, &examples)?;
    let agreement = |top: &[Vec<u32>]| {
        let shared =
            top.iter().zip(&reference).flat_map(|(a, b)| a.iter().filter(|l| b.contains(l)));
        let percent = shared.count() as f64 * 10.0 / CHECKED as f64;
        ensure!(percent > 70.0, "only {percent}% of the best labels are those of f32");
        Ok(percent)
    };
    let typer = load(Precision::Auto)?;
    let ids = examples
        .iter()
        .map(|e| typer.model().token_ids(&e.mention))
        .collect::<Result<Vec<_>, _>>()?;
    write_json("ids.json", &json!(ids))?;
    let ours = agreement(&top_ten(&typer, &examples)?)?;
    let compare = |job: &str, rate: f64, name: &str, script: &str, mode: &str| {
        let theirs: Timing = peer(script, &[MODEL, mode])?;
        let check =
            format!("top 10 as in f32: ours {ours:.1}%, its {:.1}%", agreement(&theirs.top)?);
        row(job, rate, "mentions/s", Some((name, theirs.rate)), &check);
        anyhow::Ok(())
    };
    let (job, rate) = ("typing, BERT-base, file to file", file_to_file(&typer)?);
    if device != Device::Cpu {
        return compare(job, rate, "PyTorch bf16, SDPA, sorted", "typing_torch.py", "cuda");
    }
    compare(job, rate, "ONNX Runtime int8, sorted", "typing_onnx.py", "int8")?;
    compare(job, rate, "ONNX Runtime f32, sorted", "typing_onnx.py", "f32")?;
    let rate = one_by_one(&typer, &examples)?;
    compare("one mention at a time", rate, "ONNX Runtime int8", "typing_onnx.py", "single")?;

    let builtin =
        Typer::builder(Model::builtin()?).device(device).labels(ufet_labels()?).build()?;
    row("typing, built-in model, file to file", file_to_file(&builtin)?, "mentions/s", None, "");
    row("the same, one at a time", one_by_one(&builtin, &examples)?, "mentions/s", None, "");
    Ok(())
}

pub fn start() -> Result<()> {
    let once = || Ok(cli()?.args(["type", "[She] scored twice in the final."]).output()?.stdout);
    once()?;
    let (printed, seconds) = median_of_five(once)?;
    ensure!(String::from_utf8(printed)?.contains("person"), "she was not typed as a person");
    row("`ufet type`, one sentence, start to exit", seconds, "s", None, "says person");
    Ok(())
}
