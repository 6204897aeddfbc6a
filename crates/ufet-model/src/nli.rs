use tch::{Device, Kind, Tensor};
use ufet_core::Progress;

use crate::batch::Sequence;
use crate::config::Architecture;
use crate::encoder::{Encoder, mean_pool};
use crate::layers::{Linear, Norm, rows};
use crate::prototypes::finish_transform;
use crate::{Backbone, Error, Result, Runtime, Weights};

/// A sequence-classification head, as each architecture has it.
pub(crate) struct Classifier {
    dense: Linear,
    /// ModernBERT's activation is GELU and this; the others' is tanh.
    norm: Option<Norm>,
    output: Linear,
}

// SAFETY: its tensors are never written after loading, and libtorch allows concurrent reads.
unsafe impl Sync for Classifier {}

impl Classifier {
    pub fn load(backbone: &Backbone, device: Device) -> Result<Self> {
        let Backbone { config, checkpoint, .. } = backbone;
        let (dense, output) = match config.model_type {
            Architecture::Bert => ("pooler.dense", "classifier"),
            Architecture::Roberta => ("classifier.dense", "classifier.out_proj"),
            Architecture::ModernBert => ("head.dense", "classifier"),
        };
        let width = config.hidden_size;
        let classes = checkpoint.rows(&format!("{output}.weight")).ok_or_else(|| {
            Error::file(checkpoint.path(), "it has no classification head, so it is no NLI model")
        })?;
        if config.id2label.keys().any(|&class| class as i64 >= classes) {
            return Err(Error::file(
                checkpoint.path(),
                "its config names more classes than it has",
            ));
        }
        let linear =
            |name, outputs| checkpoint.linear(name, outputs, width)?.to(device, Kind::Float);
        let norm = || checkpoint.norm("head.norm", width, config.eps())?.to(device);
        Ok(Self {
            dense: linear(dense, width)?,
            norm: config.is_modern().then(norm).transpose()?,
            output: linear(output, classes)?,
        })
    }

    pub fn forward(&self, hidden: &Tensor, batch: &[&Sequence]) -> Result<Tensor> {
        let dense = self.dense.forward(&mean_pool(hidden, batch)?)?;
        self.output.forward(&match &self.norm {
            Some(norm) => finish_transform(&dense, norm)?,
            None => dense.f_tanh()?,
        })
    }
}

/// A premise and a hypothesis as the classifier reads them.
pub(crate) fn pair_sequence(
    backbone: &Backbone,
    premise: &str,
    hypothesis: &str,
) -> Result<Sequence> {
    let config = &backbone.config;
    let mut sequence =
        Sequence::whole(&backbone.encode((premise, hypothesis))?, config.max_tokens());
    if !config.is_modern() || config.classifier_pooling.as_deref() != Some("mean") {
        sequence.wanted = 0..1;
    }
    Ok(sequence)
}

/// The index of the class with this name, in any letter case.
pub(crate) fn class(backbone: &Backbone, name: &str) -> Result<usize> {
    let classes = &backbone.config.id2label;
    let found = classes.iter().find(|(_, label)| label.eq_ignore_ascii_case(name));
    found.map(|(&index, _)| index).ok_or_else(|| {
        Error::Invalid(format!(
            "the NLI model has no class {name:?}, only {:?}; \
             pass the name of its contradiction class (--contradiction NAME)",
            classes.values().collect::<Vec<_>>()
        ))
    })
}

/// A natural language inference model: does a premise contradict a hypothesis?
pub struct NliModel {
    classifier: Classifier,
    contradiction: usize,
    encoder: Encoder,
}

impl NliModel {
    /// Loads a model that has a class named `contradiction`.
    pub fn new(backbone: &Backbone, runtime: &Runtime) -> Result<Self> {
        Self::with_class(backbone, &Weights::default(), "contradiction", runtime)
    }

    /// Loads a model, fine-tuned by `weights`, whose contradiction class has the given name.
    pub fn with_class(
        backbone: &Backbone,
        weights: &Weights,
        contradiction: &str,
        runtime: &Runtime,
    ) -> Result<Self> {
        let classifier = Classifier::load(backbone, runtime.resolve()?.torch_device())?;
        let contradiction = class(backbone, contradiction)?;
        Ok(Self { classifier, contradiction, encoder: Encoder::new(backbone, weights, runtime)? })
    }

    /// Each pair's logits, in the order of the model's classes.
    pub fn logits(
        &self,
        pairs: &[(String, String)],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<f32>>> {
        self.encoder.run_all(
            pairs,
            ("scoring label pairs", progress),
            |(premise, hypothesis)| pair_sequence(&self.encoder.backbone, premise, hypothesis),
            move |hidden, batch| rows(&self.classifier.forward(&hidden, batch)?),
        )
    }
}

impl ufet_cn::Nli for NliModel {
    fn contradiction(
        &self,
        pairs: &[(&str, &str)],
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, ufet_cn::NliError> {
        let sentences = pairs.iter().map(|(a, b)| (ufet_cn::sentence(a), ufet_cn::sentence(b)));
        let share = |logits: Vec<f32>| {
            logits
                .iter()
                .map(|logit| (logit - logits[self.contradiction]).exp())
                .sum::<f32>()
                .recip()
        };
        Ok(self.logits(&sentences.collect::<Vec<_>>(), progress)?.into_iter().map(share).collect())
    }
}
