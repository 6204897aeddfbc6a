//! Teaching an NLI model what conceptual neighbours are, from labelled pairs.

use fastrand::Rng;
use ufet_cn::{Edge, Nli};
use ufet_core::Progress;
use ufet_model::{Backbone, NliTrainer, Runtime, TrainSettings, Weights};

use crate::{Error, Result};

fn is_neighbour(score: f32) -> bool {
    score >= 0.5
}

/// Fine-tunes `backbone` on pairs that score 1 if they are neighbours, and 0 if not.
pub fn fine_tune(
    backbone: &Backbone,
    pairs: &[Edge],
    (epochs, batch_size): (usize, usize),
    (settings, runtime): (&TrainSettings, &Runtime),
    progress: &dyn Progress,
) -> Result<Weights> {
    let mut rows: Vec<_> =
        pairs.iter().map(|pair| (&*pair.a, &*pair.b, is_neighbour(pair.score))).collect();
    if rows.iter().all(|row| row.2) || rows.iter().all(|row| !row.2) || batch_size == 0 {
        return Err(Error::Invalid(
            "fine-tuning needs pairs of both kinds, in batches of one or more".into(),
        ));
    }
    let steps = epochs * rows.len().div_ceil(batch_size);
    let mut trainer = NliTrainer::new(backbone, settings, runtime, steps)?;
    let (mut rng, mut done) = (Rng::with_seed(settings.seed), 0);
    for _ in 0..epochs {
        rng.shuffle(&mut rows);
        for batch in rows.chunks(batch_size) {
            trainer.step(batch)?;
            done += 1;
            progress.report("fine-tuning", done, steps as u64);
        }
    }
    Ok(trainer.weights()?)
}

/// The percentage of labelled pairs that `nli` puts on the right side of 0.5.
pub fn accuracy(nli: &dyn Nli, pairs: &[Edge], progress: &dyn Progress) -> Result<f64> {
    let asked: Vec<_> = pairs.iter().map(|pair| (&*pair.a, &*pair.b)).collect();
    let scores = nli.contradiction(&asked, progress).map_err(ufet_cn::Error::Nli)?;
    let right = pairs.iter().zip(scores).filter(|(p, s)| is_neighbour(p.score) == is_neighbour(*s));
    Ok(100.0 * right.count() as f64 / pairs.len().max(1) as f64)
}
