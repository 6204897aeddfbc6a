use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How an encoder is trained: AdamW with no weight decay, 6% warm-up and then linear decay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrainSettings {
    /// Train a low-rank adapter of this rank (1 to 256), and not the layers themselves.
    pub adapter_rank: Option<usize>,
    /// The peak rate of the layers or adapter; by default 5e-5 and 5e-4.
    pub learning_rate: Option<f32>,
    /// The share of each block's output that is dropped, from 0 to below 1.
    pub dropout: f32,
    /// Whether prototypes are learned. If not, the weights suit any label set equally.
    pub learn_prototypes: bool,
    /// The weight of a domain's loss beside a label's. Make it 0 if prototypes are not learned: a
    /// domain could then rise only by raising all its members, the false ones too.
    pub domain_weight: f32,
    /// Seeds the adapter and dropout.
    pub seed: u64,
}

impl Default for TrainSettings {
    fn default() -> Self {
        Self {
            adapter_rank: None,
            learning_rate: None,
            dropout: 0.1,
            learn_prototypes: true,
            domain_weight: 1.0,
            seed: 0,
        }
    }
}

impl TrainSettings {
    /// Refuses a setting outside its range.
    pub fn check(&self) -> Result<()> {
        let fault = if self.adapter_rank.is_some_and(|rank| !(1..=256).contains(&rank)) {
            "the adapter's rank must be from 1 to 256"
        } else if !(f32::MIN_POSITIVE..=1.0).contains(&self.rate()) {
            "the learning rate must be above 0 and at most 1"
        } else if !(0.0..1.0).contains(&self.dropout) {
            "dropout must be from 0 to below 1"
        } else if !(0.0..=1000.0).contains(&self.domain_weight) {
            "the domain weight must be from 0 to 1000"
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }

    pub(crate) fn rate(&self) -> f32 {
        self.learning_rate.unwrap_or(if self.adapter_rank.is_some() { 5e-4 } else { 5e-5 })
    }
}
