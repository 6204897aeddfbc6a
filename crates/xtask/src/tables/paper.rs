//! Tables 1 to 4 of Li et al. (2023). The paper's figures are macro-F1.

use std::collections::HashMap;

use anyhow::Result;
use ufet_core::{Examples, LabelSet, output};

use super::system::{Steps, headline, predict, test};
use super::{heading, row, tries};
use crate::lab::Lab;

const SCORES: [&str; 3] = ["Macro-F1", "Micro-F1", "Example-F1"];
const SEEDS: [u8; 3] = [0, 1, 2];

/// Trains `name` on `set`, with the method or as its baseline, and returns the model's name.
fn train(lab: &Lab, set: &str, name: &str, method: bool, flags: &str) -> Result<String> {
    for file in ["train.json", "dev.json", "test.json"] {
        lab.needs(&format!("{set}/{file}"))?;
    }
    let (side, steps) = if method { ("full", "") } else { ("base", "--no-domains --no-rescoring") };
    let data = format!("--train @{set}/train.json --dev @{set}/dev.json --labels @{set}/types.txt");
    let model = format!("{side}-{name}");
    lab.make(&model, &format!("train {data} {steps} {flags}")).map(|()| model)
}

fn both_sides(lab: &Lab, set: &str, (label, name, flags): (&str, &str, &str), paper: [f64; 2]) {
    for (method, side, paper) in [(false, "base", paper[0]), (true, "with the method", paper[1])] {
        let scores = train(lab, set, name, method, flags)
            .and_then(|model| test(lab, set, &[&model], Steps::Neighbours));
        row(&format!("{label}, {side} | {paper}"), scores);
    }
}

pub fn backbones(lab: &Lab) {
    heading("Table 1: UFET test, seed 0", &[&["Model", "Paper"], &SCORES[..]].concat());
    both_sides(lab, "ufet", ("BERT-base", "0", "--seed 0"), [49.2, 50.9]);
    let others = [
        ("BERT-large", "google-bert/bert-large-cased --learning-rate 2e-5", [49.8, 51.9]),
        ("RoBERTa-base", "FacebookAI/roberta-base", [49.0, 50.7]),
        ("RoBERTa-large", "FacebookAI/roberta-large --learning-rate 2e-5", [50.0, 51.8]),
    ];
    for (name, backbone, paper) in others {
        both_sides(lab, "ufet", (name, name, &format!("--backbone {backbone}")), paper);
    }
}

pub fn fine_grained(lab: &Lab) {
    heading("Table 2: BERT-base", &[&["Data", "Paper"], &SCORES[..]].concat());
    for (name, set, paper) in
        [("OntoNotes", "ontonotes", [87.2, 87.7]), ("FIGER", "figer", [86.2, 86.8])]
    {
        both_sides(lab, set, (name, set, "--epochs 1"), paper);
    }
}

/// Writes the labels that the training split has fewer than five times.
fn rare_labels(lab: &Lab) -> Result<()> {
    lab.ensure("rare.txt", |path| {
        let mut counts = HashMap::<String, usize>::new();
        let examples = Examples::load(lab.data.join("ufet/train.json"))?;
        examples
            .into_iter()
            .flat_map(|e| e.labels)
            .for_each(|label| *counts.entry(label).or_default() += 1);
        let mut names = LabelSet::load(lab.data.join("ufet/types.txt"))?.names().to_vec();
        names.retain(|name| counts.get(name).is_none_or(|&count| count < 5));
        Ok(output::write(path, names.join("\n").as_bytes())?)
    })
}

pub fn ablation(lab: &Lab) {
    let columns =
        [&["System", "Paper"], &SCORES[..], &["Rare labels' micro-F1", "Macro-F1's range"]]
            .concat();
    heading("Table 3: UFET test, BERT-base, mean of three seeds", &columns);
    let systems = [
        ("base | 49.2", false, Steps::Threshold),
        ("with domains | 50.4", true, Steps::Threshold),
        ("and missing labels | 50.6", true, Steps::Missing),
        ("and neighbours | 50.9", true, Steps::Neighbours),
        ("and rescoring | ", true, Steps::Rescoring),
        ("base with rescoring | ", false, Steps::Rescoring),
    ];
    for (start, method, steps) in systems {
        let run = |seed: &u8| {
            let model = train(lab, "ufet", &seed.to_string(), method, &format!("--seed {seed}"))?;
            let (file, mut scores) =
                (predict(lab, "ufet", &[&model], steps)?, test(lab, "ufet", &[&model], steps)?);
            rare_labels(lab)?;
            let gold = "@ufet/test.json --labels rare.txt --listed-only";
            scores.push(headline(&lab.eval(&format!("{file}.rare"), &file, gold)?)[1]);
            Ok(scores)
        };
        let summary = |runs: Vec<Vec<f64>>| {
            let column = |at: usize| runs.iter().map(move |run| run[at]);
            let range = column(0).fold(f64::MIN, f64::max) - column(0).fold(f64::MAX, f64::min);
            (0..4).map(|at| column(at).sum::<f64>() / runs.len() as f64).chain([range]).collect()
        };
        row(start, SEEDS.iter().map(run).collect::<Result<_>>().map(summary));
    }
}

pub fn vectors(lab: &Lab) {
    heading(
        "Table 4: UFET test, one more epoch from the base model",
        &[&["Vectors", "Paper"], &SCORES[..]].concat(),
    );
    let rows = [
        ("none | 49.2", "control"),
        ("Skip-gram | 49.0", "skip-gram"),
        ("GloVe | 49.4", "glove"),
        ("Numberbatch | 50.0", "numberbatch"),
        ("AvgMASK | 50.1", "avgmask"),
        ("ConCN's recipe | 50.9", "concn"),
        ("ConCN, the authors' vectors | 50.9", "authors-concn"),
        ("MiniLM | ", "names"),
        ("MiniLM with LLE (Table 3) | 49.4", "lle"),
    ];
    for (start, name) in rows {
        row(
            start,
            tries::train(lab, name).and_then(|model| test(lab, "ufet", &[&model], Steps::Missing)),
        );
    }
}
