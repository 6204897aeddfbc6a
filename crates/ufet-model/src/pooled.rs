use ndarray::Array2;
use ufet_core::Progress;

use crate::batch::Sequence;
use crate::encoder::{Encoder, mean_pool};
use crate::layers::{rows, unit_rows};
use crate::{Backbone, Error, Result, Runtime, Weights};

/// Turns texts into vectors: the mean of their tokens' last states, at unit length.
pub struct PooledEncoder(Encoder);

impl PooledEncoder {
    /// Loads the encoder. Automatic precision is never int8, since vectors are compared closely.
    pub fn new(backbone: &Backbone, runtime: &Runtime) -> Result<Self> {
        Encoder::new(backbone, &Weights::default(), &runtime.resolve_float()?).map(Self)
    }

    /// A row for each text. A text is cut at 512 tokens.
    pub fn encode(
        &self,
        texts: &[impl AsRef<str> + Sync],
        progress: &dyn Progress,
    ) -> Result<Array2<f32>> {
        let backbone = &self.0.backbone;
        let width = backbone.config.hidden_size as usize;
        let vectors = self.0.run_all(
            texts,
            ("embedding", progress),
            |text| {
                Ok(Sequence::whole(&backbone.encode(text.as_ref())?, backbone.config.max_tokens()))
            },
            |hidden, batch| rows(&unit_rows(&mean_pool(&hidden, batch)?)?),
        )?;
        Array2::from_shape_vec((texts.len(), width), vectors.concat()).map_err(Error::invalid)
    }
}
