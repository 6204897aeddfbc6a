//! Adam over f32 master weights, whose working copies may be bf16.

use rayon::prelude::*;
use rayon::slice::{Chunks, ChunksMut};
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
    /// Of the two gradients' sum.
    scale: f32,
}

#[derive(Default)]
pub(super) struct Adam(Vec<Parameter>);

// SAFETY: a shared borrow only reads its tensors.
unsafe impl Sync for Adam {}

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

    /// Takes step number `count`, from 1, at `schedule` times each parameter's rate, down the sum
    /// of one or two passes' gradients.
    pub fn step(&mut self, passes: Vec<Vec<Tensor>>, count: usize, schedule: f32) -> Result<()> {
        let correction = |beta: f32| 1.0 - beta.powf(count as f32);
        let root = correction(BETA2).sqrt();
        for (at, parameter) in self.0.iter_mut().enumerate() {
            let rate = parameter.rate * schedule * root / correction(BETA1);
            // A lone gradient is taken twice, at half weight.
            let step = Step { rate, epsilon: EPSILON * root, scale: passes.len() as f32 / 2.0 };
            let gradients = [&passes[0][at], &passes[passes.len() - 1][at]];
            match parameter.master.device() {
                Device::Cpu => parameter.fused_step(gradients, step),
                _ => parameter.torch_step(gradients, step)?,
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

/// The elements that a thread updates at a time.
const PART: usize = 1 << 15;

/// A contiguous CPU tensor's elements.
///
/// # Safety
/// `T` must have the size of the tensor's elements, and nothing may write them meanwhile.
unsafe fn parts<T: Sync>(tensor: &Tensor) -> Chunks<'_, T> {
    // SAFETY: passed on to the caller.
    unsafe { std::slice::from_raw_parts(tensor.data_ptr().cast::<T>(), tensor.numel()) }
        .par_chunks(PART)
}

/// # Safety
/// As [`parts`], and nothing else may read them either.
unsafe fn parts_mut<T: Send>(tensor: &mut Tensor) -> ChunksMut<'_, T> {
    // SAFETY: passed on to the caller.
    unsafe { std::slice::from_raw_parts_mut(tensor.data_ptr().cast::<T>(), tensor.numel()) }
        .par_chunks_mut(PART)
}

impl Parameter {
    /// One pass over memory, where libtorch's operators would take seven.
    fn fused_step(&mut self, [a, b]: [&Tensor; 2], step: Step) {
        let Self { working, master, mean, square, .. } = self;
        // SAFETY: the tensors are contiguous and of the types named here (a gradient has its
        // working copy's), those written are distinct, and no pass is running.
        unsafe {
            let state = (parts_mut(master), parts_mut(mean), parts_mut(square)).into_par_iter();
            if working.kind() == Kind::Float {
                state.zip((parts(a), parts(b))).for_each(|(state, g)| update_f32(state, g, step));
            } else {
                let halves = state.zip((parts(a), parts(b))).zip(parts_mut(working));
                halves.for_each(|((state, g), working)| update_bf16(state, g, working, step));
            }
        }
    }

    fn torch_step(&mut self, [a, b]: [&Tensor; 2], step: Step) -> Result<()> {
        let gradient = a.f_to_kind(Kind::Float)?.f_add(b)?.f_mul_scalar_(f64::from(step.scale))?;
        let mean = self.mean.f_lerp_(&gradient, f64::from(1.0 - BETA1))?;
        let square = self.square.f_lerp_(&gradient.f_square()?, f64::from(1.0 - BETA2))?;
        let mut scale = square.f_sqrt()?.f_add_scalar_(f64::from(step.epsilon))?;
        let master = self.master.f_addcdiv_(&mean, &scale.f_div_scalar_(-f64::from(step.rate))?)?;
        Ok(self.working.f_detach()?.f_copy_(&master)?)
    }
}

/// The master weights, their means and their squares.
type State<'a> = (&'a mut [f32], &'a mut [f32], &'a mut [f32]);

#[inline(always)]
fn update(((weight, mean), square): ((&mut f32, &mut f32), &mut f32), sum: f32, step: Step) -> f32 {
    let gradient = sum * step.scale;
    *mean += (1.0 - BETA1) * (gradient - *mean);
    *square += (1.0 - BETA2) * (gradient * gradient - *square);
    *weight -= step.rate * *mean / (square.sqrt() + step.epsilon);
    *weight
}

vectorised! {
    fn update_f32(state: State, gradients: (&[f32], &[f32]), step: Step) {
        let state = state.0.iter_mut().zip(state.1).zip(state.2);
        for (state, (a, b)) in state.zip(gradients.0.iter().zip(gradients.1)) {
            update(state, a + b, step);
        }
    }
}

vectorised! {
    fn update_bf16(state: State, gradients: (&[u16], &[u16]), working: &mut [u16], step: Step) {
        // A bf16 is the top half of an f32.
        let widen = |half: &u16| f32::from_bits(u32::from(*half) << 16);
        let state = state.0.iter_mut().zip(state.1).zip(state.2);
        for ((state, (a, b)), working) in state.zip(gradients.0.iter().zip(gradients.1)).zip(working) {
            let bits = update(state, widen(a) + widen(b), step).to_bits();
            // Ties go to even, as in libtorch, which makes this copy when a run resumes.
            *working = (bits.wrapping_add(0x7fff + (bits >> 16 & 1)) >> 16) as u16;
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
            let step = Step { rate: 0.01, epsilon: EPSILON, scale: 1.0 };
            for round in 1..4 {
                let gradient = (&ramp * f64::from(round * 7)).sin().to_kind(kind);
                let other = ramp.cos().to_kind(kind);
                adam.0[0].fused_step([&gradient, &other], step);
                adam.0[1].torch_step([&gradient, &other], step).unwrap();
            }
            let [fused, torch] = &adam.0[..] else { unreachable!() };
            assert!(fused.master.allclose(&torch.master, 0.0, 1e-6, false));
            assert!(fused.working.allclose(&torch.working, 0.01, 1e-6, false));
            assert!(!fused.master.allclose(&ramp, 0.0, 1e-3, false));
        }
    }
}
