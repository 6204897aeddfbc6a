//! The typing head, in the form that inference uses.

use tch::{Kind, TchError, Tensor};
use ufet_core::{Domains, LabelSet};

use crate::encoder::{Dense, Encoder};
use crate::layers::{Linear, Norm, values};
use crate::prototypes::{Head, finish_transform};
use crate::{Result, Weights};

pub(crate) struct Scorer {
    dense: Dense,
    norm: Norm,
    /// The prototypes less their mean, which is large and would use up int8's range.
    prototypes: Dense,
    mean: Tensor,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for Scorer {}

impl Scorer {
    pub fn new(
        encoder: &Encoder,
        weights: &Weights,
        labels: &LabelSet,
        domains: &Domains,
    ) -> Result<Self> {
        let device = encoder.runtime.torch_device();
        encoder.workers.crew(|| {
            let mut head = Head::load(&encoder.backbone, weights, labels, domains)?;
            let mean = head.prototypes.f_mean_dim(0, false, Kind::Float)?;
            let centred = Linear::new(head.prototypes.f_sub_(&mean)?, Some(head.full_biases()?));
            Ok(Self {
                dense: encoder.dense(head.dense)?,
                norm: head.norm.to(device)?,
                prototypes: encoder.dense(centred)?,
                mean: mean.f_to_device(device)?,
            })
        })
    }

    /// The states that prototypes are compared with.
    pub fn transform(&self, hidden: &Tensor) -> Result<Tensor> {
        finish_transform(&self.dense.forward(hidden)?, &self.norm)
    }

    /// Passes each state's logits through `activation` and then `each`.
    pub fn each_row<T>(
        &self,
        states: &Tensor,
        activation: fn(&mut Tensor) -> Result<Tensor, TchError>,
        each: impl Fn(&[f32]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let shared = states.f_mul(&self.mean)?.f_sum_dim_intlist(1, true, Kind::Float)?;
        let rows = activation(&mut self.prototypes.forward(states)?.f_add_(&shared)?)?;
        values(&rows)?.chunks_exact(rows.size2()?.1 as usize).map(each).collect()
    }
}
