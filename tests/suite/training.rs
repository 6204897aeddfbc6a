//! The recipe and the trainers, on a task that a tiny model can learn.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ufet::cn::Edge;
use ufet::core::{Examples, LabelId};
use ufet::model::{MaskEncoder, NliModel, Runtime, TrainSettings};
use ufet::{Corpus, LabelSet, Mention, Model, Recipe, Teacher, Typer, neighbours, vectors};

use crate::failure;
use crate::tiny::{LABELS, TASK, Tiny};

fn assert_learned(typer: &Typer) {
    for (verb, labels) in TASK {
        let typing =
            typer.predict(&Mention::from_marked(&format!("[she] {verb}.")).unwrap()).unwrap();
        assert!(
            typing.types.len() == 2 && labels.iter().all(|l| typing.labels().contains(l)),
            "{typing:?}"
        );
    }
}

fn typer(tiny: &Tiny, model: Model) -> Typer {
    Typer::builder(model).hub(tiny.hub()).build().unwrap()
}

#[test]
fn a_saved_model_stands_alone_and_has_learned() {
    for adapter_rank in [None, Some(8)] {
        let tiny = Tiny::new();
        let mut recipe = tiny.recipe();
        recipe.training.adapter_rank = adapter_rank;
        recipe.epochs = Some(12);
        recipe.train_into(&tiny.path("model"), &()).unwrap();
        fs::remove_dir_all(tiny.path("bert")).unwrap();
        let mut model = Model::load(tiny.path("model")).unwrap();
        assert_learned(&typer(&tiny, model.clone()));
        model.labels = LabelSet::new(LABELS.iter().rev()).unwrap();
        assert_learned(&typer(&tiny, model));
    }
}

fn weights(tiny: &Tiny, recipe: &Recipe) -> Vec<u8> {
    recipe.train_into(&tiny.path("model"), &()).unwrap();
    fs::read(tiny.path("model/weights.safetensors")).unwrap()
}

#[test]
fn a_killed_run_goes_on_to_the_same_weights() {
    let tiny = Tiny::new();
    let mut recipe = tiny.recipe();
    recipe.epochs = Some(2);
    let unbroken = weights(&tiny, &recipe);

    (recipe.checkpoint, recipe.checkpoint_every) = (Some(tiny.path("state")), Duration::ZERO);
    let kill =
        |stage: &str, done, _| assert!(stage != "training" || done < 11, "killed on purpose");
    assert!(catch_unwind(AssertUnwindSafe(|| recipe.train(&kill))).is_err());
    let only_the_rest = |stage: &str, done, _| assert!(stage != "training" || done > 11);
    recipe.train_into(&tiny.path("model"), &only_the_rest).unwrap();
    assert!(fs::read(tiny.path("model/weights.safetensors")).unwrap() == unbroken);
    assert!(!tiny.path("state").exists());

    recipe.training.seed = 1;
    assert!(weights(&tiny, &recipe) != unbroken);
}

#[test]
fn a_student_learns_what_only_its_teacher_knows() {
    let tiny = Tiny::new();
    let all = Examples::load(tiny.path("data.jsonl")).unwrap();
    let scores = |labels: &[String]| {
        let types: Vec<_> = labels
            .iter()
            .map(|label| serde_json::json!({ "label": label, "score": 0.95 }))
            .collect();
        format!("{}\n", serde_json::json!({ "types": types }))
    };
    tiny.write("many.jsonl", tiny.read("data.jsonl").repeat(8));
    tiny.write("scores.jsonl", all.iter().map(|e| scores(&e.labels)).collect::<String>().repeat(8));
    tiny.write("one.jsonl", tiny.read("data.jsonl").lines().next().unwrap());
    let mut recipe = tiny.recipe();
    recipe.train = tiny.path("one.jsonl");
    recipe.teacher =
        Some(Teacher { mentions: tiny.path("many.jsonl"), scores: tiny.path("scores.jsonl") });
    assert_learned(&typer(&tiny, recipe.train(&()).unwrap()));
}

#[test]
fn another_backbone_or_someones_folder_is_refused() {
    let tiny = Tiny::new();
    let mut recipe = tiny.recipe();
    recipe.epochs = Some(1);
    assert!(failure(recipe.train_into(&tiny.path("bert"), &())).contains("would lose"));
    fs::create_dir(tiny.path("theirs")).unwrap();
    tiny.write("theirs/model.json", "{}");
    assert!(failure(recipe.train_into(&tiny.path("theirs"), &())).contains("would lose"));
    let model = recipe.train_into(&tiny.path("model"), &()).unwrap();
    tiny.write("model/notes.txt", "mine");
    assert!(failure(model.save(tiny.path("model"))).contains("notes.txt"));

    crate::tiny::write(&tiny.path("model/backbone"), true, ["a", "b", "c"]);
    let model = Model::load(tiny.path("model")).unwrap();
    assert!(failure(model.backbone(&tiny.hub(), &())).contains("SHA-256"));
}

fn quick() -> TrainSettings {
    TrainSettings { learning_rate: Some(3e-3), ..TrainSettings::default() }
}

#[test]
fn fine_tuning_teaches_the_nli_model_its_pairs() {
    let tiny = Tiny::new();
    let pairs = [
        ("dog", "cat", 1.0),
        ("dog", "animal", 0.0),
        ("singer", "athlete", 1.0),
        ("singer", "person", 0.0),
    ];
    let pairs = pairs.map(|(a, b, score)| Edge { a: a.into(), b: b.into(), score });
    let (backbone, runtime) = (tiny.load("bert").unwrap(), Runtime::default());
    let weights =
        neighbours::fine_tune(&backbone, &pairs, (60, 4), (&quick(), &runtime), &()).unwrap();
    let tuned = NliModel::with_class(&backbone, &weights, "contradiction", &runtime).unwrap();
    assert_eq!(neighbours::accuracy(&tuned, &pairs, &()).unwrap(), 100.0);
}

#[test]
fn concn_draws_together_labels_that_share_a_property() {
    let tiny = Tiny::new();
    // By context alone, the dog is like the athlete and the cat like the singer.
    tiny.write(
        "corpus.txt",
        "The Dog ran. \nthe athlete ran it.\na cat sang.\na singer sang it.\nhotdog\n".repeat(3),
    );
    let labels = LabelSet::new(["dog", "cat", "athlete", "singer", "person"]).unwrap();
    let corpus = Corpus::sample(&tiny.path("corpus.txt"), &labels, 2, &()).unwrap();
    assert_eq!((corpus.len(), corpus.mentions(LabelId(0))[0].name()), (8, "Dog"));

    let properties: Vec<_> =
        labels.ids().zip(["pet", "pet", "job", "job"].map(String::from)).collect();
    let (backbone, runtime) = (tiny.load("bert").unwrap(), Runtime::default());
    let weights =
        vectors::train_concn(&backbone, &corpus, &properties, 60, (&quick(), &runtime), &())
            .unwrap();
    let encoder = MaskEncoder::new(&backbone, &weights, &runtime).unwrap();
    let vectors = vectors::from_corpus(&encoder, &corpus, &()).unwrap();
    let nearest: Vec<_> = vectors.nearest(1).iter().flatten().map(|(id, _)| id.0).collect();
    assert_eq!(
        (nearest, &vectors.coverage().missing[..]),
        (vec![1, 0, 3, 2], &["person".to_owned()][..])
    );
}

#[test]
fn denoising_restores_a_dropped_label_and_drops_a_stray_one() {
    let tiny = Tiny::new();
    tiny.write("many.jsonl", tiny.read("data.jsonl").repeat(6));
    let clean = Examples::load(tiny.path("many.jsonl")).unwrap();
    let mut noisy = clean.clone();
    noisy[0].labels.pop();
    noisy[5].labels.push("dog".into());
    let (labels, how) = (LabelSet::new(LABELS).unwrap(), (&quick(), &Runtime::default()));
    let changes =
        ufet::denoise(&tiny.load("bert").unwrap(), &mut noisy, &labels, how, &()).unwrap();
    assert!(changes == (1, 1) && noisy == clean, "{changes:?}");
}

#[cfg(feature = "linalg")]
#[test]
fn the_lle_regulariser_moves_prototypes_and_still_learns() {
    let tiny = Tiny::new();
    tiny.write(
        "vectors.txt",
        "person 1 0\nathlete 2 1\nsinger 2 -1\nanimal -1 0\ndog -2 1\ncat -2 -1\n",
    );
    let mut recipe = tiny.recipe();
    (recipe.domains, recipe.lle) =
        (ufet::DomainSource::Vectors(tiny.path("vectors.txt")), Some(0.0));
    let free = weights(&tiny, &recipe);
    recipe.lle = Some(1.0);
    assert!(weights(&tiny, &recipe) != free);
    assert_learned(&typer(&tiny, Model::load(tiny.path("model")).unwrap()));
}
