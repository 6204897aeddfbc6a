//! Vectors for labels, out of the files that word vectors come in.
//!
//! [`LabelVectors::load`] streams GloVe, Numberbatch, word2vec and fastText files, keeping only the
//! rows that the labels need, and reads ConCN matrices that are already in label order.
//! [`similarity`] compares rows in bulk. `pca` needs the `linalg` feature.
//!
//! ```
//! use ufet_core::LabelSet;
//! use ufet_embed::LabelVectors;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("glove.txt");
//! std::fs::write(&path, "fire 1 0\ntruck 0 1\nambulance 1 1\n")?;
//! let labels = LabelSet::new(["fire_truck", "ambulance", "unicorn"])?;
//! let vectors = LabelVectors::load(&path, &labels)?;
//! assert_eq!(vectors.matrix().row(0).to_vec(), [0.5, 0.5]);
//! assert_eq!(vectors.coverage().missing, ["unicorn"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod error;
mod lexicon;
#[cfg(feature = "linalg")]
mod linalg;
mod matrix_file;
pub mod similarity;
mod source;
mod text;
mod vectors;
mod words;

pub use error::{Error, Result};
#[cfg(feature = "linalg")]
pub use linalg::{lle_weights, pca};
pub use vectors::{Coverage, LabelVectors};
pub use words::nearest_words;

/// The most dimensions that a vector may have.
pub const MAX_DIMENSIONS: usize = 65_536;
