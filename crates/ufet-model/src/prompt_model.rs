use tch::{Kind, Tensor};
use ufet_core::{Domains, LabelSet, Mention, Scores};

use crate::encoder::{Dense, Encoder};
use crate::layers::{Linear, Norm, values};
use crate::prompt::Prompt;
use crate::prototypes::{Head, finish_transform};
use crate::{Backbone, Result, Runtime, Weights};

/// Scores mentions: each label and domain gets `sigmoid(x·y + b)`, where `x` is the transformed
/// state of the prompt's mask and `y` the label's prototype.
///
/// A label that was not trained has a prototype computed from its name, so any label set works.
pub struct PromptModel {
    prompt: Prompt,
    dense: Dense,
    norm: Norm,
    /// The prototypes less their mean, which is large and would use up int8's range.
    prototypes: Dense,
    mean: Tensor,
    labels: usize,
    encoder: Encoder,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for PromptModel {}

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
        let device = encoder.runtime.torch_device();
        let (dense, norm, prototypes, mean) = encoder.workers.crew(|| -> Result<_> {
            let mut head = Head::load(backbone, weights, labels, domains)?;
            let mean = head.prototypes.f_mean_dim(0, false, Kind::Float)?;
            let centred = Linear::new(head.prototypes.f_sub_(&mean)?, Some(head.full_biases()?));
            let (dense, prototypes) = (encoder.dense(head.dense)?, encoder.dense(centred)?);
            Ok((dense, head.norm.to(device)?, prototypes, mean.f_to_device(device)?))
        })?;
        Ok(Self { prompt, dense, norm, prototypes, mean, labels: labels.len(), encoder })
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
        self.encoder.run(&sequences, move |hidden, batch| {
            let state = finish_transform(&self.dense.forward(&hidden)?, &self.norm)?;
            let shared = state.f_mul(&self.mean)?.f_sum_dim_intlist(1, true, Kind::Float)?;
            let rows =
                values(&activation(&mut self.prototypes.forward(&state)?.f_add_(&shared)?)?)?;
            rows.chunks_exact(rows.len() / batch.len()).map(&each).collect()
        })
    }
}
