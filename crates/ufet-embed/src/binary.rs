//! word2vec's binary format: a header line, then each word, a space and its raw floats.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ufet_core::input::Bytes;
use ufet_core::{Error, Result};

use crate::source::Sink;
use crate::text::{check_dimensions, header};

const MAX_WORD: u64 = 1 << 16;

pub(crate) fn read(path: &Path, bytes: Bytes, sink: &mut impl Sink) -> Result<()> {
    let (mut reader, mut word) = (BufReader::with_capacity(1 << 18, bytes), Vec::new());
    reader.read_until(b'\n', &mut word).map_err(Error::io(path))?;
    let (rows, dimensions) = header(&word).unwrap_or_default();
    sink.set_dimensions(check_dimensions(path, dimensions)?);
    let mut raw = vec![[0; 4]; dimensions];
    for row in 1..=rows {
        let fail = |cause: &str| Error::file(path, format!("vector {row} of {rows}: {cause}"));
        word.clear();
        let read = reader.by_ref().take(MAX_WORD).read_until(b' ', &mut word);
        read.and_then(|_| reader.read_exact(raw.as_flattened_mut())).map_err(|error| {
            let cut = error.kind() == io::ErrorKind::UnexpectedEof;
            fail(&if cut { "the file is truncated".into() } else { error.to_string() })
        })?;
        let values = raw.iter().map(|&bytes| f32::from_le_bytes(bytes));
        if values.clone().fold(false, |any, value| any | !value.is_finite()) {
            return Err(fail("it holds NaN or infinity"));
        }
        // Some writers put a newline after each vector, and some don't.
        sink.offer(word.trim_ascii(), || Ok::<_, Error>(values.collect()))?;
    }
    Ok(())
}
