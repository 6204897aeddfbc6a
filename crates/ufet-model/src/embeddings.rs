use tch::{Device, Tensor};

use crate::batch::Batch;
use crate::layers::indices;
use crate::{Backbone, Result};

/// The frozen input tables, and the prompt vectors that extend the vocabulary.
pub(crate) struct Embeddings {
    words: Tensor,
    positions: Option<Tensor>,
    segments: Option<Tensor>,
    pub prompts: Option<Tensor>,
}

/// The backbone's word table, on the CPU.
pub(crate) fn words(backbone: &Backbone) -> Result<Tensor> {
    let config = &backbone.config;
    let table = if config.is_modern() { "tok_embeddings" } else { "word_embeddings" };
    let shape = [config.vocab_size, config.hidden_size];
    backbone.checkpoint.tensor(&format!("embeddings.{table}.weight"), &shape)
}

impl Embeddings {
    pub fn load(backbone: &Backbone, device: Device) -> Result<Self> {
        let Backbone { config, checkpoint, .. } = backbone;
        let table = |name: &str, skip: i64, rows: i64| -> Result<_> {
            let table = checkpoint.tensor(name, &[rows, config.hidden_size])?;
            Ok(Some(table.f_narrow(0, skip, rows - skip)?.f_to_device(device)?))
        };
        let (mut positions, mut segments) = (None, None);
        if !config.is_modern() {
            let name = "embeddings.position_embeddings.weight";
            positions = table(name, config.first_position(), config.max_position_embeddings)?;
            let name = "embeddings.token_type_embeddings.weight";
            segments = table(name, 0, checkpoint.rows(name).unwrap_or(1))?;
        }
        Ok(Self {
            words: words(backbone)?.f_to_device(device)?,
            positions,
            segments,
            prompts: None,
        })
    }

    /// A row of f32 for each token.
    pub fn forward(&self, batch: &Batch) -> Result<Tensor> {
        let (device, vocabulary) = (self.words.device(), self.words.size()[0] as usize);
        let rows = |table: &Tensor, ids: &mut dyn Iterator<Item = usize>| -> Result<Tensor> {
            Ok(table.f_index_select(0, &indices(ids, device)?)?)
        };
        let ids = batch.tokens.iter().map(|token| token.id as usize);
        let mut sum = rows(&self.words, &mut ids.clone().map(|id| id % vocabulary))?;
        if let Some(prompts) = &self.prompts {
            let slots = ids.enumerate().filter(|&(_, id)| id >= vocabulary);
            let vectors = rows(prompts, &mut slots.clone().map(|(_, id)| id - vocabulary))?;
            sum = sum.f_index_copy_(0, &indices(slots.map(|(at, _)| at), device)?, &vectors)?;
        }
        if let Some(table) = &self.segments {
            let paired = table.size()[0] > 1;
            let mut segments = batch.tokens.iter().map(|t| usize::from(t.second && paired));
            sum = sum.f_add_(&rows(table, &mut segments)?)?;
        }
        if let Some(table) = &self.positions {
            sum = sum.f_add_(&rows(table, &mut batch.tokens.iter().map(|t| t.position))?)?;
        }
        Ok(sum)
    }
}
