//! The words that all ufet crates share, their files, and the measures of entity typing.
//!
//! A [`Mention`] is a span of a sentence. An [`Example`] adds its gold labels, and [`Examples`]
//! streams them from any of the usual data set formats. A [`LabelSet`] numbers the labels,
//! [`Domains`] groups them, and [`Scores`] is what a model says about one mention.
//! [`metrics`] compares predictions with the gold.
//!
//! ```
//! use ufet_core::{LabelSet, Mention};
//!
//! let mention = Mention::from_marked("[She] scored twice.")?;
//! assert_eq!(mention.name(), "She");
//!
//! let labels = LabelSet::new(["/person", "/person/athlete"])?;
//! let athlete = labels.id("/person/athlete").unwrap();
//! assert_eq!(labels.parent(athlete), labels.id("/person"));
//! # Ok::<(), ufet_core::Error>(())
//! ```

pub mod analysis;
mod bio;
mod class;
mod dataset;
mod domains;
mod ensemble;
mod error;
mod inflate;
pub mod input;
mod journal;
mod labels;
mod mention;
pub mod metrics;
pub mod npy;
pub mod output;
mod phrase;
mod predictions;
mod progress;
mod record;
pub mod saved;
mod score_file;
mod scores;
pub mod table;

pub use class::Class;
pub use dataset::{Example, Examples};
pub use domains::{DomainId, Domains, Level};
pub use ensemble::Ensemble;
pub use error::{Error, Result};
pub use journal::Journal;
pub use labels::{LabelId, LabelSet, is_definition, split_note};
pub use mention::Mention;
pub use phrase::{phrase, singular};
pub use predictions::{Id, Prediction, Predictions, ScoredLabel, align};
pub use progress::Progress;
pub use record::augment;
pub use score_file::ScoreFile;
pub use scores::Scores;
