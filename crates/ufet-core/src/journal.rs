use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The finished records of a long job, kept beside its output so that a killed run can go on.
///
/// Each line holds a hash of a record and the job's settings, and what was written for it. A line
/// that is torn, or is of other input or settings, is dropped with all that follow it.
pub struct Journal {
    path: PathBuf,
    file: BufReader<File>,
    settings: u64,
    /// The bytes that have been recalled; none once recall has ended.
    recalled: Option<u64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Journal {
    /// Opens or starts `OUTPUT.ufet-journal`. `settings` is all else that the results depend on.
    pub fn open(output: &Path, settings: impl Hash) -> Result<Self> {
        let path = output.with_added_extension("ufet-journal");
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(Error::io(&path))?;
        file.try_lock().map_err(|_| Error::file(&path, "another run is using it"))?;
        Ok(Self { path, file: BufReader::new(file), settings: hash(settings), recalled: Some(0) })
    }

    /// What an earlier run wrote for the next record. After the first miss there is never more.
    pub fn recall(&mut self, record: impl Hash) -> Result<Option<String>> {
        let Some(start) = self.recalled.take() else { return Ok(None) };
        let (io, mut line) = (Error::io(&self.path), Vec::new());
        self.file.read_until(b'\n', &mut line).map_err(&io)?;
        match serde_json::from_slice::<(u64, String)>(&line) {
            Ok((key, text)) if key == hash((self.settings, record)) && line.ends_with(b"\n") => {
                self.recalled = Some(start + line.len() as u64);
                return Ok(Some(text));
            }
            _ => self.file.get_ref().set_len(start).map_err(&io)?,
        }
        self.file.seek(SeekFrom::Start(start)).map(|_| None).map_err(&io)
    }

    /// Keeps what was written for a record that [`Self::recall`] did not know.
    pub fn keep(&mut self, record: impl Hash, text: &str) -> Result<()> {
        let line = format!("{}\n", serde_json::json!([hash((self.settings, record)), text]));
        self.file.get_mut().write_all(line.as_bytes()).map_err(Error::io(&self.path))
    }

    /// Removes the journal, once the output is in place.
    pub fn finish(self) -> Result<()> {
        fs::remove_file(&self.path).map_err(Error::io(&self.path))
    }
}
