//! An encoder in training, with its optimiser and schedule.

use std::cmp::Reverse;

use fastrand::Rng;
use tch::{Device, Kind, Tensor};
use ufet_core::{Domains, LabelSet};

use super::TrainSettings;
use super::adam::Adam;
use super::dropout::Noise;
use crate::batch::{Batch, Sequence};
use crate::config::Attention;
use crate::embeddings::Embeddings;
use crate::float::FloatOps;
use crate::layers::{Linear, Norm, Role, indices};
use crate::network::Network;
use crate::prototypes::Head;
use crate::workers::Workers;
use crate::{Backbone, Error, Precision, Result, Runtime, Weights};

const WARM_UP: f32 = 0.06;
const KIND_BIAS_RATE: f32 = 5e-3;

/// The part of a session that passes read.
pub(super) struct Model {
    pub embeddings: Embeddings,
    network: Network<Linear, Norm>,
    attentions: Vec<Attention>,
    noise: Noise,
    runtime: Runtime,
    /// Also keeps alive the mapping that tensors point into.
    pub backbone: Backbone,
}

// SAFETY: its tensors are written only between passes, through an exclusive borrow of the session,
// and libtorch allows concurrent passes that do not accumulate into shared gradients.
unsafe impl Sync for Model {}

impl Model {
    /// The last hidden states of the wanted tokens, with the dropout that `draw` picks.
    pub fn forward(&self, sequences: &[&Sequence], draw: usize) -> Result<Tensor> {
        if sequences.is_empty() {
            return Err(Error::invalid("a training batch is empty"));
        }
        let (config, batch) = (&self.backbone.config, Batch::grid(sequences));
        let dropout = Some(self.noise.dropout(draw));
        let ops = FloatOps::new(config, &self.attentions, &self.runtime, &batch, dropout)?;
        self.network.forward(config, ops, self.embeddings.forward(&batch)?)
    }
}

pub(super) struct Session {
    pub adam: Adam,
    pub model: Model,
    pub workers: Workers,
    /// The steps taken, of those planned.
    pub done: usize,
    steps: usize,
}

impl Session {
    /// Prepares for `steps` steps, from what `start` has learned.
    pub fn new(
        backbone: &Backbone,
        start: &Weights,
        settings: &TrainSettings,
        runtime: &Runtime,
        steps: usize,
    ) -> Result<Self> {
        settings.check()?;
        let runtime = runtime.resolve_float()?;
        if runtime.precision == Precision::Int8 {
            return Err(Error::invalid("training needs f32 or bf16, not int8"));
        }
        let Backbone { config, checkpoint, .. } = backbone;
        let (device, kind, rate) = (runtime.torch_device(), runtime.kind(), settings.rate());
        let workers = Workers::new(runtime.thread_count())?;
        let mut network = workers.crew(|| {
            let linear = |linear: Linear| match settings.adapter_rank {
                Some(_) => linear.to(device, kind),
                None => linear.merged(),
            };
            Network::load(config, checkpoint, start, linear, |norm| norm.to(device))
        })?;

        let mut adam = Adam::default();
        if let Some(rank) = settings.adapter_rank {
            if start.optional("layer.0.out.weight")?.is_some() {
                return Err(Error::invalid("a fully trained model cannot go on with an adapter"));
            }
            let mut rng = Rng::with_seed(settings.seed);
            for (name, linear) in network.linears() {
                let (mut down, mut up) = match linear.adapter.take() {
                    Some(learned) => learned,
                    None => fresh_adapter(&linear.weight, rank as i64, &mut rng)?,
                };
                adam.add(format!("{name}.adapter_down"), &mut down, rate, (kind, device))?;
                adam.add(format!("{name}.adapter_up"), &mut up, rate, (kind, device))?;
                linear.adapter = Some((down, up));
            }
        } else {
            network.visit(&mut |name, role, tensor| {
                let kind = if role == Role::Product { kind } else { Kind::Float };
                adam.add(name, tensor, rate, (kind, device))
            })?;
        }
        let model = Model {
            embeddings: Embeddings::load(backbone, device)?,
            network,
            attentions: config.attentions(),
            noise: Noise::new(settings.dropout, settings.seed, device)?,
            runtime,
            backbone: backbone.clone(),
        };
        Ok(Self { adam, model, workers, done: 0, steps })
    }

    pub fn device(&self) -> Device {
        self.model.runtime.torch_device()
    }

    /// Trains one of a head's tensors too, in f32.
    pub fn train(&mut self, name: &str, tensor: &mut Tensor, rate: f32) -> Result<()> {
        self.adam.add(name.into(), tensor, rate, (Kind::Float, self.model.runtime.torch_device()))
    }

    /// The typing head, with its transform trained at `rate`.
    pub fn typing_head(
        &mut self,
        start: &Weights,
        (labels, domains): (&LabelSet, &Domains),
        rate: f32,
    ) -> Result<Head> {
        let backbone = &self.model.backbone;
        let mut head = self.workers.crew(|| Head::load(backbone, start, labels, domains))?;
        head.visit_transform(&mut |name, _, tensor| self.train(&name, tensor, rate))?;
        self.train("kind_biases", &mut head.kind_biases, KIND_BIAS_RATE)?;
        for tensor in [&mut head.prototypes, &mut head.biases, &mut head.kinds] {
            *tensor = tensor.f_to_device(self.device())?;
        }
        Ok(head)
    }

    /// Deals a batch's examples into the parts that are best run side by side. Two threads that
    /// each have half of it never wait for each other, as they do when they share each operation.
    pub fn deal<T>(&self, mut examples: Vec<(Sequence, T)>) -> Vec<Vec<(Sequence, T)>> {
        if self.device() != Device::Cpu || self.workers.count() < 2 || examples.len() < 8 {
            return vec![examples];
        }
        examples.sort_by_key(|(sequence, _)| Reverse(sequence.ids.len()));
        let (mut parts, mut tokens) = (vec![Vec::new(), Vec::new()], [0, 0]);
        for example in examples {
            let lighter = usize::from(tokens[1] < tokens[0]);
            tokens[lighter] += example.0.ids.len();
            parts[lighter].push(example);
        }
        parts
    }

    /// One step down the gradient of the parts' summed losses, whose value is returned.
    /// `loss` gets a part's wanted hidden states, the part, and its number.
    pub fn step<T: Send>(
        &mut self,
        parts: Vec<Vec<(Sequence, T)>>,
        loss: impl Fn(Tensor, &[(Sequence, T)], usize) -> Result<Tensor> + Sync,
    ) -> Result<f32> {
        let Self { adam, model, workers, done, steps } = self;
        let passes = workers.share(parts.into_iter().enumerate().collect(), |(at, part)| {
            let sequences: Vec<_> = part.iter().map(|(sequence, _)| sequence).collect();
            let loss = loss(model.forward(&sequences, 2 * *done + at)?, &part, at)?;
            Ok((loss.f_double_value(&[])? as f32, adam.gradients(&loss)?))
        })?;
        let (values, gradients): (Vec<f32>, Vec<_>) = passes.into_iter().unzip();
        let value: f32 = values.iter().sum();
        if !value.is_finite() {
            return Err(Error::invalid("training diverged; lower the learning rate"));
        }
        *done += 1;
        let (count, total) = (*done as f32, *steps as f32);
        let warm = (WARM_UP * total).ceil();
        let schedule = (count / warm).min((total + 1.0 - count) / (total + 1.0 - warm)).max(0.0);
        workers.crew(|| adam.step(gradients, *done, schedule))?;
        Ok(value)
    }
}

/// An adapter that changes nothing yet.
fn fresh_adapter(weight: &Tensor, rank: i64, rng: &mut Rng) -> Result<(Tensor, Tensor)> {
    let (outputs, inputs) = weight.size2()?;
    let up = Tensor::f_zeros([outputs, rank], (Kind::Float, Device::Cpu))?;
    // The usual factor of two on an adapter's output is folded into its first half.
    Ok((random_matrix(rank, inputs, rng)?.f_mul_scalar(2.0)?, up))
}

/// A linear layer's usual first weights, from our own seed and not libtorch's global one.
pub(super) fn random_matrix(outputs: i64, inputs: i64, rng: &mut Rng) -> Result<Tensor> {
    let bound = (inputs as f32).sqrt().recip();
    let values: Vec<f32> = (0..outputs * inputs).map(|_| bound * (2.0 * rng.f32() - 1.0)).collect();
    Ok(Tensor::f_from_slice(&values)?.f_view([outputs, inputs])?)
}

/// The mean cross-entropy of rows of logits with their right classes.
pub(super) fn cross_entropy(
    logits: &Tensor,
    classes: impl Iterator<Item = usize>,
) -> Result<Tensor> {
    Ok(logits
        .f_log_softmax(1, Kind::Float)?
        .f_gather(1, &indices(classes, logits.device())?.f_unsqueeze(1)?, false)?
        .f_mean(Kind::Float)?
        .f_neg()?)
}
