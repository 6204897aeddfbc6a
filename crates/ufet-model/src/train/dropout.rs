use fastrand::Rng;
use tch::{Device, Kind, Tensor};

use crate::Result;

/// Dropout whose masks are random windows on one long random strip.
///
/// Drawing a fresh number for every activation would cost a tenth of a step on the CPU.
pub(crate) struct Dropout {
    strip: Tensor,
    share: f32,
    seed: u64,
    rng: Rng,
}

impl Dropout {
    pub fn new(share: f32, seed: u64, device: Device) -> Result<Self> {
        Ok(Self {
            strip: Tensor::f_zeros(0, (Kind::Float, device))?,
            share,
            seed,
            rng: Rng::with_seed(seed),
        })
    }

    /// Makes the masks depend on the step alone, so that a resumed run draws the same ones.
    pub fn start_step(&mut self, step: usize) {
        self.rng =
            Rng::with_seed(self.seed.wrapping_add(1).wrapping_mul(1 << 32 | 1) ^ step as u64);
    }

    pub fn apply(&mut self, values: &Tensor) -> Result<Tensor> {
        const SLACK: usize = 1 << 21;
        let count = values.numel();
        if self.strip.numel() < count + SLACK {
            let mut rng = Rng::with_seed(self.seed);
            let draw = |_| f32::from(rng.f32() >= self.share);
            let strip: Vec<f32> = (0..2 * count + SLACK).map(draw).collect();
            let strip = Tensor::f_from_slice(&strip)?.f_div_scalar(f64::from(1.0 - self.share))?;
            self.strip = strip.f_to_device(self.strip.device())?;
        }
        let window = self.strip.f_narrow(0, self.rng.i64(0..SLACK as i64), count as i64)?;
        Ok(values.f_mul(&window.f_view_as(values)?)?)
    }
}
