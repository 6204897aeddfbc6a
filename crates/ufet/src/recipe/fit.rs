//! The training loop, which keeps the epoch that does best on the dev set.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use ufet_cn::NeighbourGraph;
use ufet_core::Scores;
use ufet_core::metrics::Measures;
use ufet_embed::LabelVectors;
use ufet_model::{Trainer, Weights};
use ufet_post::Steps;

use super::Run;
use super::checkpoint::{self, Position};
use crate::{Error, Result};

/// The mentions that set the logits' first shift.
pub(crate) const CALIBRATION: usize = 64;

pub(super) struct Fitted {
    /// Those of the best epoch.
    pub weights: Weights,
    /// Their scores on the dev set.
    pub dev: Vec<Scores<'static>>,
    /// Each epoch's measures.
    pub epochs: Vec<Measures>,
}

impl Run<'_> {
    /// Trains, or with no epochs takes the weights that the run starts from.
    pub(super) fn fit(&self, vectors: Option<&LabelVectors>) -> Result<Fitted> {
        let (recipe, data) = (self.recipe, &self.data);
        let mut best = recipe.start.as_ref().map(|model| model.weights.clone()).unwrap_or_default();
        let for_enough_steps = 100_usize.div_ceil(data.mentions.div_ceil(recipe.batch_size));
        let epochs = recipe.epochs.unwrap_or(for_enough_steps.clamp(4, 12));
        if epochs == 0 {
            return Ok(Fitted { dev: self.score_dev(&best)?, weights: best, epochs: Vec::new() });
        }
        let steps_of = |epoch| data.epoch_size(epoch, epochs).div_ceil(recipe.batch_size);
        let total = (0..epochs).map(steps_of).sum();
        let outputs = (&recipe.labels, &self.domains);
        let mut trainer =
            Trainer::new(&self.backbone, &best, outputs, &recipe.training, &recipe.runtime, total)?;
        if let Some(strength) = recipe.lle {
            trainer.regularise(lle_weights(vectors)?, strength);
        }

        let fingerprint = self.fingerprint(epochs)?;
        let saved = recipe.checkpoint.as_ref().map(|path| checkpoint::load(path, &fingerprint));
        let mut position = Position { fingerprint, steps: 0, epochs: Vec::new() };
        if let Some(saved) = saved.transpose()?.flatten() {
            trainer.resume(&saved.state, saved.position.steps)?;
            (position, best) = (saved.position, saved.best);
        } else if recipe.start.is_none() {
            trainer.calibrate(
                &data.epoch(0, epochs)?.take(CALIBRATION).collect::<Result<Vec<_>>>()?,
            )?;
        }

        let (mut last_saved, mut best_scores) = (Instant::now(), None);
        for epoch in position.epochs.len()..epochs {
            let done = position.steps - (0..epoch).map(steps_of).sum::<usize>();
            let mut targets = data.epoch(epoch, epochs)?.skip(done * recipe.batch_size);
            for _ in done..steps_of(epoch) {
                trainer
                    .step(&targets.by_ref().take(recipe.batch_size).collect::<Result<Vec<_>>>()?)?;
                position.steps += 1;
                if let Some(path) = &recipe.checkpoint
                    && last_saved.elapsed() >= recipe.checkpoint_every
                {
                    checkpoint::save(path, &position, &trainer.state()?, &best)?;
                    last_saved = Instant::now();
                }
                self.progress.report("training", position.steps as u64, total as u64);
            }
            let weights = trainer.weights()?;
            let scores = self.score_dev(&weights)?;
            let dev =
                self.post(&NeighbourGraph::default())?.tune(&self.dev, &scores, Steps::NONE)?.dev();
            if position.epochs.iter().all(|earlier| dev.example_f1 >= earlier.example_f1) {
                (best, best_scores) = (weights, Some(scores));
            }
            position.epochs.push(dev);
        }
        let dev = best_scores.map_or_else(|| self.score_dev(&best), Ok)?;
        Ok(Fitted { weights: best, dev, epochs: position.epochs })
    }

    /// Stands for everything that the steps depend on.
    fn fingerprint(&self, epochs: usize) -> Result<String> {
        let recipe = self.recipe;
        let teacher =
            recipe.teacher.iter().flat_map(|teacher| [&teacher.mentions, &teacher.scores]);
        let mut hasher = DefaultHasher::new();
        for path in [&recipe.train, &recipe.dev].into_iter().chain(teacher) {
            let found = std::fs::metadata(path).ok();
            found.map(|found| (found.len(), found.modified().ok())).hash(&mut hasher);
        }
        let start = recipe.start.as_ref().map(|model| &model.record);
        format!(
            "{:?}",
            (&recipe.training, recipe.lle, start, self.backbone.pin(&recipe.hub)?.sha256)
        )
        .hash(&mut hasher);
        (epochs, recipe.batch_size, recipe.labels.names(), self.domains.members())
            .hash(&mut hasher);
        Ok(format!("{:016x}", hasher.finish()))
    }
}

#[cfg(feature = "linalg")]
fn lle_weights(vectors: Option<&LabelVectors>) -> Result<Vec<Vec<(ufet_core::LabelId, f32)>>> {
    const NEIGHBOURS: usize = 5;
    let vectors =
        vectors.ok_or_else(|| Error::Invalid("the LLE regulariser needs label vectors".into()))?;
    Ok(ufet_embed::lle_weights(vectors, NEIGHBOURS)?)
}

#[cfg(not(feature = "linalg"))]
fn lle_weights(_: Option<&LabelVectors>) -> Result<Vec<Vec<(ufet_core::LabelId, f32)>>> {
    Err(Error::Invalid("the LLE regulariser needs a build with the linalg feature".into()))
}
