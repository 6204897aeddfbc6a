//! Matrices that have a row for each label, in order, as ConCN vectors are passed around.

use std::path::Path;

use half::{bf16, f16};
use ndarray::Array2;
use safetensors::{Dtype, SafeTensors};
use ufet_core::input::{self, Bytes};
use ufet_core::{Error, Result, npy};

use crate::MAX_DIMENSIONS;
use crate::text::check_dimensions;

fn check_shape(path: &Path, (rows, dimensions): (usize, usize), labels: usize) -> Result<()> {
    if rows != labels {
        let cause = format!("the matrix has {rows} rows, and there are {labels} labels");
        return Err(Error::file(path, cause));
    }
    check_dimensions(path, dimensions).map(drop)
}

pub(crate) fn read_npy(path: &Path, bytes: Bytes, labels: usize) -> Result<Array2<f32>> {
    let rows = npy::Rows::new(path, bytes)?;
    let (shape, mut values) = (rows.shape(), Vec::new());
    check_shape(path, shape, labels)?;
    for row in rows {
        values.extend(row?);
    }
    Array2::from_shape_vec(shape, values).map_err(|cause| Error::file(path, cause))
}

pub(crate) fn read_safetensors(path: &Path, bytes: Bytes, labels: usize) -> Result<Array2<f32>> {
    fn decode<const N: usize>(data: &[u8], value: impl Fn([u8; N]) -> f32) -> Vec<f32> {
        data.as_chunks().0.iter().copied().map(value).collect()
    }
    let largest = (labels * MAX_DIMENSIONS * size_of::<f64>()) as u64;
    let file = input::read_all(path, bytes, largest.max(1 << 30))?;
    let tensors = SafeTensors::deserialize(&file)
        .map_err(|cause| Error::file(path, format!("not a whole safetensors file: {cause}")))?;
    let matrices: Vec<_> = tensors.iter().filter(|(_, view)| view.shape().len() == 2).collect();
    let [(_, view)] = &matrices[..] else {
        return Err(Error::file(path, format!("expected one matrix, found {}", matrices.len())));
    };
    let shape = (view.shape()[0], view.shape()[1]);
    check_shape(path, shape, labels)?;
    let values = match view.dtype() {
        Dtype::F64 => decode(view.data(), |bytes| f64::from_le_bytes(bytes) as f32),
        Dtype::F32 => decode(view.data(), f32::from_le_bytes),
        Dtype::F16 => decode(view.data(), |bytes| f16::from_le_bytes(bytes).into()),
        Dtype::BF16 => decode(view.data(), |bytes| bf16::from_le_bytes(bytes).into()),
        other => return Err(Error::file(path, format!("expected floats, found {other:?}"))),
    };
    Array2::from_shape_vec(shape, values).map_err(|cause| Error::file(path, cause))
}
