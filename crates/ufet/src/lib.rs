//! Ultra-fine entity typing: what is this mention, out of 10,000 labels or your own?
//!
//! A [`Typer`] answers with the built-in [`Model`] or one that a [`Recipe`] trained, and an
//! [`Annotator`] finds, links and types the entities of whole documents. The crates that do the
//! work are re-exported, and each is usable alone.
//!
//! ```
//! use ufet::{Mention, Typer};
//!
//! let typer = Typer::builtin()?;
//! let typing = typer.predict(&Mention::new("She scored twice in the final.", 0..3)?)?;
//! assert!(typing.labels().contains(&"athlete"));
//! # Ok::<(), ufet::Error>(())
//! ```
//!
//! An executable that uses this crate needs `ufet_link::libtorch()` in its build script.

mod annotator;
mod corpus;
mod denoise;
mod error;
mod folder;
pub mod neighbours;
mod phrases;
mod recipe;
mod saved_model;
mod stream;
mod tagger;
mod typer;
pub mod vectors;

pub use annotator::{Annotator, AnnotatorBuilder, Method};
pub use corpus::Corpus;
pub use denoise::denoise;
pub use error::{Error, Result};
pub use recipe::{DomainSource, NeighbourSource, Recipe, Teacher};
pub use saved_model::{Model, Record};
pub use tagger::train_tagger;
pub use typer::{Typer, TyperBuilder};
pub use ufet_cluster as cluster;
pub use ufet_cn as cn;
pub use ufet_core as core;
pub use ufet_core::{LabelSet, Mention};
pub use ufet_doc as doc;
pub use ufet_embed as embed;
pub use ufet_model as model;
pub use ufet_model::{Device, Precision};
pub use ufet_post as post;
pub use ufet_post::Typing;
pub use ufet_retrieve as retrieve;
pub use ufet_retrieve::Ontology;

/// The backbone that is trained unless another is named.
pub const DEFAULT_BACKBONE: &str = "google-bert/bert-base-cased";
/// The encoder that makes label vectors when none are given.
pub const DEFAULT_ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The model that judges which labels exclude each other.
pub const DEFAULT_NLI: &str = "FacebookAI/roberta-large-mnli";
