//! What training changed in a backbone, as one safetensors file.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tch::{Device, Kind, Tensor};
use ufet_core::output;

use crate::checkpoint::layout;
use crate::layers::Role;
use crate::{Error, Result};

const VERSION: u32 = 1;
const HEADER_KEY: &str = "ufet";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    version: u32,
    /// The labels and then the domains that have learned prototypes, in the order of their rows.
    pub labels: Vec<String>,
    pub domains: Vec<Vec<String>>,
    /// A tagger's sets of tags, in the order of its outputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Vec<String>>,
}

/// The tensors that training changed or added. The default is none: the backbone as it comes.
#[derive(Clone, Default)]
pub struct Weights {
    pub(crate) header: Header,
    tensors: BTreeMap<String, (Kind, Vec<i64>, Vec<u8>)>,
}

impl Weights {
    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(ufet_core::Error::io(path))?;
        Self::from_bytes(&bytes).map_err(|cause| Error::file(path, cause))
    }

    /// Reads the contents of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let broken = |cause: &dyn std::fmt::Display| {
            Error::Invalid(format!("not a whole ufet weights file: {cause}"))
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|e| broken(&e))?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY));
        let header: Header =
            serde_json::from_str(header.ok_or_else(|| broken(&"it has no header"))?)
                .map_err(|e| broken(&e))?;
        if header.version > VERSION {
            return Err(Error::Invalid(format!(
                "these weights have format version {}, and this ufet reads version {VERSION}; \
                 upgrade ufet",
                header.version
            )));
        }
        let mut tensors = BTreeMap::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(|e| broken(&e))?.iter() {
            let (kind, shape) = layout(&view).ok_or_else(|| broken(&"a tensor holds no floats"))?;
            tensors.insert(name.into(), (kind, shape, view.data().into()));
        }
        Ok(Self { header, tensors })
    }

    /// Replaces the file at `path`, atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut views = Vec::new();
        for (name, (kind, shape, bytes)) in &self.tensors {
            let dtype = if *kind == Kind::Half { Dtype::F16 } else { Dtype::F32 };
            let shape = shape.iter().map(|&size| size as usize).collect();
            views.push((name, TensorView::new(dtype, shape, bytes).map_err(Error::invalid)?));
        }
        let header = Header { version: VERSION, ..self.header.clone() };
        let header = serde_json::to_string(&header).map_err(Error::invalid)?;
        let metadata = HashMap::from([(HEADER_KEY.to_owned(), header)]);
        let bytes = safetensors::serialize(views, Some(metadata)).map_err(Error::invalid)?;
        Ok(output::write(path, &bytes)?)
    }

    pub(crate) fn sha256(&self) -> String {
        let hasher =
            self.tensors.values().fold(Sha256::new(), |hasher, t| hasher.chain_update(&t.2));
        format!("{:x}", hasher.finalize())
    }

    /// Stores a tensor: as f16 if `compact`, which halves the file at no measurable cost.
    pub(crate) fn insert(&mut self, name: &str, tensor: &Tensor, compact: bool) -> Result<()> {
        let kind = if compact { Kind::Half } else { Kind::Float };
        let tensor = tensor.f_detach()?.f_to_device_(Device::Cpu, kind, false, false)?;
        let mut bytes = vec![0; tensor.numel() * kind.elt_size_in_bytes()];
        tensor.f_copy_data_u8(&mut bytes, tensor.numel())?;
        self.tensors.insert(name.into(), (kind, tensor.size(), bytes));
        Ok(())
    }

    /// A fresh f32 copy of a tensor, if it was learned.
    pub(crate) fn optional(&self, name: &str) -> Result<Option<Tensor>> {
        let Some((kind, shape, bytes)) = self.tensors.get(name) else { return Ok(None) };
        Ok(Some(Tensor::f_from_data_size(bytes, shape, *kind)?.f_to_kind(Kind::Float)?))
    }

    /// Replaces `tensor` with the learned one of that name, if there is one.
    pub(crate) fn replace(&self, name: &str, tensor: &mut Tensor) -> Result<()> {
        if let Some(learned) = self.optional(name)? {
            fits(name, &learned, &tensor.size())?;
            *tensor = learned;
        }
        Ok(())
    }

    /// [`Self::replace`] as a visitor.
    pub(crate) fn overwrite(&self) -> impl FnMut(String, Role, &mut Tensor) -> Result<()> {
        |name, _, tensor| self.replace(&name, tensor)
    }

    /// The adapter of the linear layer that has this name and weight.
    pub(crate) fn adapter(&self, name: &str, weight: &Tensor) -> Result<Option<(Tensor, Tensor)>> {
        let part = |part| self.optional(&format!("{name}.adapter_{part}"));
        let Some((down, up)) = part("down")?.zip(part("up")?) else { return Ok(None) };
        let ((outputs, inputs), (rank, _)) = (weight.size2()?, down.size2()?);
        fits(name, &down, &[rank, inputs])?;
        fits(name, &up, &[outputs, rank])?;
        Ok(Some((down, up)))
    }
}

pub(crate) fn fits(name: &str, tensor: &Tensor, expected: &[i64]) -> Result<()> {
    match tensor.size() {
        found if found == expected => Ok(()),
        found => Err(Error::Invalid(format!(
            "the weights do not match the backbone: {name} has shape {found:?}, expected {expected:?}"
        ))),
    }
}
