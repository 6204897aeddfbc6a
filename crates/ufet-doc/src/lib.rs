//! The entities of whole documents, as TAC's RUFES task records and measures them.
//!
//! [`rufes::load`] reads a file of [`rufes::Row`]s, and [`score`] compares a system's with the gold.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("gold.tab");
//! std::fs::write(&path, "run\tm1\tOslo\tnews:0-3\te1\tGPE;GPE.City\tNAM\t1.0\n")?;
//! let rows = ufet_doc::rufes::load(&path)?;
//! assert_eq!(ufet_doc::score(&rows, &rows).overall.mention_ceaf.f1, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod rufes;
mod score;

pub use score::{Measures, Report, TypeMeasures, score};
