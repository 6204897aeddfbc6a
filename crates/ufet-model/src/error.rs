use std::fmt::Display;
use std::path::Path;

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is missing or wrong.
    #[error(transparent)]
    File(#[from] ufet_core::Error),
    /// A model could not be had from the hub.
    #[error("cannot get {model}: {cause}")]
    Hub {
        /// The name that was asked for.
        model: String,
        /// Why not.
        cause: String,
    },
    /// libtorch failed, for lack of memory perhaps.
    #[error("libtorch: {0}")]
    Torch(String),
    /// A setting or an input cannot be used.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        ufet_core::Error::file(path, cause).into()
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }
}

impl From<tch::TchError> for Error {
    fn from(error: tch::TchError) -> Self {
        // The lines after the first are a C++ backtrace.
        Self::Torch(error.to_string().lines().next().unwrap_or_default().into())
    }
}
