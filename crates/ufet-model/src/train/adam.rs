//! Adam over f32 master weights, whose working copies may be bf16.

use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::simd::vectorised;
use crate::{Result, Weights};

const BETA1: f32 = 0.9;
const BETA2: f32 = 0.999;
const EPSILON: f32 = 1e-8;

struct Parameter {
    name: String,
    rate: f32,
    /// What the network computes with. In f32 it shares the master's memory.
    working: Tensor,
    master: Tensor,
    mean: Tensor,
    square: Tensor,
}

/// One step's size, with both bias corrections folded in.
#[derive(Clone, Copy)]
struct Step {
    rate: f32,
    epsilon: f32,
}

#[derive(Default)]
pub(super) struct Adam(Vec<Parameter>);

impl Adam {
    /// Starts to train `tensor`, which becomes a working copy of `kind` on `device`.
    pub fn add(
        &mut self,
        name: String,
        tensor: &mut Tensor,
        rate: f32,
        to: (Kind, Device),
    ) -> Result<()> {
        let master = tensor.f_to_device_(to.1, Kind::Float, false, true)?.f_contiguous()?;
        *tensor = master.f_to_kind(to.0)?.f_detach()?.f_set_requires_grad(true)?;
        let (mean, square) = (master.f_zeros_like()?, master.f_zeros_like()?);
        self.0.push(Parameter {
            name,
            rate,
            working: tensor.shallow_clone(),
            master,
            mean,
            square,
        });
        Ok(())
    }

    pub fn gradients(&self, loss: &Tensor) -> Result<Vec<Tensor>> {
        let working: Vec<_> = self.0.iter().map(|parameter| &parameter.working).collect();
        let gradients = Tensor::f_run_backward(&[loss], &working, false, false)?;
        Ok(gradients.iter().map(Tensor::f_contiguous).collect::<Result<_, _>>()?)
    }

    /// Takes step number `count`, from 1, at `schedule` times each parameter's rate.
    pub fn step(&mut self, gradients: Vec<Tensor>, count: usize, schedule: f32) -> Result<()> {
        let correction = |beta: f32| 1.0 - beta.powf(count as f32);
        let root = correction(BETA2).sqrt();
        for (parameter, gradient) in self.0.iter_mut().zip(gradients) {
            let rate = parameter.rate * schedule * root / correction(BETA1);
            let step = Step { rate, epsilon: EPSILON * root };
            match gradient.device() {
                Device::Cpu => parameter.fused_step(&gradient, step),
                _ => parameter.torch_step(&gradient, step)?,
            }
        }
        Ok(())
    }

    pub fn weights(&self) -> Result<Weights> {
        let mut weights = Weights::default();
        for Parameter { name, master, .. } in &self.0 {
            weights.insert(name, master, master.dim() > 1)?;
        }
        Ok(weights)
    }

    /// Everything that the next step depends on, exactly.
    pub fn state(&self) -> Result<Weights> {
        let mut state = Weights::default();
        for Parameter { name, master, mean, square, .. } in &self.0 {
            for (part, tensor) in [("master", master), ("mean", mean), ("square", square)] {
                state.insert(&format!("{name}.{part}"), tensor, false)?;
            }
        }
        Ok(state)
    }

    pub fn restore(&mut self, state: &Weights) -> Result<()> {
        for Parameter { name, working, master, mean, square, .. } in &mut self.0 {
            for (part, tensor) in [("master", &mut *master), ("mean", mean), ("square", square)] {
                let mut saved = tensor.shallow_clone();
                state.replace(&format!("{name}.{part}"), &mut saved)?;
                tensor.f_copy_(&saved)?;
            }
            working.f_detach()?.f_copy_(master)?;
        }
        Ok(())
    }
}

/// A contiguous CPU tensor's elements.
///
/// # Safety
/// `T` must have the size of the tensor's elements, and nothing else may use them meanwhile.
#[allow(clippy::mut_from_ref, reason = "a tensor is a handle to shared memory")]
unsafe fn elements<T>(tensor: &Tensor) -> &mut [T] {
    // SAFETY: passed on to the caller.
    unsafe { std::slice::from_raw_parts_mut(tensor.data_ptr().cast(), tensor.numel()) }
}

impl Parameter {
    /// One pass over memory, where libtorch's operators would take seven.
    fn fused_step(&mut self, gradient: &Tensor, step: Step) {
        const PART: usize = 1 << 15;
        // SAFETY: these are distinct, contiguous tensors of the types named here (a gradient has
        // its working copy's), and no pass is running.
        unsafe {
            let parts = |tensor| elements::<f32>(tensor).par_chunks_mut(PART);
            let state =
                (parts(&self.master), parts(&self.mean), parts(&self.square)).into_par_iter();
            if self.working.kind() == Kind::Float {
                state.zip(parts(gradient)).for_each(|((w, m, v), g)| update_f32(w, m, v, g, step));
            } else {
                let parts = |tensor| elements::<u16>(tensor).par_chunks_mut(PART);
                let halves = parts(gradient).zip(parts(&self.working));
                state.zip(halves).for_each(|((w, m, v), (g, h))| update_bf16(w, m, v, g, h, step));
            }
        }
    }

    fn torch_step(&mut self, gradient: &Tensor, step: Step) -> Result<()> {
        let gradient = gradient.f_to_kind(Kind::Float)?;
        let mean = self.mean.f_lerp_(&gradient, f64::from(1.0 - BETA1))?;
        let square = self.square.f_lerp_(&gradient.f_square()?, f64::from(1.0 - BETA2))?;
        let mut scale = square.f_sqrt()?.f_add_scalar_(f64::from(step.epsilon))?;
        let master = self.master.f_addcdiv_(&mean, &scale.f_div_scalar_(-f64::from(step.rate))?)?;
        Ok(self.working.f_detach()?.f_copy_(&master)?)
    }
}

#[inline(always)]
fn update(weight: &mut f32, mean: &mut f32, square: &mut f32, gradient: f32, step: Step) {
    *mean += (1.0 - BETA1) * (gradient - *mean);
    *square += (1.0 - BETA2) * (gradient * gradient - *square);
    *weight -= step.rate * *mean / (square.sqrt() + step.epsilon);
}

vectorised! {
    fn update_f32(weights: &mut [f32], means: &mut [f32], squares: &mut [f32], gradients: &[f32], step: Step) {
        for (((weight, mean), square), gradient) in weights.iter_mut().zip(means).zip(squares).zip(gradients) {
            update(weight, mean, square, *gradient, step);
        }
    }
}

vectorised! {
    fn update_bf16(
        weights: &mut [f32],
        means: &mut [f32],
        squares: &mut [f32],
        gradients: &[u16],
        working: &mut [u16],
        step: Step,
    ) {
        let state = weights.iter_mut().zip(means).zip(squares);
        for (((weight, mean), square), (gradient, working)) in state.zip(gradients.iter().zip(working)) {
            // A bf16 is the top half of an f32.
            update(weight, mean, square, f32::from_bits(u32::from(*gradient) << 16), step);
            *working = (weight.to_bits().wrapping_add(0x8000) >> 16) as u16;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fused_step_equals_the_gpu_step() {
        for kind in [Kind::Float, Kind::BFloat16] {
            let ramp = Tensor::linspace(-1, 1, 70_001, (Kind::Float, Device::Cpu));
            let mut adam = Adam::default();
            for name in ["fused", "torch"] {
                adam.add(name.into(), &mut ramp.copy(), 0.0, (kind, Device::Cpu)).unwrap();
            }
            let step = Step { rate: 0.01, epsilon: EPSILON };
            for round in 1..4 {
                let gradient = (&ramp * f64::from(round * 7)).sin().to_kind(kind);
                adam.0[0].fused_step(&gradient, step);
                adam.0[1].torch_step(&gradient, step).unwrap();
            }
            let [fused, torch] = &adam.0[..] else { unreachable!() };
            assert!(fused.master.allclose(&torch.master, 0.0, 1e-6, false));
            assert!(fused.working.allclose(&torch.working, 0.01, 1e-6, false));
            assert!(!fused.master.allclose(&ramp, 0.0, 1e-3, false));
        }
    }
}
