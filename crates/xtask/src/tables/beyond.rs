//! The built-in model, the best recipe, and the post-processor on another model's scores.

use anyhow::Result;
use ufet_core::output::Output;
use ufet_core::{Examples, LabelSet};

use super::system::{Steps, headline, test};
use super::{heading, row};
use crate::builtin;
use crate::lab::Lab;

fn measure(lab: &Lab, name: &str, line: &str, gold: &str) -> Result<Vec<f64>> {
    let file = format!("{name}.jsonl");
    lab.make(&file, line)?;
    Ok(headline(&lab.eval(&format!("{file}.eval"), &file, gold)?))
}

/// Writes the mentions of wfb-dev that have a label of FIGER's list.
fn listed_mentions(lab: &Lab) -> Result<&'static str> {
    const FILE: &str = "wfb-listed.json";
    lab.ensure(FILE, |path| {
        let labels = LabelSet::load(lab.data.join("figer/types.txt"))?;
        let mut examples = Examples::load(lab.data.join("figer/wfb-dev.json"))?;
        examples.retain(|example| example.labels.iter().any(|name| labels.id(name).is_some()));
        let mut output = Output::create(path)?;
        examples.iter().try_for_each(|example| output.json_line(example))?;
        Ok(output.commit()?)
    })?;
    Ok(FILE)
}

/// Small samples of two fine-grained sets, before and after training on from the built-in model.
pub fn samples(lab: &Lab) {
    heading("Trained on samples", &["Data", "Macro-F1", "Micro-F1", "Example-F1"]);
    let sets = [
        ("ontonotes", ["train-sample", "dev-sample", "afet-test"]),
        ("figer", ["wiki-sample", "wfb-dev", "test"]),
    ];
    for (set, splits) in sets {
        let [train, dev, test] = splits.map(|split| format!("@{set}/{split}.json"));
        let (labels, model) = (format!("--labels @{set}/types.txt"), format!("sample-{set}"));
        let untrained = format!("type {labels} --input {test}");
        row(&format!("{set}, no training"), measure(lab, set, &untrained, &test));
        let recipe =
            format!("train --train {train} --dev {dev} {labels} --from builtin --adapter 12");
        let typing = format!("type --model {model} --input {test}");
        let trained = lab.make(&model, &recipe).and_then(|()| measure(lab, &model, &typing, &test));
        row(&format!("{set}, trained"), trained);
    }
}

pub fn table(lab: &Lab) {
    heading("Test scores", &["System", "Macro-F1", "Micro-F1", "Example-F1"]);
    let ufet = "@ufet/test.json";
    let builtin = format!("type --labels @ufet/types.txt --input {ufet}");
    row("built-in model, UFET", measure(lab, "builtin", &builtin, ufet));
    row(
        "the same, threshold alone",
        measure(lab, "builtin-plain", &format!("{builtin} --plain"), ufet),
    );
    row(
        "the same, its own vocabulary",
        measure(lab, "builtin-own", &format!("type --input {ufet}"), ufet),
    );
    let ensemble =
        builtin::train(lab).and_then(|teachers| test(lab, "ufet", &teachers, Steps::Rescoring));
    row("best recipe, UFET", ensemble);

    let figer = |name: &str, input: &str, more: &str| {
        let labels = "--labels @figer/types.txt";
        measure(
            lab,
            name,
            &format!("type {labels} --input {input}"),
            &format!("{input} {labels} {more}"),
        )
    };
    row("built-in model, FIGER test", figer("figer", "@figer/test.json", ""));
    row("wfb-dev, unlisted gold dropped", figer("wfb", "@figer/wfb-dev.json", "--listed-only"));
    let listed = listed_mentions(lab).and_then(|file| figer("wfb-listed", file, "--listed-only"));
    row("the same, less the mentions left with none", listed);
    let post = "post --scores @ufet/black-box-test-scores.jsonl.gz --labels @ufet/types.txt \
        --dev-scores @ufet/black-box-dev-scores.jsonl.gz --dev-gold @ufet/dev.json";
    row(
        "black box, tuned threshold",
        measure(lab, "black-box-plain", &format!("{post} --no-rescoring"), ufet),
    );
    row("black box, `ufet post`", measure(lab, "black-box", post, ufet));

    let calibration =
        lab.make("builtin-top.jsonl", &format!("{builtin} --top 30")).and_then(|()| {
            let scores = lab.eval("builtin-top.eval", "builtin-top.jsonl", ufet)?;
            Ok(vec![scores["calibration_error"].as_f64().unwrap_or(f64::NAN)])
        });
    heading("UFET test, scores above 0.1", &["System", "Calibration error, %"]);
    row("built-in model", calibration);
}
