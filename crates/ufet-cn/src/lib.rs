//! Conceptual neighbours: labels that are alike but exclude each other, as coach and player do.
//!
//! [`Candidates`] are the pairs worth asking about. Any [`Nli`] source says how far the two labels
//! of a pair contradict each other, and the [`NeighbourGraph`] keeps the pairs that do.
//!
//! ```
//! use ufet_cn::{Candidates, NeighbourGraph, ScoreTable};
//! use ufet_core::Domains;
//!
//! let sport = ["coach", "player", "athlete"].map(String::from);
//! let candidates = Candidates::from_domains(&Domains::new(vec![sport.into()]))?;
//! let nli = ScoreTable::new([("coach", "player", 0.97), ("player", "athlete", 0.02)])?;
//! let graph = NeighbourGraph::build(&candidates, &nli, 0.5, &())?;
//! assert_eq!(graph.score("player", "coach"), Some(0.97));
//! assert_eq!(graph.score("player", "athlete"), None);
//! # Ok::<(), ufet_cn::Error>(())
//! ```

mod candidates;
mod error;
mod neighbours;
mod nli;
mod pairs;

pub use candidates::Candidates;
pub use error::{Error, Result};
pub use neighbours::{Edge, NeighbourGraph};
pub use nli::{Nli, NliError, ScoreTable, sentence};
pub use pairs::load_scored;
