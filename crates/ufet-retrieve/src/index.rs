use std::collections::HashMap;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use ufet_core::output;
use ufet_core::saved::Saved;

use crate::{Cuts, Error, Result};

const KEY: &str = "ufet-index";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Header {
    encoder: String,
    /// Each row's type and text.
    examples: Vec<(String, String)>,
    cuts: Option<Cuts>,
}

impl Saved for Header {
    const KIND: &'static str = "index";
    const VERSION: u32 = 1;
}

/// Examples with their vectors, and the distances that were fitted to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    header: Header,
    vectors: Vec<f32>,
}

impl Index {
    /// An empty index for the vectors of the encoder that has this name.
    pub fn new(encoder: &str) -> Self {
        let header = Header { encoder: encoder.into(), examples: Vec::new(), cuts: None };
        Self { header, vectors: Vec::new() }
    }

    /// The name of the encoder. Another's vectors cannot be compared with these.
    pub fn encoder(&self) -> &str {
        &self.header.encoder
    }

    /// The length of a vector; 0 while there are none.
    pub fn width(&self) -> usize {
        self.vectors.len().checked_div(self.header.examples.len()).unwrap_or(0)
    }

    /// Adds an example of a type. Nothing is trained.
    pub fn add(&mut self, label: &str, text: &str, vector: &[f32]) -> Result<()> {
        let fits = !vector.is_empty() && [0, vector.len()].contains(&self.width());
        if !fits || vector.iter().any(|value| !value.is_finite()) {
            return Err(Error::Invalid(format!(
                "the vector of {text:?} is not finite, or not as long as the others"
            )));
        }
        self.header.examples.push((label.into(), text.into()));
        self.vectors.extend(vector);
        Ok(())
    }

    /// Each example's type, text and vector.
    pub fn examples(&self) -> impl Iterator<Item = (&str, &str, &[f32])> {
        let rows = self.header.examples.iter().zip(self.vectors.chunks(self.width().max(1)));
        rows.map(|((label, text), vector)| (&**label, &**text, vector))
    }

    /// The fitted distances, if there are any.
    pub fn cuts(&self) -> Option<&Cuts> {
        self.header.cuts.as_ref()
    }

    /// Replaces the fitted distances.
    pub fn set_cuts(&mut self, cuts: Cuts) {
        self.header.cuts = Some(cuts);
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(ufet_core::Error::io(path))?;
        Self::from_bytes(&bytes).map_err(|cause| ufet_core::Error::file(path, cause).into())
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let broken = |cause: &dyn ToString| {
            Error::Invalid(format!("not a whole index file: {}", cause.to_string()))
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|e| broken(&e))?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY));
        let header =
            Header::from_json(header.ok_or_else(|| broken(&"it has no header"))?.as_bytes())?;
        let tensors = SafeTensors::deserialize(bytes).map_err(|e| broken(&e))?;
        let matrix = tensors.tensor("vectors").map_err(|e| broken(&e))?;
        let vectors: Vec<_> =
            matrix.data().as_chunks().0.iter().map(|&v| f32::from_le_bytes(v)).collect();
        match (matrix.dtype(), matrix.shape()) {
            (Dtype::F32, &[rows, _])
                if rows == header.examples.len() && vectors.iter().all(|v| v.is_finite()) =>
            {
                Ok(Self { header, vectors })
            }
            _ => Err(broken(&"its vectors do not match its examples")),
        }
    }

    /// Replaces the file at `path` with a safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let invalid = |cause: safetensors::SafeTensorError| Error::Invalid(cause.to_string());
        let bytes: Vec<u8> = self.vectors.iter().flat_map(|value| value.to_le_bytes()).collect();
        let shape = vec![self.header.examples.len(), self.width()];
        let matrix = TensorView::new(Dtype::F32, shape, &bytes).map_err(invalid)?;
        let metadata = HashMap::from([(KEY.to_owned(), self.header.to_json()?)]);
        let file =
            safetensors::serialize([("vectors", matrix)], Some(metadata)).map_err(invalid)?;
        Ok(output::write(path.as_ref(), &file)?)
    }
}
