//! Opens a vector file, and tells its format from its first bytes.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::DeflateDecoder;
use ufet_core::input::{self, Bytes};
use ufet_core::{Error, Result, npy};
use zip::result::ZipResult;
use zip::{CompressionMethod, ZipArchive};

const FASTTEXT_MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();

pub(crate) enum Format {
    Words(Layout),
    Npy,
    Safetensors,
}

/// How a file of words and their vectors is written.
pub(crate) enum Layout {
    Text,
    Word2VecBinary,
}

/// Takes the words of a file as they go by.
pub(crate) trait Sink {
    fn set_dimensions(&mut self, dimensions: usize);

    /// Notes a word, and calls `vector` only if it is wanted.
    fn offer<E>(
        &mut self,
        word: &[u8],
        vector: impl FnOnce() -> Result<Vec<f32>, E>,
    ) -> Result<(), E>;
}

impl Layout {
    pub fn read(self, path: &Path, bytes: Bytes, sink: &mut impl Sink) -> Result<()> {
        match self {
            Self::Text => crate::text::read(path, bytes, sink),
            Self::Word2VecBinary => crate::binary::read(path, bytes, sink),
        }
    }
}

pub(crate) fn open(path: &Path) -> Result<(Format, Bytes)> {
    let peek = |bytes| input::peek(bytes, 1 << 16).map_err(Error::io(path));
    let (mut head, mut bytes) = peek(input::open(path)?)?;
    if head.starts_with(b"PK\x03\x04") {
        (head, bytes) = peek(only_member(path).map_err(|cause| Error::file(path, cause))?)?;
    }
    let format = if head.starts_with(npy::MAGIC) {
        Format::Npy
    } else if head.starts_with(&FASTTEXT_MAGIC) {
        return Err(Error::file(path, "this is a fastText model; use its .vec file"));
    } else if head.get(4..9) == Some(b"\0\0\0\0{") {
        Format::Safetensors
    } else if is_binary(&head) {
        Format::Words(Layout::Word2VecBinary)
    } else {
        Format::Words(Layout::Text)
    };
    Ok((format, bytes))
}

/// Whether a header is followed by a word and raw floats, where text would have digits.
fn is_binary(head: &[u8]) -> bool {
    let mut parts = head.splitn(2, |&byte| byte == b'\n');
    let (Some((_, dimensions)), Some(rest)) =
        (parts.next().and_then(crate::text::header), parts.next())
    else {
        return false;
    };
    let line = rest.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let vector = rest.iter().skip_while(|&&byte| byte != b' ').take(dimensions.saturating_mul(4));
    let is_raw = |byte: &u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
    crate::text::trailing_numbers(line) < dimensions && vector.into_iter().any(is_raw)
}

/// A stream of the one file in a zip.
fn only_member(path: &Path) -> Result<Bytes, Box<dyn std::error::Error>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
    let mut names =
        archive.file_names().map(|name| Ok(name?.into())).collect::<ZipResult<Vec<String>>>()?;
    names.retain(|name| !name.ends_with('/') && !name.starts_with("__MACOSX/"));
    let [name] = &names[..] else {
        return Err(format!("the zip holds {names:?}; unpack the one that you want").into());
    };
    let member = archive.by_name(name)?;
    let (start, size, crc) = (
        member.data_start().ok_or("the zip is damaged")?,
        member.compressed_size(),
        member.crc32(),
    );
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start))?;
    let stored: Bytes = match member.compression() {
        CompressionMethod::Stored => Box::new(file.take(size)),
        _ => input::inflate(Box::new(file.take(size)), DeflateDecoder::new),
    };
    Ok(input::decode(Box::new(Checked(flate2::CrcReader::new(stored), crc)))?)
}

/// Fails at the end of a stream whose checksum is not the expected one.
struct Checked(flate2::CrcReader<Bytes>, u32);

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && self.0.crc().sum() != self.1 => {
                Err(std::io::Error::other("the zip is damaged"))
            }
            count => Ok(count),
        }
    }
}
