//! The built-in model, the best recipe, and the post-processor on another model's scores.

use anyhow::Result;

use super::system::{Steps, headline, test};
use super::{heading, row};
use crate::builtin;
use crate::lab::Lab;

fn measure(lab: &Lab, name: &str, line: &str, gold: &str) -> Result<Vec<f64>> {
    let file = format!("{name}.jsonl");
    lab.make(&file, line)?;
    Ok(headline(&lab.eval(&format!("{file}.eval"), &file, gold)?))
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

    for (name, file, more) in [("FIGER test", "test", ""), ("wfb-dev", "wfb-dev", "--listed-only")]
    {
        let (labels, input) = ("--labels @figer/types.txt", format!("@figer/{file}.json"));
        let (line, gold) =
            (format!("type {labels} --input {input}"), format!("{input} {labels} {more}"));
        row(
            &format!("built-in model, {name}, untrained"),
            measure(lab, &format!("figer-{file}"), &line, &gold),
        );
    }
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
