//! Annotating documents, and the search for the nearest examples.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use ndarray::{Array2, s};
use serde::Deserialize;
use ufet::doc::Documents;
use ufet::retrieve::{Index, VoteSettings, Voter};
use ufet::{Annotator, Method, Model, Ontology};

use crate::harness::{data, median_of_five, peer, row, timed};

fn speed(job: &str, annotator: &Annotator, texts: &[&str]) -> Result<()> {
    let count = |text: &&str| Ok(annotator.annotate(text)?.len());
    let (entities, seconds) = timed(|| texts.iter().map(count).sum::<Result<usize>>())?;
    let words: usize = texts.iter().map(|text| text.split_whitespace().count()).sum();
    row(
        job,
        words as f64 / seconds,
        "words/s",
        None,
        &format!("{entities} entities in {words} words"),
    );
    Ok(())
}

pub fn annotate() -> Result<()> {
    let articles: Vec<_> = Documents::open(&[data("gum/dev/rsd")?])?.collect::<Result<_, _>>()?;
    let articles = Vec::from_iter(articles.iter().map(|article| &*article.text));
    let rufes = Ontology::load(data("rufes/ontology-types.txt")?)?;
    let builder = |ontology: &Ontology| {
        anyhow::Ok(Annotator::builder(Model::builtin()?).ontology(ontology.clone()))
    };
    speed(
        "annotating articles, PER, ORG and LOC",
        &builder(&Ontology::new(["PER", "ORG", "LOC"])?)?.build()?,
        &articles,
    )?;
    speed("the same, RUFES types", &builder(&rufes)?.build()?, &articles)?;
    speed("the same, by example", &builder(&rufes)?.method(Method::Examples).build()?, &articles)?;
    let annotator = Annotator::builtin()?;
    speed("the same, ultra-fine types", &annotator, &articles)?;

    speed("a book, ultra-fine types", &annotator, &[&fiction(40)?])
}

/// The first `count` texts of LitBank, of about 2,000 words each, as one.
pub fn fiction(count: usize) -> Result<String> {
    let mut paths: Vec<_> =
        fs::read_dir(data("litbank")?)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "txt"));
    paths.sort();
    Ok(paths.iter().take(count).map(fs::read_to_string).collect::<Result<_, _>>()?)
}

#[derive(Deserialize)]
struct Search {
    seconds: f64,
    distances: Vec<f32>,
}

pub fn search() -> Result<()> {
    const WIDTH: usize = 768;
    let mut rng = fastrand::Rng::with_seed(0);
    let [keys, queries] =
        [100_000, 2000].map(|rows| Array2::from_shape_simple_fn((rows, WIDTH), || rng.f32() - 0.5));
    let mut index = Index::new("random");
    for key in keys.rows() {
        index.add("thing", "", &key.to_vec())?;
    }
    let voter = Voter::new(&index, &Ontology::new(["thing"])?, &VoteSettings::default())?;
    ufet::core::npy::write(Path::new("keys.npy"), keys.view())?;
    for count in [2000, 100, 1] {
        let queries = queries.slice(s![..count, ..]);
        let (votes, seconds) = median_of_five(|| Ok(voter.vote(queries, &vec![None; count])?))?;
        ufet::core::npy::write(Path::new("queries.npy"), queries)?;
        let theirs: Search = peer("search.py", &["keys.npy", "queries.npy"])?;
        let same = votes
            .iter()
            .zip(&theirs.distances)
            .all(|(ours, theirs)| (ours.distance - theirs).abs() < 1e-3);
        ensure!(same, "the nearest distances differ");
        let job = format!("nearest of 100,000 x 768, {count} at a time");
        row(
            &job,
            count as f64 / seconds,
            "queries/s",
            Some(("faiss, exact", count as f64 / theirs.seconds)),
            "the same distances",
        );
    }
    Ok(())
}
