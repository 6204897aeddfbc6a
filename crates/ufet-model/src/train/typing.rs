//! Training the prompt model.

use tch::{Kind, Reduction, Tensor};
use ufet_core::{Domains, LabelId, LabelSet, Mention};

use super::TrainSettings;
use super::lle::Lle;
use super::session::Session;
use crate::batch::Sequence;
use crate::layers::{indices, values};
use crate::prompt::Prompt;
use crate::prototypes::Head;
use crate::{Backbone, Error, Result, Runtime, Weights};

const PROMPT_RATE: f32 = 1e-3;
const HEAD_RATE: f32 = 1e-4;
const ENTROPY_WEIGHT: f64 = 0.5;

/// A mention and how true each label is of it: 1 for gold, or a teacher's probability.
/// Labels that are not listed are false.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The mention.
    pub mention: Mention,
    /// Its labels.
    pub labels: Vec<(LabelId, f32)>,
    /// Labels whose truth is in doubt. The model is asked only to be sure of them, either way.
    pub doubtful: Vec<LabelId>,
}

impl AsRef<Mention> for Target {
    fn as_ref(&self) -> &Mention {
        &self.mention
    }
}

/// What turns a batch into a loss.
struct Objective {
    prompt: Prompt,
    head: Head,
    /// The rows of the domains that hold each label.
    domains_of: Vec<Vec<usize>>,
    /// Each row's weight in the loss.
    weights: Tensor,
    lle: Option<Lle>,
}

// SAFETY: its tensors are written only between passes, through an exclusive borrow of the trainer.
unsafe impl Sync for Objective {}

impl Objective {
    fn examples<'a>(&self, batch: &'a [Target]) -> Result<Vec<(Sequence, &'a Target)>> {
        batch.iter().map(|target| Ok((self.prompt.sequence(&target.mention)?, target))).collect()
    }

    /// The summed loss of the targets whose masks have these hidden states.
    fn loss(&self, hidden: &Tensor, batch: &[&Target]) -> Result<Tensor> {
        let logits = self.head.logits(hidden)?;
        let width = self.weights.numel();
        let mut truth = vec![0.0_f32; batch.len() * width];
        for (row, target) in truth.chunks_exact_mut(width).zip(batch) {
            for &(label, value) in &target.labels {
                let domains = self.domains_of.get(label.index()).ok_or_else(|| {
                    Error::invalid("a target's label is not of the trainer's label set")
                })?;
                for &column in domains.iter().chain(&[label.index()]) {
                    row[column] = row[column].max(value);
                }
            }
        }
        let truth =
            Tensor::f_from_slice(&truth)?.f_view_as(&logits)?.f_to_device(logits.device())?;
        let cross_entropy = |logits: &Tensor, truth: &Tensor, weights: Option<&Tensor>| {
            logits.f_binary_cross_entropy_with_logits(truth, weights, None, Reduction::Sum)
        };
        let mut sum = cross_entropy(&logits, &truth, Some(&self.weights))?;

        let rows = batch.iter().zip((0..).step_by(width));
        let doubtful =
            rows.flat_map(|(t, start)| t.doubtful.iter().map(move |l| start + l.index()));
        let doubtful = indices(doubtful, logits.device())?;
        if doubtful.numel() > 0 {
            let (logits, truth) = (logits.f_take(&doubtful)?, truth.f_take(&doubtful)?);
            let entropy = cross_entropy(&logits, &logits.f_sigmoid()?, None)?;
            let penalty = entropy.f_mul_scalar(ENTROPY_WEIGHT)?;
            sum = sum.f_sub(&cross_entropy(&logits, &truth, None)?)?.f_add(&penalty)?;
        }
        Ok(sum)
    }
}

/// Trains a [`PromptModel`](crate::PromptModel), a batch at a time, by binary cross-entropy over
/// the labels and their domains.
pub struct Trainer {
    objective: Objective,
    session: Session,
    /// The labels and domains, if their prototypes are learned.
    learned: Option<(Vec<String>, Vec<Vec<String>>)>,
}

impl Trainer {
    /// Prepares for a schedule of `steps` steps, going on from `start`, which may be empty.
    pub fn new(
        backbone: &Backbone,
        start: &Weights,
        (labels, domains): (&LabelSet, &Domains),
        settings: &TrainSettings,
        runtime: &Runtime,
        steps: usize,
    ) -> Result<Self> {
        let mut session = Session::new(backbone, start, settings, runtime, steps)?;
        let (device, prompt) = (session.device(), Prompt::new(backbone)?);
        let mut prompts = prompt.initial_vectors()?;
        start.replace("prompts", &mut prompts)?;
        session.train("prompts", &mut prompts, PROMPT_RATE)?;
        session.model.embeddings.prompts = Some(prompts);

        let mut head = session.typing_head(start, (labels, domains), HEAD_RATE)?;
        if settings.learn_prototypes {
            session.train("prototypes", &mut head.prototypes, HEAD_RATE)?;
            session.train("biases", &mut head.biases, HEAD_RATE)?;
        }

        let mut domains_of = vec![Vec::new(); labels.len()];
        let mut weights = vec![1.0; labels.len()];
        for (members, row) in domains.resolve(labels).iter().zip(labels.len()..) {
            members.iter().for_each(|member| domains_of[member.index()].push(row));
            // The data says nothing of a domain that has no member among the labels.
            weights.push(if members.is_empty() { 0.0 } else { settings.domain_weight });
        }
        let weights = Tensor::f_from_slice(&weights)?.f_to_device(device)?;
        let learned = (labels.names().to_vec(), domains.members().to_vec());
        Ok(Self {
            objective: Objective { prompt, head, domains_of, weights, lle: None },
            session,
            learned: settings.learn_prototypes.then_some(learned),
        })
    }

    /// Adds the LLE regulariser: at `strength`, each label's prototype is drawn to the weighted
    /// sum of its `neighbours`' prototypes.
    pub fn regularise(&mut self, neighbours: Vec<Vec<(LabelId, f32)>>, strength: f32) {
        self.objective.lle = Some(Lle { neighbours, strength });
    }

    /// Shifts all logits by one constant, so that the model expects as many labels for `sample`
    /// as it has. Call it before the first step: a masked LM's logits are far from probabilities.
    pub fn calibrate(&mut self, sample: &[Target]) -> Result<()> {
        let (Session { model, workers, .. }, objective) = (&self.session, &self.objective);
        let wanted: f32 = sample.iter().flat_map(|target| &target.labels).map(|l| l.1).sum();
        let examples = objective.examples(sample)?;
        let sequences: Vec<_> = examples.iter().map(|(sequence, _)| sequence).collect();
        workers.solo(move || {
            let logits = tch::no_grad(|| objective.head.logits(&model.forward(&sequences, 0)?))?;
            let logits = logits.f_narrow(1, 0, objective.domains_of.len() as i64)?;
            // Where nearly every label is true, the search would run off to infinity.
            let wanted = wanted.clamp(0.1, 0.9 * logits.numel() as f32);
            let (mut low, mut high) = (-200.0, 200.0);
            while high - low > 0.01 {
                let shift = f64::midpoint(low, high);
                let expected = logits.f_add_scalar(shift)?.f_sigmoid()?.f_sum(Kind::Float)?;
                *(if values(&expected)?[0] > wanted { &mut high } else { &mut low }) = shift;
            }
            drop(objective.head.kind_biases.f_detach()?.f_add_scalar_(low)?);
            Ok(())
        })
    }

    /// Takes one step, and returns the batch's loss for each mention.
    pub fn step(&mut self, batch: &[Target]) -> Result<f32> {
        let (objective, step) = (&self.objective, self.session.done);
        let parts = self.session.deal(objective.examples(batch)?);
        self.session.step(parts, move |hidden, part, number| {
            let targets: Vec<_> = part.iter().map(|(_, target)| *target).collect();
            let loss = objective.loss(&hidden, &targets)?.f_div_scalar(batch.len() as f64)?;
            match objective.lle.as_ref().filter(|_| number == 0) {
                Some(lle) => Ok(loss.f_add(&lle.penalty(&objective.head.prototypes, step)?)?),
                None => Ok(loss),
            }
        })
    }

    /// What has been learned so far.
    pub fn weights(&self) -> Result<Weights> {
        let mut weights = self.session.adam.weights()?;
        (weights.header.labels, weights.header.domains) = self.learned.clone().unwrap_or_default();
        Ok(weights)
    }

    /// The exact state of the weights and the optimiser, for [`Self::resume`].
    pub fn state(&self) -> Result<Weights> {
        self.session.adam.state()
    }

    /// Goes on from the `state` that a like trainer had after `steps` steps.
    pub fn resume(&mut self, state: &Weights, steps: usize) -> Result<()> {
        self.session.done = steps;
        self.session.adam.restore(state)
    }
}
