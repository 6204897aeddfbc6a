//! Turns any entity typing model's scores into label sets, with no libtorch and no retraining.
//!
//! A [`PostProcessor`] selects labels, infers missing ones from their domains, removes conceptual
//! neighbours, and closes a hierarchy under its parents. Each [`Decision`] says why a label came or
//! went. [`PostProcessor::tune`] fits the [`Settings`] to a dev set.
//!
//! ```
//! use ufet_post::cn::{Edge, NeighbourGraph};
//! use ufet_post::core::{Domains, LabelSet, Scores};
//! use ufet_post::{PostProcessor, Settings};
//!
//! let labels = LabelSet::new(["person", "coach", "player"])?;
//! let graph = NeighbourGraph::new([Edge { a: "coach".into(), b: "player".into(), score: 0.97 }])?;
//! let post = PostProcessor::new(labels, &Domains::default(), &graph, Settings::default())?;
//!
//! let typing = post.name(&post.decide(&Scores::dense(&[0.99, 0.6, 0.8], &[])?));
//! assert_eq!(typing.labels(), ["person", "player"]);
//! assert_eq!(typing.removed[0].label, "coach");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decision;
mod error;
mod logistic;
mod missing;
mod neighbours;
mod processor;
mod rescore;
mod rivals;
mod settings;
mod tune;

pub use decision::{Decision, Reason, Typing, Verdict};
pub use error::{Error, Result};
pub use processor::PostProcessor;
pub use rescore::Rescorer;
pub use settings::{Missing, Settings};
pub use tune::{Step, Steps, Tuning};
pub use ufet_cn as cn;
pub use ufet_core as core;
pub use ufet_core::augment;
