/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, by the step that it came from.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or a mention is wrong.
    #[error(transparent)]
    Core(#[from] ufet_core::Error),
    /// In label vectors.
    #[error(transparent)]
    Embed(#[from] ufet_embed::Error),
    /// In clustering.
    #[error(transparent)]
    Cluster(#[from] ufet_cluster::Error),
    /// In the neighbour graph.
    #[error(transparent)]
    Neighbours(#[from] ufet_cn::Error),
    /// In post-processing.
    #[error(transparent)]
    Post(#[from] ufet_post::Error),
    /// In an ontology, or in typing by example.
    #[error(transparent)]
    Retrieve(#[from] ufet_retrieve::Error),
    /// In a model.
    #[error(transparent)]
    Model(#[from] ufet_model::Error),
    /// Settings that cannot be followed.
    #[error("{0}")]
    Invalid(String),
}
