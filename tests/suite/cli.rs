//! The real binary, end to end.

use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::tiny::Tiny;

/// The binary that cargo built for `ufet-cli`'s own tests.
pub fn binary() -> Command {
    let profile = std::env::current_exe().unwrap();
    Command::new(profile.ancestors().nth(2).unwrap().join("ufet"))
}

pub fn command(tiny: &Tiny, line: &str) -> Command {
    let mut command = binary();
    command
        .current_dir(tiny.path(""))
        .env("HF_HOME", tiny.path("cache"))
        .env("HF_HUB_OFFLINE", "1");
    command.args(line.split(' '));
    command
}

pub fn succeeds(tiny: &Tiny, line: &str) -> String {
    let Output { status, stdout, stderr } = command(tiny, line).output().unwrap();
    assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

pub fn fails(tiny: &Tiny, line: &str) -> String {
    let Output { status, stderr, .. } = command(tiny, line).output().unwrap();
    assert_eq!(status.code(), Some(1), "{line}");
    String::from_utf8(stderr).unwrap()
}

pub const TRAIN: &str = "train --train data.jsonl --dev data.jsonl --labels labels.txt --backbone bert \
    --encoder bert --nli bert --learning-rate 5e-3 --out model";

fn example_f1(tiny: &Tiny, predictions: &str) -> f64 {
    let scores = succeeds(tiny, &format!("eval --json --gold data.jsonl --pred {predictions}"));
    serde_json::from_str::<Value>(&scores).unwrap()["example_f1"].as_f64().unwrap()
}

#[test]
fn train_type_post_and_eval_fit_together() {
    let tiny = Tiny::new();
    succeeds(&tiny, TRAIN);
    succeeds(&tiny, "type --model model --input data.jsonl --out typed.jsonl --threads 1");
    assert_eq!(example_f1(&tiny, "typed.jsonl"), 100.0);

    succeeds(&tiny, "type --model model --input data.jsonl --plain --top 6 --out scores.jsonl.gz");
    let post = "post --scores scores.jsonl.gz --labels labels.txt --out posted.jsonl";
    succeeds(
        &tiny,
        &format!(
            "{post} --dev-scores scores.jsonl.gz --dev-gold data.jsonl --save-settings s.json"
        ),
    );
    assert_eq!(example_f1(&tiny, "posted.jsonl"), 100.0);
    let tuned = tiny.read("posted.jsonl");
    succeeds(&tiny, &format!("{post} --settings s.json"));
    assert_eq!(tiny.read("posted.jsonl"), tuned);

    let table = succeeds(&tiny, "type --model model [it\u{1b}]\u{a0}barked.");
    assert!(table.contains("  dog ") && !table.contains('\u{1b}'), "{table}");

    tiny.write("broken.jsonl", tiny.read("data.jsonl") + "{oops\n");
    let before = tiny.read("typed.jsonl");
    assert!(
        fails(&tiny, "type --model model --input broken.jsonl --out typed.jsonl")
            .contains("broken.jsonl, line 129")
    );
    assert_eq!(tiny.read("typed.jsonl"), before);
    assert!(
        fails(&tiny, "type --model model --input data.jsonl --out ./data.jsonl")
            .contains("overwrite")
    );
    assert!(fails(&tiny, "type --model model [it] --out model/labels.txt").contains("overwrite"));

    let mut closed = command(&tiny, "type --model model --input data.jsonl")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(closed.stdout.take());
    assert!(closed.wait().unwrap().success(), "a closed pipe is a quiet success");
}

#[test]
fn embed_cluster_neighbours_augment_and_post_fit_together() {
    let tiny = Tiny::new();
    tiny.write("glove.txt", "person 1 0 0\nathlete 9 1 0\nsinger 9 -1 0\ndog 0 1 9\ncat 0 -1 9\n");
    succeeds(&tiny, "embed --labels labels.txt --vectors glove.txt --out vectors.npy");
    succeeds(
        &tiny,
        "cluster --labels labels.txt --vectors vectors.npy --preference 0.5,0.6 --out domains.json",
    );
    assert!(tiny.read("domains.json").starts_with(r#"{"version":1,"domains":[["person","athlete","singer"],["dog","cat"]],"levels":[{"preference":0.5,"converged":true"#));

    tiny.write("nli.tsv", "athlete\tsinger\t0.9\nperson\tathlete\t0.9\n");
    succeeds(
        &tiny,
        "neighbours --domains domains.json --nli-scores nli.tsv --train data.jsonl --out graph.json",
    );
    let augmented = succeeds(&tiny, "augment --domains domains.json --input data.jsonl");
    assert!(
        augmented.lines().next().unwrap().ends_with(r#""labels":["person","athlete","domain:0"]}"#)
    );

    let scores = ndarray::array![[0.9, 0.0, 0.8, 0.7, 0.1, 0.2, 0.9, 0.6]];
    ufet::core::npy::write(&tiny.path("scores.npy"), scores.view()).unwrap();
    let posted = succeeds(
        &tiny,
        "post --scores scores.npy --labels labels.txt --domains domains.json --neighbours graph.json",
    );
    let expected = concat!(
        r#"{"id":"0","types":[{"label":"person","score":0.9},{"label":"athlete","score":0.8},"#,
        r#"{"label":"cat","score":0.2,"reason":"missing","of":"domain:1"}],"#,
        r#""removed":[{"label":"singer","score":0.7,"reason":"neighbour","of":"athlete"}]}"#,
    );
    assert_eq!(posted.trim(), expected);
    assert!(
        fails(&tiny, "post --scores scores.npy --labels labels.txt")
            .contains("8 columns, for 6 labels")
    );
}
