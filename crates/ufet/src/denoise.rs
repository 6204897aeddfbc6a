//! DenoiseFET's correction of a training set's labels (Pan et al. 2022).

use fastrand::Rng;
use ufet_core::{Domains, Example, LabelId, LabelSet, Progress};
use ufet_model::{Backbone, PromptModel, Runtime, Target, TrainSettings, Trainer, Weights};

use crate::recipe::{CALIBRATION, target};
use crate::{Error, Result};

/// The most mentions times labels; every logit is held.
const MAX_CELLS: usize = 2_000_000_000;
const BATCH: usize = 16;
/// How far past 0.5, on the right side, a cell's posterior must be for it to be trusted.
const MARGIN: f64 = 0.1;

/// A normal distribution, with the count that it was fitted to.
struct Gaussian {
    mean: f64,
    deviation: f64,
    count: f64,
}

impl Gaussian {
    fn fit(values: &[f64]) -> Option<Self> {
        let count = Some(values.len() as f64).filter(|&count| count >= 2.0)?;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Some(Self { mean, deviation: variance.sqrt().max(1e-3), count })
    }

    /// Fitted again without the values beyond two deviations.
    fn trimmed(mut values: Vec<f64>) -> Option<Self> {
        let first = Self::fit(&values)?;
        values.retain(|value| (value - first.mean).abs() <= 2.0 * first.deviation);
        Self::fit(&values)
    }

    fn log_mass(&self, value: f64) -> f64 {
        (self.count / self.deviation).ln() - ((value - self.mean) / self.deviation).powi(2) / 2.0
    }
}

/// The cells of one label, given as logit and truth, whose posterior does not bear the truth out.
fn doubtful(cells: &[(f32, bool)]) -> Vec<usize> {
    let side = |truth| {
        Gaussian::trimmed(cells.iter().filter(|c| c.1 == truth).map(|c| c.0.into()).collect())
    };
    let Some((yes, no)) = side(true).and_then(|yes| Some((yes, side(false)?))) else {
        return Vec::new();
    };
    let in_doubt = |&(logit, truth): &(f32, bool)| {
        // Beyond a mean, the wider curve would win again on the wrong side.
        let logit = f64::from(logit).max(no.mean).min(yes.mean);
        let posterior = 1.0 / (1.0 + (no.log_mass(logit) - yes.log_mass(logit)).exp());
        if truth { posterior < 0.5 + MARGIN } else { posterior > 0.5 - MARGIN }
    };
    (0..cells.len()).filter(|&row| in_doubt(&cells[row])).collect()
}

/// Corrects the labels of `examples` in place, and returns how many were added and removed.
///
/// A model trains for an epoch, and the cells that it finds doubtful are marked. It trains for
/// another, asked only to be sure of those, and the ones that it then contradicts are flipped.
/// No mention loses its last label.
pub fn denoise(
    backbone: &Backbone,
    examples: &mut [Example],
    labels: &LabelSet,
    (settings, runtime): (&TrainSettings, &Runtime),
    progress: &dyn Progress,
) -> Result<(usize, usize)> {
    let targets = examples.iter().map(|example| target(example.clone(), labels)).enumerate();
    let (places, mut targets): (Vec<_>, Vec<Target>) =
        targets.filter(|(_, t)| !t.labels.is_empty()).unzip();
    if targets.is_empty() || targets.len() * labels.len() > MAX_CELLS {
        return Err(Error::Invalid(format!(
            "denoising takes from 1 to {MAX_CELLS} labelled mentions times labels"
        )));
    }
    let (none, steps) = (Domains::default(), 2 * targets.len().div_ceil(BATCH));
    let mut trainer =
        Trainer::new(backbone, &Weights::default(), (labels, &none), settings, runtime, steps)?;
    trainer.calibrate(&targets[..targets.len().min(CALIBRATION)])?;
    let (mut rng, mut done) = (Rng::with_seed(settings.seed), 0);
    let mut epoch = |targets: &[Target]| -> Result<Vec<Vec<f32>>> {
        let mut shuffled = targets.to_vec();
        rng.shuffle(&mut shuffled);
        for batch in shuffled.chunks(BATCH) {
            trainer.step(batch)?;
            done += 1;
            progress.report("denoising", done, steps as u64);
        }
        Ok(PromptModel::new(backbone, &trainer.weights()?, labels, &none, runtime)?
            .logits(targets)?)
    };
    let holds = |target: &Target, id: LabelId| target.labels.iter().any(|label| label.0 == id);

    let logits = epoch(&targets)?;
    for id in labels.ids() {
        let cells: Vec<_> =
            logits.iter().zip(&targets).map(|(row, t)| (row[id.index()], holds(t, id))).collect();
        doubtful(&cells).into_iter().for_each(|row| targets[row].doubtful.push(id));
    }
    drop(logits);
    let (mut added, mut removed) = (0, 0);
    for ((target, logits), place) in targets.iter().zip(epoch(&targets)?).zip(places) {
        let names = &mut examples[place].labels;
        for &id in &target.doubtful {
            match (holds(target, id), logits[id.index()] > 0.0) {
                (false, true) => {
                    names.push(labels.name(id).into());
                    added += 1;
                }
                (true, false) if names.len() > 1 => {
                    names.retain(|name| name != labels.name(id));
                    removed += 1;
                }
                _ => {}
            }
        }
    }
    Ok((added, removed))
}

#[cfg(test)]
mod tests {
    use super::doubtful;

    #[test]
    fn only_cells_among_the_other_side_are_doubtful() {
        let spread = |centre: f32, truth| (0..20).map(move |at| (centre + at as f32 / 10.0, truth));
        let mut cells: Vec<_> = spread(3.0, true).chain(spread(-8.0, false)).collect();
        cells.extend([(-7.0, true), (4.0, false), (-30.0, false), (20.0, true)]);
        assert_eq!(doubtful(&cells), [40, 41]);
    }
}
