//! Tags, heads and types for every word of a sentence, from one pass.

use rayon::prelude::*;
use tch::{Kind, Tensor};
use ufet_core::{Domains, LabelSet, Scores};

use crate::encoder::Encoder;
use crate::layers::{Linear, largest};
use crate::scorer::Scorer;
use crate::weights::fits;
use crate::{Backbone, Error, Result, Runtime, Weights};

/// The saved name of the layer that gives a word's query, its key, and then its tags' logits.
/// A word's head is the word whose key best fits its query; the root's is itself.
pub(crate) const OUTPUT: &str = "tagger";
/// The width of a query and of a key.
pub(crate) const POINTER: usize = 96;

/// What a [`TagModel`] says of one word.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// Its tag in each of [`TagModel::tags`], by position.
    pub tags: Vec<usize>,
    /// The word that it depends on.
    pub head: Option<usize>,
    /// Its meaning in context, which a [`WordScorer`] turns into types.
    pub vector: Vec<f32>,
}

/// The prototypes of a label set, for the vectors of one [`TagModel`].
pub struct WordScorer(Scorer);

/// A tagger and dependency parser, with the weights of a [`TagTrainer`](crate::TagTrainer).
pub struct TagModel {
    output: Linear,
    transform: Scorer,
    weights: Weights,
    encoder: Encoder,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for TagModel {}

impl TagModel {
    /// Puts `weights` on `backbone`.
    pub fn new(backbone: &Backbone, weights: Weights, runtime: &Runtime) -> Result<Self> {
        let part = |part: &str, shape: &[i64]| {
            let tensor = weights.optional(&format!("{OUTPUT}.{part}"))?;
            let tensor =
                tensor.ok_or_else(|| Error::invalid("these weights are not a tagger's"))?;
            fits(OUTPUT, &tensor, shape).map(|()| tensor)
        };
        let outputs = (2 * POINTER + weights.header.tags.concat().len()) as i64;
        let weight = part("weight", &[outputs, backbone.config.hidden_size])?;
        let output = Linear::new(weight, Some(part("bias", &[outputs])?));
        let encoder = Encoder::new(backbone, &weights, runtime)?;
        Ok(Self {
            output: output.to(encoder.runtime.torch_device(), Kind::Float)?,
            transform: Scorer::new(
                &encoder,
                &weights,
                &LabelSet::new(["entity"])?,
                &Domains::default(),
            )?,
            weights,
            encoder,
        })
    }

    /// Its sets of tags.
    pub fn tags(&self) -> &[Vec<String>] {
        &self.weights.header.tags
    }

    /// A name for its weights, which changes whenever its vectors could.
    pub fn fingerprint(&self) -> String {
        self.weights.sha256()
    }

    /// Reads sentences. A word that follows a space starts with one.
    pub fn read(&self, sentences: &[Vec<String>]) -> Result<Vec<Vec<Reading>>> {
        let head = move |hidden: &Tensor| {
            let parts = [self.output.forward(hidden)?, self.transform.transform(hidden)?];
            Ok(Tensor::f_cat(&parts, 1)?)
        };
        self.encoder.run_words(sentences, head, |rows| {
            let reading = |(at, row): (usize, &Vec<f32>)| {
                let query = &row[..POINTER];
                let fit = |other: &Vec<f32>| {
                    query.iter().zip(&other[POINTER..]).map(|(q, k)| q * k).sum()
                };
                let mut rest = row[2 * POINTER..].iter().copied();
                Reading {
                    tags: self
                        .tags()
                        .iter()
                        .map(|set| largest(rest.by_ref().take(set.len())))
                        .collect(),
                    head: Some(largest(rows.iter().map(fit))).filter(|&head| head != at),
                    vector: rest.collect(),
                }
            };
            rows.iter().enumerate().map(reading).collect()
        })
    }

    /// Prepares to score `labels`, which need no training.
    pub fn scorer(&self, labels: &LabelSet) -> Result<WordScorer> {
        Scorer::new(&self.encoder, &self.weights, labels, &Domains::default()).map(WordScorer)
    }

    /// Passes the probabilities of each of some words' vectors through `decide`.
    pub fn score<T: Send>(
        &self,
        scorer: &WordScorer,
        vectors: &[&[f32]],
        decide: impl Fn(Scores) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (parts, encoder): (Vec<_>, _) = (vectors.chunks(128).collect(), &self.encoder);
        let score = |part: &&[&[f32]]| {
            let shape = [part.len() as i64, encoder.backbone.config.hidden_size];
            let states = Tensor::f_from_slice(&part.concat())?.f_view(shape)?;
            let states = states.f_to_device(encoder.runtime.torch_device())?;
            scorer
                .0
                .each_row(&states, Tensor::f_sigmoid_, |row| Ok(decide(Scores::dense(row, &[])?)))
        };
        let scored =
            encoder.workers.crew(|| parts.par_iter().map(score).collect::<Result<Vec<_>>>())?;
        Ok(scored.into_iter().flatten().collect())
    }
}
