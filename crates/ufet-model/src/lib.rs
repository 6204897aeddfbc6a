//! One encoder for BERT, RoBERTa and ModernBERT on libtorch, and the heads that ufet puts on it.
//!
//! A [`Backbone`] is a checkpoint from the hub or a folder, and a [`Runtime`] says where and how
//! precisely it runs. On top of one stand:
//!
//! - [`PromptModel`], which scores mentions against label prototypes, with the [`Weights`] that a
//!   [`Trainer`] learned;
//! - [`TagModel`], which tags, parses and types every word of a sentence in one pass, and
//!   [`NameModel`], for named-entity taggers from the hub;
//! - [`NliModel`], which says whether two sentences contradict each other;
//! - [`PooledEncoder`], which turns texts into vectors, and [`MaskEncoder`], contexts.
//!
//! Callers never see a tensor.
//!
//! ```
//! use ufet_model::{Backbone, Hub, PooledEncoder, Runtime};
//!
//! let backbone = Backbone::load("sentence-transformers/all-MiniLM-L6-v2", &Hub::from_env(), &())?;
//! let encoder = PooledEncoder::new(&backbone, &Runtime::default())?;
//! let vectors = encoder.encode(&["doctor", "surgeon", "volcano"], &())?;
//! assert!(vectors.row(0).dot(&vectors.row(1)) > vectors.row(0).dot(&vectors.row(2)));
//! # Ok::<(), ufet_model::Error>(())
//! ```

mod backbone;
mod batch;
mod checkpoint;
mod config;
mod embeddings;
mod encoder;
mod error;
mod float;
mod hub;
mod int8;
mod layers;
mod libtorch;
mod masked;
mod names;
mod network;
mod nli;
mod pooled;
mod prompt;
mod prompt_model;
mod prototypes;
mod runtime;
mod scorer;
mod simd;
mod tagger;
mod tokenizer;
mod train;
mod weights;
mod workers;

pub use backbone::{Backbone, Pin};
pub use error::{Error, Result};
pub use hub::Hub;
pub use libtorch::Libtorch;
pub use masked::MaskEncoder;
pub use names::NameModel;
pub use nli::NliModel;
pub use pooled::PooledEncoder;
pub use prompt_model::PromptModel;
pub use runtime::{Device, Precision, Runtime};
pub use tagger::{Reading, TagModel, WordScorer};
pub use train::{
    ContrastiveTrainer, NliTrainer, TagTarget, TagTrainer, Target, TrainSettings, Trainer,
};
pub use weights::Weights;
