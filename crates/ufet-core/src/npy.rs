//! NumPy matrices: f32 or f64, in C or Fortran order, read a row at a time.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use ndarray::ArrayView2;
use ndarray_npy::WriteNpyExt;
use ndarray_npy::npy::header::{Header, Layout};

use crate::input::{self, Bytes};
use crate::output::Output;
use crate::{Error, Result};

/// The bytes that every `.npy` file starts with.
pub const MAGIC: &[u8] = b"\x93NUMPY";

const MAX_HEADER: u64 = 4096;

/// Whether the header is short and shallow. Its parser allocates the length that it claims, and
/// takes time exponential in the nesting of its brackets.
fn is_plain(head: &[u8]) -> bool {
    let (length, text) = match head.get(MAGIC.len()..) {
        Some([1, _, a, b, text @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), text),
        Some([_, _, a, b, c, d, text @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), text),
        _ => return true,
    };
    let brackets = text.iter().take(length as usize).filter(|byte| b"{[(".contains(byte));
    u64::from(length) <= MAX_HEADER && brackets.count() <= 4
}

/// The rows of a matrix file. Memory follows the data that is there, not the header's claim.
pub struct Rows {
    path: PathBuf,
    reader: BufReader<Bytes>,
    shape: (usize, usize),
    width: usize,
    /// The whole of a Fortran-order matrix, which cannot be streamed by rows.
    columns: Option<Vec<f32>>,
    next: usize,
}

impl Rows {
    /// Reads the header from `bytes`, naming `path` in errors.
    pub fn new(path: &Path, bytes: Bytes) -> Result<Self> {
        let (head, bytes) = input::peek(bytes, MAX_HEADER + 12).map_err(Error::io(path))?;
        if !is_plain(&head) {
            return Err(Error::file(path, "its .npy header is not that of a plain matrix"));
        }
        let mut reader = BufReader::new(bytes);
        let header = Header::from_reader(&mut reader)
            .map_err(|cause| Error::file(path, format!("not a whole .npy file: {cause}")))?;
        let &[rows, columns @ 1..=usize::MAX] = header.shape.as_slice() else {
            let found = &header.shape;
            return Err(Error::file(path, format!("expected a matrix, found shape {found:?}")));
        };
        let width = match header.type_descriptor.as_string().map(String::as_str) {
            Some("<f4") => 4,
            Some("<f8") => 8,
            _ => {
                let found = &header.type_descriptor;
                return Err(Error::file(
                    path,
                    format!("expected float32 or float64, found {found}"),
                ));
            }
        };
        let shape = (rows, columns);
        let mut this = Self { path: path.into(), reader, shape, width, columns: None, next: 0 };
        if header.layout == Layout::Fortran {
            this.columns = Some(this.read(rows.saturating_mul(columns))?);
        }
        Ok(this)
    }

    /// The rows and columns that the header gives.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn read(&mut self, count: usize) -> Result<Vec<f32>> {
        let size = count.saturating_mul(self.width);
        let mut bytes = Vec::with_capacity(size.min(1 << 20));
        let reader = self.reader.by_ref();
        reader.take(size as u64).read_to_end(&mut bytes).map_err(Error::io(&self.path))?;
        if bytes.len() < size {
            let (rows, columns) = self.shape;
            let cause = format!("the file is truncated: its header says {rows} x {columns}");
            return Err(Error::file(&self.path, cause));
        }
        Ok(match self.width {
            4 => bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect(),
            _ => bytes.as_chunks().0.iter().map(|&v| f64::from_le_bytes(v) as f32).collect(),
        })
    }
}

impl Iterator for Rows {
    type Item = Result<Vec<f32>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (rows, columns) = self.shape;
        let index = Some(self.next).filter(|&index| index < rows)?;
        let row = match &self.columns {
            Some(all) => Ok(all[index..].iter().step_by(rows).copied().collect()),
            None => self.read(columns),
        };
        self.next = if row.is_ok() { index + 1 } else { rows };
        Some(row)
    }
}

/// Replaces the file at `path` with an f32 matrix.
pub fn write(path: &Path, matrix: ArrayView2<f32>) -> Result<()> {
    let mut output = Output::create(path)?;
    matrix.write_npy(&mut output).map_err(|cause| Error::file(path, cause))?;
    output.commit()
}
