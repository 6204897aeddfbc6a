//! The files of ufet's built-in model. Its labels, domains, neighbour graph and tuned settings are
//! of use with any model's scores, and need no libtorch.
//!
//! ```
//! let labels = ufet_builtin::labels()?;
//! assert!(labels.id("athlete").is_some());
//! assert!(!ufet_builtin::domains()?.is_empty());
//! # Ok::<(), ufet_post::core::Error>(())
//! ```

use ufet_post::Tuning;
use ufet_post::cn::NeighbourGraph;
use ufet_post::core::saved::Saved;
use ufet_post::core::{Domains, LabelSet, Result};

/// The contents of `model.json`, which names the backbone and records the training.
pub static CARD: &[u8] = include_bytes!("../model/model.json");

/// The contents of `weights.safetensors`: the adapter.
pub static WEIGHTS: &[u8] = include_bytes!("../model/weights.safetensors");

/// The default vocabulary: common nouns from WordNet.
pub fn labels() -> Result<LabelSet> {
    LabelSet::new(include_str!("../model/labels.txt").lines())
}

/// The vocabulary's domains.
pub fn domains() -> Result<Domains> {
    Domains::from_json(include_bytes!("../model/domains.json"))
}

/// The vocabulary's conceptual neighbours.
pub fn neighbours() -> Result<NeighbourGraph> {
    NeighbourGraph::from_json(include_bytes!("../model/neighbours.json"))
}

/// The post-processor's settings, with their dev scores.
pub fn tuning() -> Result<Tuning> {
    Tuning::from_json(include_bytes!("../model/settings.json"))
}
