//! The one way that files are written: whole, or not at all.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::{Compression, write::GzEncoder};
use serde::Serialize;

use crate::{Error, Result};

enum Sink {
    File(AtomicWriteFile),
    Gzip(Box<GzEncoder<AtomicWriteFile>>),
    Stream(Box<dyn Write + Send>),
}

impl Sink {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::Gzip(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A file being written. What stood at its path stays there until [`Output::commit`].
pub struct Output {
    path: PathBuf,
    sink: BufWriter<Sink>,
}

impl Output {
    /// Starts a file, compressed if its name ends in `.gz`; `-` is standard output.
    pub fn create(path: &Path) -> Result<Self> {
        let sink = Self::sink(path).map_err(Error::io(path))?;
        Ok(Self { path: path.into(), sink: BufWriter::with_capacity(1 << 16, sink) })
    }

    fn sink(path: &Path) -> io::Result<Sink> {
        if path == Path::new("-") {
            return Ok(Sink::Stream(Box::new(io::stdout())));
        }
        // A rename would replace a device or pipe instead of writing to it.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Ok(Sink::Stream(Box::new(OpenOptions::new().write(true).open(path)?)));
        }
        let file = AtomicWriteFile::open(fs::canonicalize(path).unwrap_or_else(|_| path.into()))?;
        Ok(if path.extension().is_some_and(|ending| ending == "gz") {
            Sink::Gzip(Box::new(GzEncoder::new(file, Compression::default())))
        } else {
            Sink::File(file)
        })
    }

    /// Writes one line of text.
    pub fn line(&mut self, text: impl Display) -> Result<()> {
        writeln!(self.sink, "{text}").map_err(Error::io(&self.path))
    }

    /// Writes `value` as one line of JSON.
    pub fn json_line(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.sink, value)
            .map_err(io::Error::from)
            .and_then(|()| self.sink.write_all(b"\n"))
            .map_err(Error::io(&self.path))
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<()> {
        let finished = self.sink.into_inner().map_err(|error| error.into_error());
        finished
            .and_then(|sink| match sink {
                Sink::File(file) => file.commit(),
                Sink::Gzip(file) => file.finish()?.commit(),
                Sink::Stream(mut stream) => stream.flush(),
            })
            .map_err(Error::io(&self.path))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Replaces the file at `path` with `bytes`.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(bytes).map_err(Error::io(path))?;
    output.commit()
}
