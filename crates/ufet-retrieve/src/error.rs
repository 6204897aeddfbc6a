/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is missing or wrong.
    #[error(transparent)]
    File(#[from] ufet_core::Error),
    /// A vector file is.
    #[error(transparent)]
    Vectors(#[from] ufet_embed::Error),
    /// A SPARQL endpoint cannot be reached, or refuses.
    #[error("{endpoint}: {cause}")]
    Endpoint {
        /// Its address.
        endpoint: String,
        /// What happened.
        cause: String,
    },
    /// A setting or a value cannot be used.
    #[error("{0}")]
    Invalid(String),
}
