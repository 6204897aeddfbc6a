//! ConCN's fine-tuning: InfoNCE over masked mentions.

use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use tch::Tensor;
use ufet_core::Mention;

use super::TrainSettings;
use super::session::{Session, cross_entropy, random_matrix};
use crate::layers::unit_rows;
use crate::masked::PROJECTION;
use crate::prompt::Prompt;
use crate::{Backbone, Result, Runtime, Weights};

const WIDTH: i64 = 256;
const TEMPERATURE: f64 = 0.05;
const PROJECTION_RATE: f32 = 1e-3;

/// Trains a [`MaskEncoder`](crate::MaskEncoder) to give like vectors to the two mentions of a pair.
pub struct ContrastiveTrainer {
    prompt: Prompt,
    projection: Tensor,
    session: Session,
}

impl ContrastiveTrainer {
    /// Prepares for a schedule of `steps` steps.
    pub fn new(
        backbone: &Backbone,
        settings: &TrainSettings,
        runtime: &Runtime,
        steps: usize,
    ) -> Result<Self> {
        let mut session = Session::new(backbone, &Weights::default(), settings, runtime, steps)?;
        let mut projection =
            random_matrix(WIDTH, backbone.config.hidden_size, &mut Rng::with_seed(settings.seed))?;
        session.train(PROJECTION, &mut projection, PROJECTION_RATE)?;
        Ok(Self { prompt: Prompt::new(backbone)?, projection, session })
    }

    /// Takes one step, in which each mention must pick its partner out of the other side.
    pub fn step(&mut self, pairs: &[[&Mention; 2]]) -> Result<f32> {
        let masked =
            pairs.as_flattened().iter().map(|mention| Ok((self.prompt.masked(mention)?, ())));
        // One part, since every mention is compared with all the others.
        let (parts, projection) =
            (vec![masked.collect::<Result<_>>()?], Mutex::new(&mut self.projection));
        self.session.step(parts, |hidden, _, _| {
            let projection = projection.lock().unwrap_or_else(PoisonError::into_inner);
            let vectors = unit_rows(&hidden.f_mm(&projection.f_tr()?)?)?;
            let sides = vectors.f_view([-1, 2, WIDTH])?.f_unbind(1)?;
            let logits = sides[0].f_mm(&sides[1].f_tr()?)?.f_div_scalar(TEMPERATURE)?;
            let both = Tensor::f_cat(&[logits.f_tr()?, logits], 0)?;
            cross_entropy(&both, (0..pairs.len()).chain(0..pairs.len()))
        })
    }

    /// What has been learned so far.
    pub fn weights(&self) -> Result<Weights> {
        self.session.adam.weights()
    }
}
