//! Dropout whose masks are random windows on one long random strip. Drawing a fresh number for
//! every activation would cost a tenth of a step on the CPU.

use fastrand::Rng;
use tch::{Device, Tensor};

use crate::Result;

const STRIP: i64 = 1 << 23;

/// The strip: each element is 0, or what keeps the mean at 1.
pub(super) struct Noise {
    strip: Tensor,
    seed: u64,
}

impl Noise {
    pub fn new(share: f32, seed: u64, device: Device) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let strip: Vec<f32> =
            (0..STRIP).map(|_| f32::from(rng.f32() >= share) / (1.0 - share)).collect();
        Ok(Self { strip: Tensor::f_from_slice(&strip)?.f_to_device(device)?, seed: rng.u64(..) })
    }

    /// One pass's masks. They depend on `draw` alone, so that a resumed run gets the same ones.
    pub fn dropout(&self, draw: usize) -> Dropout<'_> {
        Dropout { strip: &self.strip, rng: Rng::with_seed(self.seed.wrapping_add(draw as u64)) }
    }
}

pub(crate) struct Dropout<'a> {
    strip: &'a Tensor,
    rng: Rng,
}

impl Dropout<'_> {
    pub fn apply(&mut self, values: &Tensor) -> Result<Tensor> {
        let (start, count) = (self.rng.i64(0..STRIP / 2), values.numel() as i64);
        let strip = match (start + count) / STRIP {
            0 => self.strip.shallow_clone(),
            more => self.strip.f_repeat(more + 1)?,
        };
        Ok(values.f_mul(&strip.f_narrow(0, start, count)?.f_view_as(values)?)?)
    }
}
