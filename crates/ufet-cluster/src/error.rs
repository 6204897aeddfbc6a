/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The points or a setting cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// Too many pairs are at least as similar as the lowest preference.
    #[error(
        "about {pairs} pairs reach the lowest preference, which could take {} MB, over the limit \
         of {} MB; raise the preference or the limit", bytes / 1_000_000, limit / 1_000_000
    )]
    TooDense {
        /// An estimate of the pairs.
        pairs: u64,
        /// The most memory that they would take.
        bytes: u64,
        /// The limit in [`Settings`](crate::Settings).
        limit: u64,
    },
}
