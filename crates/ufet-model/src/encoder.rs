//! A network ready for inference, and the running of many sequences through it.

use rayon::prelude::*;
use tch::{Kind, Tensor};
use ufet_core::Progress;

use crate::batch::{self, Batch, Sequence};
use crate::config::Attention;
use crate::embeddings::Embeddings;
use crate::float::FloatOps;
use crate::int8::{self, Int8Linear, Int8Ops, PlainNorm};
use crate::layers::{Linear, Norm, rows};
use crate::network::Network;
use crate::workers::Workers;
use crate::{Backbone, Device, Error, Precision, Result, Runtime, Weights};

/// Tokens in a batch. On the CPU, a layer's activations should stay in cache.
const CPU_BATCH: usize = 512;
const CUDA_BATCH: usize = 32_768;
/// Below this many tokens each, threads do better to share one batch.
const SMALL_BATCH: usize = 48;

enum Engine {
    Float(Network<Linear, Norm>),
    Int8(Network<Int8Linear, PlainNorm>),
}

pub(crate) struct Encoder {
    embeddings: Embeddings,
    engine: Engine,
    attentions: Vec<Attention>,
    pub runtime: Runtime,
    pub workers: Workers,
    /// Also keeps alive the mapping that tensors point into.
    pub backbone: Backbone,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for Encoder {}

impl Encoder {
    pub fn new(backbone: &Backbone, learned: &Weights, runtime: &Runtime) -> Result<Self> {
        let Backbone { config, checkpoint, .. } = backbone;
        let runtime =
            if int8::supports(config) { runtime.resolve() } else { runtime.resolve_float() }?;
        let (device, workers) = (runtime.torch_device(), Workers::new(runtime.thread_count())?);
        let engine = workers.crew(|| match runtime.precision {
            Precision::Int8 if !int8::supports(config) => {
                Err(Error::invalid("int8 needs heads and layers whose widths are multiples of 16"))
            }
            Precision::Int8 => {
                Network::load(config, checkpoint, learned, Int8Linear::new, PlainNorm::new)
                    .map(Engine::Int8)
            }
            _ => {
                let linear = |linear: Linear| linear.merged()?.to(device, runtime.kind());
                Network::load(config, checkpoint, learned, linear, |norm| norm.to(device))
                    .map(Engine::Float)
            }
        })?;
        Ok(Self {
            embeddings: Embeddings::load(backbone, device)?,
            engine,
            attentions: config.attentions(),
            runtime,
            workers,
            backbone: backbone.clone(),
        })
    }

    pub fn set_prompts(&mut self, vectors: &Tensor) -> Result<()> {
        self.embeddings.prompts = Some(vectors.f_to_device(self.runtime.torch_device())?);
        Ok(())
    }

    /// The last hidden states of one batch's wanted tokens.
    fn forward(&self, sequences: &[&Sequence]) -> Result<Tensor> {
        let (config, attentions) = (&self.backbone.config, &self.attentions[..]);
        match &self.engine {
            Engine::Float(network) => {
                let batch = Batch::grid(sequences);
                let ops = FloatOps::new(config, attentions, &self.runtime, &batch, None)?;
                network.forward(config, ops, self.embeddings.forward(&batch)?)
            }
            Engine::Int8(network) => int8::SCRATCH.with_borrow_mut(|scratch| {
                let batch = &Batch::flat(sequences);
                let ops = Int8Ops { config, attentions, batch, scratch };
                network.forward(config, ops, self.embeddings.forward(batch)?)
            }),
        }
    }

    /// Runs the sequences in batches of like length. `head` turns a batch's hidden states into a
    /// result for each of its sequences, and the results come back in the caller's order.
    pub fn run<T: Send>(
        &self,
        sequences: &[Sequence],
        head: impl Fn(Tensor, &[&Sequence]) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let tokens: usize = sequences.iter().map(|sequence| sequence.ids.len()).sum();
        let share = tokens.div_ceil(self.workers.count());
        let on_cpu = self.runtime.device == Device::Cpu;
        // As many batches for each thread, and all alike, so that none waits for another.
        let count = match share {
            _ if !on_cpu => tokens.div_ceil(CUDA_BATCH),
            ..SMALL_BATCH => 1,
            _ => share.div_ceil(CPU_BATCH) * self.workers.count(),
        };
        let batches = batch::plan(sequences, count);
        let run = |indices: &Vec<usize>| -> Result<Vec<_>> {
            let batch: Vec<_> = indices.iter().map(|&index| &sequences[index]).collect();
            let results = head(self.forward(&batch)?, &batch)?;
            Ok(indices.iter().copied().zip(results).collect())
        };
        let results: Vec<Vec<_>> = match &batches[..] {
            [only] if on_cpu => vec![self.workers.solo(|| run(only))?],
            _ => {
                self.workers.crew(|| batches.iter().par_bridge().map(run).collect::<Result<_>>())?
            }
        };
        let mut placed: Vec<_> = results.into_iter().flatten().collect();
        placed.sort_unstable_by_key(|&(index, _)| index);
        Ok(placed.into_iter().map(|(_, result)| result).collect())
    }

    /// [`Self::run`] over any number of items, a part at a time, with reports on the named stage.
    pub fn run_all<I: Sync, T: Send>(
        &self,
        items: &[I],
        (stage, progress): (&str, &dyn Progress),
        sequence: impl Fn(&I) -> Result<Sequence> + Sync,
        head: impl Fn(Tensor, &[&Sequence]) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(items.len());
        for part in items.chunks(1024) {
            results.extend(self.run(&self.workers.map(part, &sequence)?, &head)?);
            progress.report(stage, results.len() as u64, items.len() as u64);
        }
        Ok(results)
    }

    /// Runs sentences of words. `head` turns hidden states into a row for each, and `finish` gets
    /// a sentence's rows, one for each word.
    pub fn run_words<T: Send>(
        &self,
        sentences: &[Vec<String>],
        head: impl Fn(&Tensor) -> Result<Tensor> + Sync,
        finish: impl Fn(Vec<Vec<f32>>) -> T,
    ) -> Result<Vec<T>> {
        let encoded =
            self.workers.map(sentences, |words| Sequence::of_words(&self.backbone, words))?;
        let (sequences, firsts): (Vec<_>, Vec<_>) = encoded.into_iter().unzip();
        let outputs = self.run(&sequences, |hidden, batch| {
            let mut all = rows(&head(&hidden)?)?.into_iter();
            Ok(batch.iter().map(|s| all.by_ref().take(s.ids.len()).collect()).collect())
        })?;
        let by_word = |(mut rows, firsts): (Vec<Vec<f32>>, Vec<usize>)| {
            finish(firsts.into_iter().map(|at| std::mem::take(&mut rows[at])).collect())
        };
        Ok(outputs.into_iter().zip(firsts).map(by_word).collect())
    }

    /// A head's large linear layer, in the form that suits this encoder.
    pub fn dense(&self, linear: Linear) -> Result<Dense> {
        Ok(match self.engine {
            Engine::Int8(_) => Dense::Int8(Int8Linear::new(linear)?),
            Engine::Float(_) => Dense::Float(linear.to(self.runtime.torch_device(), Kind::Float)?),
        })
    }
}

pub(crate) enum Dense {
    Float(Linear),
    Int8(Int8Linear),
}

impl Dense {
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        match self {
            Self::Float(linear) => linear.forward(input),
            Self::Int8(linear) => linear.forward(input),
        }
    }
}

/// The mean of each sequence's wanted rows.
pub(crate) fn mean_pool(hidden: &Tensor, batch: &[&Sequence]) -> Result<Tensor> {
    let owners = batch.iter().enumerate().flat_map(|(at, s)| s.wanted.clone().map(move |_| at));
    let owners = crate::layers::indices(owners, hidden.device())?;
    let counts = crate::layers::indices(batch.iter().map(|s| s.wanted.len()), hidden.device())?;
    let sums = hidden
        .f_new_zeros([batch.len() as i64, hidden.size()[1]], (Kind::Float, hidden.device()))?;
    Ok(sums.f_index_add(0, &owners, hidden)?.f_div(&counts.f_unsqueeze(1)?)?)
}
