//! Affinity propagation with scikit-learn's semantics, at several granularities at once.
//!
//! A pair less similar than the preference can never be chosen, so only the other pairs are kept,
//! and all levels share one pass over the similarities. [`cluster`] takes any [`Points`], and
//! [`domains`] turns label vectors into the label domains of Li et al. (2023).
//!
//! ```
//! use ndarray::array;
//! use ufet_cluster::{Points, Settings, cluster};
//!
//! let vectors = array![[1.0, 0.0], [0.9, 0.1], [0.0, 1.0], [0.1, 0.9]];
//! let levels = cluster(&Points::cosine(vectors)?, &Settings::at([0.5]), &())?;
//! assert_eq!(levels[0].clusters().len(), 2);
//! # Ok::<(), ufet_cluster::Error>(())
//! ```

mod assign;
mod clustering;
mod domains;
mod error;
mod graph;
mod points;
mod propagate;
mod settings;

pub use clustering::{Clustering, cluster};
pub use domains::{Metric, domains};
pub use error::{Error, Result};
pub use points::Points;
pub use settings::{Level, Preference, Settings};
