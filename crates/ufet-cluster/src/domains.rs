use ufet_core::{Domains, LabelSet, Progress};
use ufet_embed::LabelVectors;

use crate::{Clustering, Error, Points, Result, Settings, cluster};

/// How label vectors are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    /// Cosine similarity, as in the paper.
    #[default]
    Cosine,
    /// Negative squared distance, as in its authors' code.
    Euclidean,
}

/// Clusters the labels at every level, and gathers the clusters into domains.
///
/// A label with no vector joins none.
pub fn domains(
    labels: &LabelSet,
    vectors: &LabelVectors,
    metric: Metric,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Domains> {
    if vectors.matrix().nrows() != labels.len() {
        return Err(Error::Invalid("the vectors are of another label set".into()));
    }
    let (ids, rows) = vectors.covered();
    let points = match metric {
        Metric::Cosine => Points::cosine(rows),
        Metric::Euclidean => Points::euclidean(rows),
    }?;
    let names =
        |members: Vec<usize>| members.iter().map(|&at| labels.name(ids[at]).into()).collect();
    let level = |found: Clustering| ufet_core::Level {
        preference: found.preference,
        converged: found.converged,
        net_similarity: Some(found.net_similarity),
        clusters: found.clusters().into_iter().map(names).collect(),
    };
    Ok(Domains::from_levels(cluster(&points, settings, progress)?.into_iter().map(level).collect()))
}
