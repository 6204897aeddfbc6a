//! The post-processor, on one thread, with the built-in domains and neighbours.

use std::hint::black_box;

use anyhow::{Result, ensure};
use ufet::Model;
use ufet::core::{ScoreFile, Scores};
use ufet::post::{PostProcessor, Settings};

use crate::harness::{data, median_of_five, row, ufet_labels};

pub fn run() -> Result<()> {
    let (labels, model) = (ufet_labels()?, Model::builtin()?);
    let rows = ScoreFile::open(data("ufet/black-box-dev-scores.jsonl.gz")?, &labels, 0)?;
    let sparse = rows.map(|row| Ok(row?.1)).collect::<Result<Vec<Scores>>>()?;
    let members = model.domains.resolve(&labels);
    let spread = |scores: &Scores| {
        let mut row = vec![1e-5; labels.len()];
        scores.best_labels(usize::MAX, 0.0).iter().for_each(|&(id, score)| row[id.index()] = score);
        let domains =
            members.iter().map(|m| m.iter().map(|id| row[id.index()]).fold(0.0, f32::max));
        let domains: Vec<f32> = domains.collect();
        (row, domains)
    };
    let dense: Vec<_> = sparse.iter().map(spread).collect();

    let post = PostProcessor::new(labels, &model.domains, &model.neighbours, Settings::default())?;
    let tuned = post.clone().with(model.tuning.settings)?;
    let time = |job: &str, decide: &dyn Fn(usize) -> Result<usize>| {
        let (labels, seconds) = median_of_five(|| {
            (0..10).flat_map(|_| 0..sparse.len()).map(decide).sum::<Result<usize>>()
        })?;
        let count = 10.0 * sparse.len() as f64;
        ensure!(labels as f64 >= count, "some mention has no label");
        row(
            job,
            count / seconds,
            "mentions/s",
            None,
            &format!("{:.2} labels each", labels as f64 / count),
        );
        Ok(())
    };
    time("post-processing, dense", &|at| {
        Ok(post.decide(&Scores::dense(&dense[at].0, &dense[at].1)?).types.len())
    })?;
    time("post-processing, top 30", &|at| Ok(post.decide(black_box(&sparse[at])).types.len()))?;
    time("the same with rescoring", &|at| Ok(tuned.decide(black_box(&sparse[at])).types.len()))
}
