//! A mapped safetensors file, whose tensors are found under any of their usual names.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use memmap2::{MmapMut, MmapOptions};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tch::{Kind, Tensor};

use crate::layers::{Linear, Norm};
use crate::{Error, Result};

pub(crate) struct Checkpoint {
    path: PathBuf,
    map: MmapMut,
    entries: HashMap<String, (Dtype, Vec<usize>, std::ops::Range<usize>)>,
}

/// A tensor's name without the architecture's prefix or LayerNorm's old spellings.
fn plain(name: &str) -> String {
    let prefixes = ["bert.", "roberta.", "model."];
    let name = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    name.replace(".gamma", ".weight").replace(".beta", ".bias")
}

/// The libtorch type and shape of stored floats.
pub(crate) fn layout(view: &TensorView) -> Option<(Kind, Vec<i64>)> {
    let kind = match view.dtype() {
        Dtype::F64 => Kind::Double,
        Dtype::F32 => Kind::Float,
        Dtype::F16 => Kind::Half,
        Dtype::BF16 => Kind::BFloat16,
        _ => return None,
    };
    Some((kind, view.shape().iter().map(|&size| size as i64).collect()))
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let io = ufet_core::Error::io(path);
        let file = File::open(path).map_err(&io)?;
        // SAFETY: the mapping is private, and checkpoints are replaced by rename, never in place.
        let map = unsafe { MmapOptions::new().map_copy(&file) }.map_err(&io)?;
        let (header, metadata) = SafeTensors::read_metadata(&map)
            .map_err(|e| Error::file(path, format!("not a whole safetensors file: {e}")))?;
        let start = size_of::<u64>() + header;
        let entries = metadata.tensors().into_iter().map(|(name, info)| {
            let bytes = start + info.data_offsets.0..start + info.data_offsets.1;
            (plain(&name), (info.dtype, info.shape.clone(), bytes))
        });
        Ok(Self { path: path.into(), entries: entries.collect(), map })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The first dimension of a tensor, if there is one of that name.
    pub fn rows(&self, name: &str) -> Option<i64> {
        self.entries.get(name)?.1.first().map(|&rows| rows as i64)
    }

    /// A tensor as f32. It may point into the mapping, so its holder must keep `self` alive.
    pub fn tensor(&self, name: &str, expected: &[i64]) -> Result<Tensor> {
        let fail = |cause: String| Error::file(&self.path, format!("the tensor {name} {cause}"));
        let (dtype, shape, bytes) =
            self.entries.get(name).ok_or_else(|| fail("is missing".into()))?;
        let bytes = &self.map[bytes.clone()];
        let view = TensorView::new(*dtype, shape.clone(), bytes).ok();
        let (kind, shape) = (view.as_ref().and_then(layout))
            .ok_or_else(|| fail(format!("holds {dtype:?}; expected floats")))?;
        if shape != expected {
            return Err(fail(format!("has shape {shape:?}; the config asks for {expected:?}")));
        }
        let stored = if bytes.as_ptr().addr().is_multiple_of(kind.elt_size_in_bytes()) {
            let strides: Vec<i64> =
                (1..=shape.len()).map(|i| shape[i..].iter().product()).collect();
            // SAFETY: the bytes are aligned and of this shape's length, and the caller keeps them.
            unsafe {
                Tensor::f_from_blob(bytes.as_ptr(), &shape, &strides, kind, tch::Device::Cpu)
            }?
        } else {
            Tensor::f_from_data_size(bytes, &shape, kind)?
        };
        Ok(stored.f_to_kind(Kind::Float)?)
    }

    pub fn optional(&self, name: &str, expected: &[i64]) -> Result<Option<Tensor>> {
        self.entries.contains_key(name).then(|| self.tensor(name, expected)).transpose()
    }

    pub fn linear(&self, name: &str, outputs: i64, inputs: i64) -> Result<Linear> {
        let weight = self.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        Ok(Linear::new(weight, self.optional(&format!("{name}.bias"), &[outputs])?))
    }

    pub fn norm(&self, name: &str, width: i64, eps: f64) -> Result<Norm> {
        let weight = self.tensor(&format!("{name}.weight"), &[width])?;
        Ok(Norm { weight, bias: self.optional(&format!("{name}.bias"), &[width])?, eps })
    }
}
