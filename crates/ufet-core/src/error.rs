use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// A file is wrong as a whole.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    /// One line of a file is wrong.
    #[error("{}, line {line}: {cause}", path.display())]
    Line { path: PathBuf, line: usize, cause: String },
    /// A value made in memory is wrong.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// Adds `path` to an I/O error; made for `map_err`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |cause| Self::Io { path: path.into(), cause }
    }

    /// A fault in the file at `path`.
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    /// A fault in one line, counted from 1.
    pub fn line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::Line { path: path.into(), line, cause: cause.to_string() }
    }
}
