use ndarray::Array2;
use tch::Kind;
use ufet_core::{Mention, Progress};

use crate::encoder::Encoder;
use crate::layers::{Linear, rows};
use crate::prompt::Prompt;
use crate::{Backbone, Error, Result, Runtime, Weights};

/// The saved name of the projection that contrastive training adds.
pub(crate) const PROJECTION: &str = "projection";

/// Turns a mention's context into a vector: the last state of a mask in the mention's place.
pub struct MaskEncoder {
    prompt: Prompt,
    projection: Option<Linear>,
    encoder: Encoder,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for MaskEncoder {}

impl MaskEncoder {
    /// Loads `backbone` as it comes, or with a [`ContrastiveTrainer`](crate::ContrastiveTrainer)'s
    /// weights.
    pub fn new(backbone: &Backbone, weights: &Weights, runtime: &Runtime) -> Result<Self> {
        let encoder = Encoder::new(backbone, weights, runtime)?;
        let place =
            |weight| Linear::new(weight, None).to(encoder.runtime.torch_device(), Kind::Float);
        let projection = weights.optional(PROJECTION)?.map(place).transpose()?;
        Ok(Self { prompt: Prompt::new(backbone)?, projection, encoder })
    }

    /// A row for each mention.
    pub fn encode(
        &self,
        mentions: &[impl AsRef<Mention> + Sync],
        progress: &dyn Progress,
    ) -> Result<Array2<f32>> {
        let vectors = self.encoder.run_all(
            mentions,
            ("embedding", progress),
            |mention| self.prompt.masked(mention.as_ref()),
            move |hidden, _| match &self.projection {
                Some(projection) => rows(&projection.forward(&hidden)?),
                None => rows(&hidden),
            },
        )?;
        let shape = (vectors.len(), vectors.first().map_or(0, Vec::len));
        Array2::from_shape_vec(shape, vectors.concat()).map_err(Error::invalid)
    }
}
