//! Text vector files: a word and its numbers on each line, perhaps under a header of two counts.

use std::io::{Cursor, Read};
use std::path::Path;

use ufet_core::input::{Bytes, Lines};
use ufet_core::{Error, Result};

use crate::MAX_DIMENSIONS;
use crate::source::Sink;

/// Only these part fields: a no-break space belongs to its word.
fn is_gap(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t')
}

fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.trim_ascii().split(|&byte| is_gap(byte)).filter(|field| !field.is_empty())
}

/// The rows and dimensions that a header line gives.
pub(crate) fn header(line: &[u8]) -> Option<(u64, usize)> {
    let mut fields = fields(line).map(|field| str::from_utf8(field).ok()?.parse::<u64>().ok());
    match (fields.next()??, fields.next()??, fields.next()) {
        (rows, dimensions, None) => Some((rows, dimensions as usize)),
        _ => None,
    }
}

/// How many fields at the line's end are numbers, leaving one for the word.
pub(crate) fn trailing_numbers(line: &[u8]) -> usize {
    let mut fields = fields(line);
    fields.next();
    fields.rev().take_while(|field| fast_float2::parse::<f32, _>(field).is_ok()).count()
}

pub(crate) fn check_dimensions(path: &Path, dimensions: usize) -> Result<usize> {
    match dimensions {
        0 => Err(Error::line(path, 1, "expected a word and then its numbers, parted by spaces")),
        1..=MAX_DIMENSIONS => Ok(dimensions),
        _ => Err(Error::file(path, format!("{dimensions} dimensions are over {MAX_DIMENSIONS}"))),
    }
}

/// The word and vector of a line: its last `dimensions` fields are the vector.
fn parse(lines: &Lines, dimensions: usize) -> Result<(Vec<u8>, Vec<f32>)> {
    let fields: Vec<_> = fields(lines.bytes()).collect();
    let Some(words @ 1..) = fields.len().checked_sub(dimensions) else {
        let found = fields.len() - 1;
        return Err(lines.error(format!("expected a word and {dimensions} numbers, found {found}")));
    };
    let number = |field: &&[u8]| {
        fast_float2::parse(field).ok().filter(|value: &f32| value.is_finite()).ok_or_else(|| {
            lines.error(format!("expected a number, found {:?}", String::from_utf8_lossy(field)))
        })
    };
    Ok((fields[..words].join(&b' '), fields[words..].iter().map(number).collect::<Result<_>>()?))
}

/// Whether `numbers` is `count` fields of the characters of plain decimals, each after a gap.
/// Most lines are not wanted, and this checks them at the speed of memory.
fn looks_sound(numbers: &[u8], count: usize) -> bool {
    let (mut fields, mut foreign) = (0, false);
    let next = numbers.get(1..).unwrap_or_default();
    // A block's count fits a byte, so that a vector register holds many.
    for (block, next) in numbers.chunks(224).zip(next.chunks(224)) {
        let (mut starts, mut odd) = (0_u8, 0_u8);
        for (&before, &byte) in block.iter().zip(next) {
            let numeric = (byte.wrapping_sub(b'-') <= b'9' - b'-') | (byte == b'e');
            starts += u8::from((before <= b' ') & numeric);
            odd |= u8::from(!numeric & (byte > b' '));
        }
        (fields, foreign) = (fields + usize::from(starts), foreign | (odd != 0));
    }
    fields == count && !foreign
}

/// The commonest count of numbers on the first lines; one line alone may hold a word like `route 66`.
fn guess_dimensions(path: &Path, head: &[u8]) -> Result<usize> {
    let (mut lines, mut counts) = (Lines::new(path, Box::new(Cursor::new(head.to_vec()))), vec![]);
    while counts.len() < 9 && lines.advance_to_content()? {
        counts.push(trailing_numbers(lines.bytes()));
    }
    let votes = |count: &usize| counts.iter().filter(|other| *other == count).count();
    Ok(counts.iter().copied().rev().max_by_key(votes).unwrap_or(0))
}

pub(crate) fn read(path: &Path, mut bytes: Bytes, sink: &mut impl Sink) -> Result<()> {
    let mut head = Vec::new();
    bytes.by_ref().take(1 << 21).read_to_end(&mut head).map_err(Error::io(path))?;
    let guessed = guess_dimensions(path, &head)?;
    let mut lines = Lines::new(path, Box::new(Cursor::new(head).chain(bytes)));
    if !lines.advance_to_content()? {
        return Err(Error::file(path, "the file is empty"));
    }
    let promised = header(lines.bytes());
    if promised.is_none() {
        lines.hold();
    }
    let dimensions =
        check_dimensions(path, promised.map_or(guessed, |(_, dimensions)| dimensions))?;
    if promised.is_some() && guessed > dimensions {
        let cause = format!("the header says {dimensions} dimensions, but rows have {guessed}");
        return Err(lines.error(cause));
    }
    sink.set_dimensions(dimensions);

    let mut rows = 0;
    while lines.advance_to_content()? {
        let line = lines.bytes();
        let (word, numbers) = line.split_at(line.iter().position(|&b| is_gap(b)).unwrap_or(0));
        if looks_sound(numbers, dimensions) {
            sink.offer(word, || parse(&lines, dimensions).map(|(_, vector)| vector))?;
        } else {
            let (word, vector) = parse(&lines, dimensions)?;
            sink.offer(&word, || Ok::<_, Error>(vector))?;
        }
        rows += 1;
    }
    match promised {
        Some((promised, _)) if rows < promised => Err(lines.error(format!(
            "the file is truncated: its header says {promised} rows, and it has {rows}"
        ))),
        _ => Ok(()),
    }
}
