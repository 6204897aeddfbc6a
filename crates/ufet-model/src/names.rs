use std::ops::Range;

use tch::Kind;

use crate::encoder::Encoder;
use crate::layers::{Linear, largest};
use crate::{Backbone, Error, Result, Runtime, Weights};

/// A range of words, and its class.
type Name<'a> = (Range<usize>, &'a str);

/// A named-entity tagger from the hub, with BIO tags such as `B-PER`.
pub struct NameModel {
    classifier: Linear,
    encoder: Encoder,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for NameModel {}

impl NameModel {
    /// Loads a BERT or RoBERTa token classifier.
    pub fn new(backbone: &Backbone, runtime: &Runtime) -> Result<Self> {
        let Backbone { config, checkpoint, .. } = backbone;
        if config.is_modern() || !config.id2label.values().any(|tag| tag.starts_with("I-")) {
            let cause = "expected a BERT or RoBERTa token classifier with tags such as I-PER";
            return Err(Error::file(checkpoint.path(), cause));
        }
        let classifier =
            checkpoint.linear("classifier", config.id2label.len() as i64, config.hidden_size)?;
        let encoder = Encoder::new(backbone, &Weights::default(), runtime)?;
        Ok(Self {
            classifier: classifier.to(encoder.runtime.torch_device(), Kind::Float)?,
            encoder,
        })
    }

    /// Each sentence's names, as ranges of its words with their classes.
    pub fn names(&self, sentences: &[Vec<String>]) -> Result<Vec<Vec<Name<'_>>>> {
        let tags = &self.encoder.backbone.config.id2label;
        let spans = |rows: Vec<Vec<f32>>| {
            let mut names: Vec<Name> = Vec::new();
            for (at, logits) in rows.into_iter().enumerate() {
                let tag = tags.get(&largest(logits)).and_then(|tag| tag.split_once('-'));
                match (tag, names.last_mut()) {
                    (Some(("I", class)), Some((span, open)))
                        if span.end == at && *open == class =>
                    {
                        span.end += 1;
                    }
                    (Some((_, class)), _) => names.push((at..at + 1, class)),
                    (None, _) => {}
                }
            }
            names
        };
        self.encoder.run_words(sentences, move |hidden| self.logits(hidden), spans)
    }

    fn logits(&self, hidden: &tch::Tensor) -> Result<tch::Tensor> {
        self.classifier.forward(hidden)
    }
}
