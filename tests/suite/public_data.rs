//! The real benchmarks.

use serde_json::Value;
use ufet::core::metrics::evaluate;
use ufet::core::{Examples, Mention};
use ufet::embed::LabelVectors;
use ufet::{LabelSet, Model, Precision, Typer};

use crate::data;

#[test]
#[ignore = "needs UFET_DATA"]
fn eval_gives_the_known_scores_of_lrn() {
    let mut eval = crate::cli::binary();
    eval.args(["eval", "--json", "--gold"]).arg(data("ufet/dev.json"));
    let output = eval.arg("--pred").arg(data("ufet/lrn-dev-predictions.jsonl")).output().unwrap();
    let scores: Value = serde_json::from_slice(&output.stdout).unwrap();
    let figures = ["/macro/precision", "/macro/recall", "/macro/f1", "/micro/f1", "/example_f1"];
    let figures =
        figures.map(|path| format!("{:.2}", scores.pointer(path).unwrap().as_f64().unwrap()));
    assert_eq!(figures, ["53.68", "38.57", "44.89", "42.14", "40.00"]);
}

#[test]
#[ignore = "needs UFET_DATA"]
fn the_data_sets_load_whole() {
    let load = |file| Examples::load(data(file)).unwrap();
    assert_eq!(load("ufet/train.json").iter().filter(|e| !e.labels.is_empty()).count(), 1969);
    let names = |file| load(file).iter().map(|e| e.mention.name().to_owned()).collect::<Vec<_>>();
    assert_eq!((names("figer/test.json").len(), names("figer/test.bio").len()), (563, 563));
    for file in ["figer/wfb-dev.json", "ontonotes/afet-test.json", "ontonotes/train-sample.json"] {
        assert!(
            load(file).iter().flat_map(|e| &e.labels).all(|label| label.starts_with('/')),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs UFET_DATA"]
fn real_vector_files_load() {
    let load = |file: &str, labels: &LabelSet| {
        LabelVectors::load(data(&format!("vectors/{file}")), labels).unwrap()
    };
    let the = LabelSet::new(["the"]).unwrap();
    assert_eq!(load("glove-sample.txt", &the).matrix()[[0, 0]], 0.418);
    assert_eq!(load("fasttext-sample.vec", &the).matrix()[[0, 0]], -0.65992);
    assert_eq!(load("word2vec-sample.bin", &the).matrix().ncols(), 10);
    assert_eq!(
        load("numberbatch-en-sample.txt.gz", &LabelSet::new(["##"]).unwrap()).matrix()[[0, 0]],
        -0.0264
    );
    let types = LabelSet::load(data("ufet/types.txt")).unwrap();
    assert!(load("glove.6B.50d.ufet-words.txt", &types).coverage().missing.len() < 100);
}

#[test]
#[ignore = "needs UFET_DATA"]
fn the_built_in_model_has_its_recorded_dev_scores() {
    let (gold, model) = (Examples::load(data("ufet/dev.json")).unwrap(), Model::builtin().unwrap());
    let recorded = model.tuning.steps[0].dev;
    let labels = LabelSet::load(data("ufet/types.txt")).unwrap();
    let typer = Typer::builder(model).labels(labels).plain().build().unwrap();
    let predicted: Vec<_> =
        typer.predict_batch(&gold).unwrap().iter().map(|typing| typing.scored()).collect();
    let found = evaluate(gold.iter().zip(predicted.iter().map(Vec::as_slice)), None).overall;
    assert!((found.macro_average.f1 - recorded.macro_average.f1).abs() < 0.3, "{found:?}");
    assert!(found.macro_average.f1 > 50.0 && found.micro.f1 > 47.5, "{found:?}");
}

#[test]
#[ignore = "needs UFET_DATA"]
fn the_default_precision_follows_f32_on_real_and_long_text() {
    let dev = Examples::load(data("ufet/dev.json")).unwrap();
    let mut mentions: Vec<_> = dev.iter().take(30).map(|example| example.mention.clone()).collect();
    let long =
        dev.iter().take(8).map(|example| example.mention.text()).collect::<Vec<_>>().join(" ");
    mentions.push(Mention::from_parts(&long, "she", &long).unwrap());
    let [exact, fast] = [Precision::F32, Precision::Auto].map(|precision| {
        let typer = Typer::builder(Model::builtin().unwrap()).precision(precision).build().unwrap();
        let logits = typer.model().logits(&mentions).unwrap();
        logits
            .iter()
            .map(|row| row.iter().map(|l| 1.0 / (1.0 + (-l).exp())).collect())
            .collect::<Vec<_>>()
    });
    assert!(crate::gap(&exact, &fast) < 0.15, "{}", crate::gap(&exact, &fast));
}
