//! From trained models to test scores.

use anyhow::Result;
use serde_json::Value;

use crate::lab::Lab;

/// The post-processing steps that may be tuned on, each with those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Steps {
    Threshold,
    Missing,
    Neighbours,
    Rescoring,
}

/// Macro-F1, micro-F1 and example-F1.
pub fn headline(scores: &Value) -> Vec<f64> {
    let figures = [&scores["macro"]["f1"], &scores["micro"]["f1"], &scores["example_f1"]];
    figures.map(|figure| figure.as_f64().unwrap_or(f64::NAN)).into()
}

/// Post-processes the mean scores of `models` on the test split of `set`, tuned on its dev split.
/// The domains and neighbours are the first model's. Returns the predictions' file.
pub fn predict(lab: &Lab, set: &str, models: &[&str], steps: Steps) -> Result<String> {
    let labels = format!("--labels @{set}/types.txt");
    let scores = |split: &str| {
        let file = |model: &&str| {
            let file = format!("{model}.{split}.jsonl");
            lab.make(
                &file,
                &format!(
                    "type --model {model} {labels} --input @{set}/{split}.json --plain --top 100"
                ),
            )?;
            Ok(file)
        };
        anyhow::Ok(models.iter().map(file).collect::<Result<Vec<_>>>()?.join(" "))
    };
    let (dev, test, first) = (scores("dev")?, scores("test")?, models[0]);
    let mut line =
        format!("post --scores {test} --dev-scores {dev} --dev-gold @{set}/dev.json {labels}");
    if steps >= Steps::Missing && models.len() == 1 {
        line += &format!(" --domains {first}/domains.json");
    }
    if steps >= Steps::Neighbours {
        line += &format!(" --neighbours {first}/neighbours.json");
    }
    if steps < Steps::Rescoring {
        line += " --no-rescoring";
    }
    let file = format!("{}.{steps:?}.jsonl", models.join("+"));
    lab.make(&file, &line).map(|()| file)
}

/// The headline test scores of [`predict`].
pub fn test(lab: &Lab, set: &str, models: &[&str], steps: Steps) -> Result<Vec<f64>> {
    let file = predict(lab, set, models, steps)?;
    Ok(headline(&lab.eval(&format!("{file}.eval"), &file, &format!("@{set}/test.json"))?))
}
