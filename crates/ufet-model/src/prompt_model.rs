use tch::Tensor;
use ufet_core::{Domains, LabelSet, Mention, Scores};

use crate::encoder::Encoder;
use crate::prompt::Prompt;
use crate::scorer::Scorer;
use crate::{Backbone, Result, Runtime, Weights};

/// Scores mentions: each label and domain gets `sigmoid(x·y + b)`, where `x` is the transformed
/// state of the prompt's mask and `y` the label's prototype.
///
/// A label that was not trained has a prototype computed from its name, so any label set works.
pub struct PromptModel {
    prompt: Prompt,
    scorer: Scorer,
    labels: usize,
    encoder: Encoder,
}

impl PromptModel {
    /// Puts `weights` on `backbone`, to score `labels` and `domains`.
    pub fn new(
        backbone: &Backbone,
        weights: &Weights,
        labels: &LabelSet,
        domains: &Domains,
        runtime: &Runtime,
    ) -> Result<Self> {
        let prompt = Prompt::new(backbone)?;
        let mut encoder = Encoder::new(backbone, weights, runtime)?;
        let mut vectors = prompt.initial_vectors()?;
        weights.replace("prompts", &mut vectors)?;
        encoder.set_prompts(&vectors)?;
        let scorer = Scorer::new(&encoder, weights, labels, domains)?;
        Ok(Self { prompt, scorer, labels: labels.len(), encoder })
    }

    /// The device, precision and threads in use.
    pub fn runtime(&self) -> Runtime {
        self.encoder.runtime
    }

    /// The token ids that the encoder reads. Ids past the vocabulary are the five prompt vectors.
    pub fn token_ids(&self, mention: &Mention) -> Result<Vec<u32>> {
        Ok(self.prompt.sequence(mention)?.ids)
    }

    /// Passes each mention's probabilities through `decide`, on the model's threads, so that they
    /// need never all be held. The results are in the order of `mentions`.
    pub fn score<T: Send>(
        &self,
        mentions: &[impl AsRef<Mention> + Sync],
        decide: impl Fn(Scores) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.run(mentions, Tensor::f_sigmoid_, |row| {
            let (labels, domains) = row.split_at(self.labels);
            Ok(decide(Scores::dense(labels, domains)?))
        })
    }

    /// Each mention's logits, for the labels and then the domains.
    pub fn logits(&self, mentions: &[impl AsRef<Mention> + Sync]) -> Result<Vec<Vec<f32>>> {
        self.run(mentions, |logits| Ok(logits.shallow_clone()), |row| Ok(row.to_vec()))
    }

    fn run<T: Send>(
        &self,
        mentions: &[impl AsRef<Mention> + Sync],
        activation: fn(&mut Tensor) -> Result<Tensor, tch::TchError>,
        each: impl Fn(&[f32]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let sequences = self.encoder.workers.map(mentions, |m| self.prompt.sequence(m.as_ref()))?;
        self.encoder.run(&sequences, |hidden, _| {
            self.scorer.each_row(&self.scorer.transform(&hidden)?, activation, &each)
        })
    }
}
