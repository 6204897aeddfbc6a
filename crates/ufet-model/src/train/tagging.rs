//! Training the tagger.

use fastrand::Rng;
use tch::{Device, Kind, Reduction, Tensor};
use ufet_core::{Domains, LabelId, LabelSet};

use super::TrainSettings;
use super::session::{Session, cross_entropy, random_matrix};
use crate::batch::Sequence;
use crate::layers::{Linear, indices};
use crate::prototypes::Head;
use crate::tagger::{OUTPUT, POINTER};
use crate::{Backbone, Error, Result, Runtime, Weights};

const OUTPUT_RATE: f32 = 1e-3;
const TRANSFORM_RATE: f32 = 3e-4;
/// A word's types are thousands of small losses, which would drown its tags.
const TYPE_WEIGHT: f64 = 0.3;

/// A word, and what a [`TagModel`](crate::TagModel) should say of it.
#[derive(Clone, Debug, PartialEq)]
pub struct TagTarget {
    /// Its spelling, with a space in front if it follows one.
    pub word: String,
    /// Its tag in each set, by position.
    pub tags: Vec<usize>,
    /// The word that it depends on.
    pub head: Option<usize>,
    /// How true each label is of what it refers to. If there are none, its types are not trained.
    pub types: Vec<(LabelId, f32)>,
}

struct Objective {
    tags: Vec<Vec<String>>,
    output: Linear,
    head: Head,
}

// SAFETY: its tensors are written only between passes, through an exclusive borrow of the trainer.
unsafe impl Sync for Objective {}

impl Objective {
    /// The summed loss of some sentences, given a hidden state for each of their words.
    fn loss(&self, hidden: &Tensor, sentences: &[&[TagTarget]]) -> Result<Tensor> {
        let (words, device) = (sentences.iter().copied().flatten(), hidden.device());
        let widths = [POINTER; 2].into_iter().chain(self.tags.iter().map(Vec::len));
        let widths: Vec<i64> = widths.map(|width| width as i64).collect();
        let outputs = self.output.forward(hidden)?.f_split_with_sizes(widths, 1)?;

        let (mut owners, mut heads) = (Vec::new(), Vec::new());
        for sentence in sentences {
            let start = owners.len();
            heads.extend((0..).zip(*sentence).map(|(at, word)| start + word.head.unwrap_or(at)));
            owners.resize(heads.len(), start);
        }
        let owners = indices(owners, device)?;
        let strangers = owners.f_unsqueeze(1)?.f_ne_tensor(&owners)?;
        let fits = outputs[0].f_mm(&outputs[1].f_tr()?)?.f_div_scalar((POINTER as f64).sqrt())?;
        let mut mean = cross_entropy(&fits.f_masked_fill(&strangers, -1e4)?, heads.into_iter())?;
        for (set, logits) in outputs[2..].iter().enumerate() {
            mean = mean.f_add(&cross_entropy(logits, words.clone().map(|word| word.tags[set]))?)?;
        }

        let typed = words.clone().enumerate().filter(|(_, word)| !word.types.is_empty());
        let rows = indices(typed.clone().map(|(at, _)| at), device)?;
        let logits = self.head.logits(&hidden.f_index_select(0, &rows)?)?;
        let mut truth = vec![0.0_f32; logits.numel()];
        for (row, (_, word)) in truth.chunks_exact_mut(logits.size2()?.1 as usize).zip(typed) {
            word.types.iter().for_each(|&(label, value)| row[label.index()] = value);
        }
        let truth = Tensor::f_from_slice(&truth)?.f_view_as(&logits)?.f_to_device(device)?;
        let types = logits.f_binary_cross_entropy_with_logits::<Tensor>(
            &truth,
            None,
            None,
            Reduction::Sum,
        )?;
        Ok(mean.f_mul_scalar(words.count() as f64)?.f_add(&types.f_mul_scalar(TYPE_WEIGHT)?)?)
    }
}

/// Trains a [`TagModel`](crate::TagModel), a batch of sentences at a time.
pub struct TagTrainer {
    objective: Objective,
    labels: usize,
    session: Session,
}

impl TagTrainer {
    /// Prepares for a schedule of `steps` steps, going on from the weights of a prompt model.
    pub fn new(
        backbone: &Backbone,
        start: &Weights,
        (tags, labels): (Vec<Vec<String>>, &LabelSet),
        settings: &TrainSettings,
        runtime: &Runtime,
        steps: usize,
    ) -> Result<Self> {
        let mut session = Session::new(backbone, start, settings, runtime, steps)?;
        let head = session.typing_head(start, (labels, &Domains::default()), TRANSFORM_RATE)?;
        let outputs = (2 * POINTER + tags.concat().len()) as i64;
        let mut rng = Rng::with_seed(settings.seed);
        let mut output = Linear::new(
            random_matrix(outputs, backbone.config.hidden_size, &mut rng)?,
            Some(Tensor::f_zeros(outputs, (Kind::Float, Device::Cpu))?),
        );
        output.visit(OUTPUT, &mut |name, _, tensor| session.train(&name, tensor, OUTPUT_RATE))?;
        Ok(Self { objective: Objective { tags, output, head }, labels: labels.len(), session })
    }

    /// Takes one step, and returns the batch's loss for each word.
    pub fn step(&mut self, batch: &[Vec<TagTarget>]) -> Result<f32> {
        let (objective, backbone) = (&self.objective, &self.session.model.backbone);
        let fits = |word: &TagTarget| {
            word.tags.len() == objective.tags.len()
                && word.types.iter().all(|(label, _)| label.index() < self.labels)
        };
        if !batch.iter().flatten().all(fits) {
            return Err(Error::invalid("a word's tags or labels are not those of the trainer"));
        }
        let mut examples = Vec::new();
        for targets in batch {
            let words: Vec<_> = targets.iter().map(|target| target.word.clone()).collect();
            let (sequence, firsts) = Sequence::of_words(backbone, &words)?;
            examples.push((sequence, (firsts, &targets[..])));
        }
        let words = batch.iter().flatten().count() as f64;
        self.session.step(self.session.deal(examples), move |hidden, part, _| {
            let (mut start, mut rows) = (0, Vec::new());
            for (sequence, (firsts, _)) in part {
                rows.extend(firsts.iter().map(|first| start + first));
                start += sequence.ids.len();
            }
            let hidden = hidden.f_index_select(0, &indices(rows, hidden.device())?)?;
            let sentences: Vec<_> = part.iter().map(|(_, (_, targets))| *targets).collect();
            Ok(objective.loss(&hidden, &sentences)?.f_div_scalar(words)?)
        })
    }

    /// What has been learned so far.
    pub fn weights(&self) -> Result<Weights> {
        let mut weights = self.session.adam.weights()?;
        weights.header.tags = self.objective.tags.clone();
        Ok(weights)
    }
}
