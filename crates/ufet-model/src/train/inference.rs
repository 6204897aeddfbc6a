//! Fine-tuning an NLI model to tell conceptual neighbours.

use ufet_cn::sentence;

use super::TrainSettings;
use super::session::{Session, cross_entropy};
use crate::nli::{Classifier, class, pair_sequence};
use crate::{Backbone, Result, Runtime, Weights};

/// Trains an [`NliModel`](crate::NliModel) to read neighbours as contradiction, and other pairs of
/// labels as neutral.
pub struct NliTrainer {
    classifier: Classifier,
    /// Neutral, then contradiction.
    classes: [usize; 2],
    session: Session,
}

impl NliTrainer {
    /// Prepares for a schedule of `steps` steps.
    pub fn new(
        backbone: &Backbone,
        settings: &TrainSettings,
        runtime: &Runtime,
        steps: usize,
    ) -> Result<Self> {
        let classes = [class(backbone, "neutral")?, class(backbone, "contradiction")?];
        let session = Session::new(backbone, &Weights::default(), settings, runtime, steps)?;
        Ok(Self { classifier: Classifier::load(backbone, session.device())?, classes, session })
    }

    /// Takes one step on pairs of labels, each with whether they are neighbours.
    pub fn step(&mut self, pairs: &[(&str, &str, bool)]) -> Result<f32> {
        let (classifier, backbone) = (&self.classifier, &self.session.model.backbone);
        let example = |&(a, b, neighbours): &(&str, &str, bool)| {
            Ok((
                pair_sequence(backbone, &sentence(a), &sentence(b))?,
                self.classes[usize::from(neighbours)],
            ))
        };
        let parts = self.session.deal(pairs.iter().map(example).collect::<Result<_>>()?);
        self.session.step(parts, |hidden, part, _| {
            let sequences: Vec<_> = part.iter().map(|(sequence, _)| sequence).collect();
            let mean =
                cross_entropy(&classifier.forward(&hidden, &sequences)?, part.iter().map(|e| e.1))?;
            Ok(mean.f_mul_scalar(part.len() as f64 / pairs.len() as f64)?)
        })
    }

    /// What has been learned so far.
    pub fn weights(&self) -> Result<Weights> {
        self.session.adam.weights()
    }
}
