//! The entities of whole documents: their mentions, coreference, RUFES files and measures.
//!
//! [`Documents`] streams texts, and [`segment`] cuts one into [`Sentence`]s. Once a tagger has
//! filled in their [`Word`]s, [`Sentence::candidates`] finds the mentions and a [`Linker`] groups
//! them. An [`Annotation`] is the result, and [`score`] compares its [`rufes::Row`]s with the gold.
//! The crate `ufet` has a tagger, and wires these steps together as its `Annotator`.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("gold.tab");
//! std::fs::write(&path, "run\tm1\tOslo\tnews:0-3\te1\tGPE;GPE.City\tNAM\t1.0\n")?;
//! let rows = ufet_doc::rufes::load(&path)?;
//! assert_eq!(ufet_doc::score(&rows, &rows).overall.mention_ceaf.f1, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotation;
mod candidates;
mod conllu;
mod coreference;
mod documents;
mod lexicon;
mod ltf;
mod names;
pub mod rufes;
mod score;
mod segment;
mod sentence;

pub use annotation::{Annotation, Entity, Reference};
pub use candidates::Candidate;
pub use conllu::Treebank;
pub use coreference::{Linker, Traits};
pub use documents::{Document, Documents};
pub use score::{Counts, Details, Measures, Report, TypeMeasures, TypePair, details, score};
pub use segment::{MAX_WORDS, segment};
pub use sentence::{Sentence, Word};
