/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The named setting is out of its range.
    #[error("the {0} must be from 0 to 1, not {1}")]
    Setting(&'static str, f32),
    /// The dev set has nothing to tune on.
    #[error("no dev mention has a gold label that is in the label list")]
    NoGold,
}
