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
        let (classifier, classes) = (&mut self.classifier, self.classes);
        self.session.step(move |model| {
            let sequences = pairs
                .iter()
                .map(|(a, b, _)| pair_sequence(&model.backbone, &sentence(a), &sentence(b)));
            let sequences = sequences.collect::<Result<Vec<_>>>()?;
            let logits = classifier
                .forward(&model.forward(&sequences)?, &sequences.iter().collect::<Vec<_>>())?;
            cross_entropy(&logits, pairs.iter().map(|pair| classes[usize::from(pair.2)]))
        })
    }

    /// What has been learned so far.
    pub fn weights(&self) -> Result<Weights> {
        self.session.adam.weights()
    }
}
