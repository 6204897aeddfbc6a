//! Agreement with Python's transformers and scikit-learn.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use ufet::cluster::{Points, Preference, Settings, cluster};
use ufet::core::Domains;
use ufet::model::{Backbone, Hub, NliModel, PooledEncoder, PromptModel, Runtime, Weights};
use ufet::{Device, LabelSet, Mention, Precision};

use crate::gap;

const EXACT: Runtime = Runtime { device: Device::Cpu, precision: Precision::F32, threads: None };

fn python(question: Value) -> Vec<Vec<f32>> {
    let mut python = Command::new(std::env::var_os("UFET_PYTHON").expect("UFET_PYTHON is not set"));
    let mut child =
        python.arg("reference.py").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(question.to_string().as_bytes()).unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

fn backbone(name: &str) -> Backbone {
    Backbone::load(name, &Hub::from_env(), &()).unwrap()
}

#[test]
#[ignore = "needs Python peers"]
fn each_architectures_logits_equal_transformers() {
    let labels = LabelSet::new(["person", "fire truck", "xylophonist", "city"]).unwrap();
    // The last is longer than ModernBERT's local window.
    let long = format!("[Zoë] {}", "walked from the old harbour to the station, ".repeat(12));
    let mentions = ["[She] scored twice in the final.", "We left [New York] early.", &long];
    let mentions = mentions.map(|marked| Mention::from_marked(marked).unwrap());
    for name in
        ["google-bert/bert-base-cased", "FacebookAI/roberta-base", "answerdotai/ModernBERT-base"]
    {
        let model = PromptModel::new(
            &backbone(name),
            &Weights::default(),
            &labels,
            &Domains::default(),
            &EXACT,
        )
        .unwrap();
        let ids = mentions.each_ref().map(|mention| model.token_ids(mention).unwrap());
        let expected = python(
            json!({ "task": "typing", "model": name, "ids": ids, "labels": labels.names() }),
        );
        let gap = gap(&model.logits(&mentions).unwrap(), &expected);
        assert!(gap < 1e-3, "{name} is off by {gap}");
    }
}

#[test]
#[ignore = "needs Python peers"]
fn nli_logits_equal_transformers() {
    let pairs = [
        ("The category is coach", "The category is player"),
        ("A man sleeps in a tent.", "He rests"),
    ];
    let pairs = pairs.map(|(a, b)| (a.to_owned(), b.to_owned()));
    let found =
        NliModel::new(&backbone(ufet::DEFAULT_NLI), &EXACT).unwrap().logits(&pairs, &()).unwrap();
    assert!(
        gap(&found, &python(json!({ "task": "nli", "model": ufet::DEFAULT_NLI, "pairs": pairs })))
            < 1e-3
    );
}

#[test]
#[ignore = "needs Python peers"]
fn pooled_vectors_equal_transformers() {
    let (name, texts) =
        (ufet::DEFAULT_ENCODER, ["athlete", "fire truck", "one who plays the xylophone"]);
    let found = PooledEncoder::new(&backbone(name), &EXACT).unwrap().encode(&texts, &()).unwrap();
    let found: Vec<_> = found.rows().into_iter().map(|row| row.to_vec()).collect();
    assert!(
        gap(&found, &python(json!({ "task": "pooled", "model": name, "texts": texts }))) < 1e-4
    );
}

#[test]
#[ignore = "needs Python peers"]
fn exemplars_equal_scikit_learns_on_blobs() {
    let mut rng = fastrand::Rng::with_seed(0);
    let rows: Vec<[f32; 5]> = (0..200)
        .map(|at| std::array::from_fn(|axis| 10.0 * f32::from(at % 5 == axis) + 4.0 * rng.f32()))
        .collect();
    let mut settings = Settings::at([0.0]);
    settings.levels[0].preference = Preference::Median;
    let found = cluster(&Points::euclidean(rows.clone().into()).unwrap(), &settings, &()).unwrap();
    let found: Vec<f32> = found[0].exemplars.iter().map(|&exemplar| exemplar as f32).collect();
    assert_eq!([found], *python(json!({ "task": "cluster", "rows": rows })));
}
