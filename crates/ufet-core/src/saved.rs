//! JSON files that carry a format version.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, input, output};

/// The largest saved JSON file that is read, in bytes after decompression.
pub const MAX_BYTES: u64 = 1 << 30;

/// A value that is saved as one JSON object with a `version` key.
pub trait Saved: Serialize + DeserializeOwned {
    /// What messages call such a file.
    const KIND: &'static str;
    /// The version that is written, and the newest that is read.
    const VERSION: u32;

    /// Reads the file at `path`.
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let json = input::read_all(path, input::open(path)?, MAX_BYTES)?;
        Self::from_json(&json).map_err(|cause| Error::file(path, cause))
    }

    /// Reads the contents of a file.
    fn from_json(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Header {
            version: u32,
        }
        let broken = |cause| Error::Invalid(format!("not a whole {} file: {cause}", Self::KIND));
        let Header { version } = serde_json::from_slice(json).map_err(broken)?;
        if !(1..=Self::VERSION).contains(&version) {
            return Err(Error::Invalid(format!(
                "this {} file has format version {version}, and this ufet reads version {}; \
                 upgrade ufet",
                Self::KIND,
                Self::VERSION
            )));
        }
        serde_json::from_slice(json).map_err(broken)
    }

    /// The contents of a file.
    fn to_json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            version: u32,
            #[serde(flatten)]
            value: &'a T,
        }
        let json = serde_json::to_string(&Versioned { version: Self::VERSION, value: self });
        Ok(json.map_err(|cause| Error::Invalid(cause.to_string()))? + "\n")
    }

    /// Replaces the file at `path`, atomically.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        output::write(path.as_ref(), self.to_json()?.as_bytes())
    }
}
