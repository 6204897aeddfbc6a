use crate::NliError;

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is missing or wrong.
    #[error(transparent)]
    File(#[from] ufet_core::Error),
    /// The NLI source failed.
    #[error("{0}")]
    Nli(NliError),
    /// A score or level is not a probability.
    #[error("expected a score from 0 to 1, found {0}")]
    Score(f32),
    /// The domains are so large that their pairs could not be scored.
    #[error("the domains hold {0} pairs, over the limit of {max}; use finer domains", max = crate::Candidates::MAX_PAIRS)]
    TooManyPairs(usize),
}

pub(crate) fn probability(score: f32) -> Result<f32> {
    if (0.0..=1.0).contains(&score) { Ok(score) } else { Err(Error::Score(score)) }
}
