//! The one way that files are read: gzip, byte-order marks, line ends and line numbers.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;

pub use crate::inflate::inflate;
use crate::{Error, Result};

/// The longest line that is read, in bytes.
pub const MAX_LINE: usize = 64 << 20;

/// A stream of bytes, decompressed, and in UTF-8 if it had a byte-order mark.
pub type Bytes = Box<dyn Read + Send>;

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Bytes> {
    let raw: Bytes = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(Error::io(path))?)
    };
    decode(raw).map_err(Error::io(path))
}

/// Undoes gzip and a byte-order mark; other bytes pass unchanged.
pub fn decode(raw: Bytes) -> io::Result<Bytes> {
    let (head, mut bytes) = peek(raw, 2)?;
    if head == [0x1f, 0x8b] {
        bytes = inflate(bytes, MultiGzDecoder::new);
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)))
}

/// Returns up to `count` leading bytes, and a stream that still starts with them.
pub fn peek(mut bytes: Bytes, count: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut head = Vec::new();
    bytes.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

/// All of a stream, unless it is over `limit` bytes.
pub fn read_all(path: &Path, bytes: Bytes, limit: u64) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    bytes.take(limit + 1).read_to_end(&mut all).map_err(Error::io(path))?;
    if all.len() as u64 > limit {
        return Err(Error::file(path, format!("it is over {} MiB", limit >> 20)));
    }
    Ok(all)
}

/// Bytes as text, or the advice for those that are not.
pub fn text(bytes: &[u8]) -> Result<&str, &'static str> {
    let text = str::from_utf8(bytes).ok().filter(|_| memchr::memchr(0, bytes).is_none());
    text.ok_or("this is not UTF-8 text; save the file as UTF-8")
}

/// A cell of a table, without the spaces and quotes that a spreadsheet puts around it.
pub(crate) fn cell(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// A cursor over the lines of a file, which may end in LF, CRLF or CR.
pub struct Lines {
    path: PathBuf,
    reader: BufReader<Bytes>,
    line: Vec<u8>,
    number: usize,
    after_cr: bool,
    held: bool,
    failed: bool,
}

impl Lines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, open(path)?))
    }

    /// Reads `bytes`, naming `path` in errors.
    pub fn new(path: &Path, bytes: Bytes) -> Self {
        Self {
            path: path.into(),
            reader: BufReader::with_capacity(1 << 18, bytes),
            line: Vec::new(),
            number: 0,
            after_cr: false,
            held: false,
            failed: false,
        }
    }

    /// Moves to the next line; false at the end, and ever after an error.
    pub fn advance(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.held) {
            return Ok(true);
        }
        if self.failed {
            return Ok(false);
        }
        self.line.clear();
        self.number += 1;
        self.read_line().map_err(|cause| {
            self.failed = true;
            Error::file(&self.path, format!("cannot read line {}: {cause}", self.number))
        })
    }

    fn read_line(&mut self) -> io::Result<bool> {
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!self.line.is_empty());
            }
            if std::mem::take(&mut self.after_cr) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            if self.line.len() + length > MAX_LINE {
                return Err(io::Error::other(format!("it is over {} MiB", MAX_LINE >> 20)));
            }
            self.line.extend_from_slice(&buffer[..length]);
            self.after_cr = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    /// Moves to the next line that is not blank; false at the end.
    pub fn advance_to_content(&mut self) -> Result<bool> {
        while self.advance()? {
            if !self.bytes().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the next move stay on the current line.
    pub fn hold(&mut self) {
        self.held = true;
    }

    fn whole(&self) -> &[u8] {
        // Files joined end to end carry their byte-order marks into the middle.
        self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line)
    }

    /// The current line, without the ASCII white space around it.
    pub fn bytes(&self) -> &[u8] {
        self.whole().trim_ascii()
    }

    /// The current line as text.
    pub fn text(&self) -> Result<&str> {
        self.untrimmed().map(str::trim_ascii)
    }

    /// The same with its white space, where tabs mark empty cells.
    pub(crate) fn untrimmed(&self) -> Result<&str> {
        text(self.whole()).map_err(|cause| self.error(cause))
    }

    /// The current line as one JSON object.
    pub fn json<'a, T: serde::Deserialize<'a>>(&'a self) -> Result<T> {
        let text = self.text()?;
        if !text.starts_with('{') || text == "{" {
            return Err(self.error("expected JSON Lines: one whole {...} object on each line"));
        }
        serde_json::from_str(text).map_err(|cause| {
            self.error(cause.to_string().replace(" at line 1 column ", " at column "))
        })
    }

    /// Moves to the next line that is not blank, and reads it as one JSON object.
    pub fn next_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.advance_to_content()?.then(|| self.json()).transpose()
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An error that names the current line.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::line(&self.path, self.number, cause)
    }
}
