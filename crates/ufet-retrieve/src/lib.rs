//! Entity typing by example, after Collado-Montañez et al. (2020).
//!
//! An [`Ontology`] has types and examples of them, which [`enrich`] gathers from knowledge bases.
//! Any encoder turns the examples' [`Ontology::template`]s into the vectors of an [`Index`], and a
//! [`Voter`] then types a mention's vector by the nearest of them.
//!
//! ```
//! use ndarray::array;
//! use ufet_retrieve::{Index, Ontology, VoteSettings, Voter};
//!
//! let ontology = Ontology::new(["VEH", "VEH.Boat", "WEA"])?;
//! let mut index = Index::new("my encoder");
//! index.add("VEH.Boat", "canoe", &[1.0, 0.0])?;
//! index.add("WEA", "sword", &[0.0, 1.0])?;
//!
//! let voter = Voter::new(&index, &ontology, &VoteSettings::default())?;
//! let votes = voter.vote(array![[0.9, 0.1]].view(), &[None])?;
//! assert_eq!(ontology.labels().name(votes[0].label), "VEH.Boat");
//! # Ok::<(), ufet_retrieve::Error>(())
//! ```

mod cuts;
pub mod enrich;
mod error;
mod index;
mod ontology;
mod vote;

pub use cuts::Cuts;
pub use error::{Error, Result};
pub use index::Index;
pub use ontology::Ontology;
pub use vote::{Vote, VoteSettings, Voter};
