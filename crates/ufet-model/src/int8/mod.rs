//! The network's operations with int8 products, and everything between two products fused.
//!
//! Weights have a scale for each output and activations one for each token, so a token's result
//! does not depend on its batch.

mod attention;
mod kernels;
mod onednn;
mod product;
mod quantise;

use std::cell::RefCell;

use aligned_vec::AVec;
use tch::Tensor;

pub(crate) use self::product::Int8Linear;
use self::product::{Quantised, Sums};
use crate::Result;
use crate::batch::Batch;
use crate::config::{Attention, Config};
use crate::layers::{Norm, values};
use crate::network::Ops;

/// Whether the kernels can run a network of these sizes.
pub(crate) fn supports(config: &Config) -> bool {
    let fits = |size: i64, unit: usize| (size as usize).is_multiple_of(unit);
    fits(config.head_size(), kernels::LANES)
        && fits(config.hidden_size, quantise::SPREAD)
        && fits(config.intermediate_size, quantise::SPREAD)
}

/// Starts on a cache line, so that no vector load straddles two.
struct Buffer<T>(AVec<T>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(AVec::new(0))
    }
}

/// The first `length` elements, with whatever an earlier use left in them.
fn grow<T: Copy + Default>(buffer: &mut Buffer<T>, length: usize) -> &mut [T] {
    if buffer.0.len() < length {
        buffer.0.resize(length, T::default());
    }
    &mut buffer.0[..length]
}

/// A vector's values, or `length` zeros if there is none.
fn aligned(vector: Option<&Tensor>, length: usize) -> Result<AVec<f32>> {
    Ok(AVec::from_slice(0, &vector.map_or_else(|| Ok(vec![0.0; length]), values)?))
}

pub(crate) struct PlainNorm {
    weight: AVec<f32>,
    bias: AVec<f32>,
    eps: f32,
}

impl PlainNorm {
    pub fn new(norm: Norm) -> Result<Self> {
        let weight = aligned(Some(&norm.weight), 0)?;
        let bias = aligned(norm.bias.as_ref(), weight.len())?;
        Ok(Self { weight, bias, eps: norm.eps as f32 })
    }
}

/// Buffers that each thread keeps from batch to batch.
#[derive(Default)]
pub(crate) struct Scratch {
    stream: Buffer<f32>,
    input: Quantised,
    sums: Sums,
    row: Buffer<f32>,
    attention: attention::Scratch,
}

thread_local! {
    pub(crate) static SCRATCH: RefCell<Scratch> = RefCell::default();
}

pub(crate) struct Int8Ops<'a> {
    pub config: &'a Config,
    pub attentions: &'a [Attention],
    pub batch: &'a Batch,
    pub scratch: &'a mut Scratch,
}

impl Ops for Int8Ops<'_> {
    type Linear = Int8Linear;
    type Norm = PlainNorm;

    fn start(&mut self, embeddings: Tensor, norm: &PlainNorm) -> Result<()> {
        let Scratch { stream, input, row, .. } = self.scratch;
        let stream = grow(stream, embeddings.numel());
        embeddings.f_copy_data(stream, embeddings.numel())?;
        input.reshape(self.batch.tokens.len(), norm.weight.len());
        kernels::add_and_normalise(
            None,
            stream,
            norm,
            true,
            grow(row, norm.weight.len()),
            input.rows_mut(),
        );
        Ok(())
    }

    fn attend(&mut self, qkv: &Int8Linear, kind: usize, last: bool) -> Result<()> {
        let Scratch { stream, input, sums, attention, .. } = self.scratch;
        let product = qkv.apply(input, sums)?;
        let (width, head) = (self.config.hidden_size as usize, self.config.head_size() as usize);
        let mut rows = product.rows();
        if last {
            for (to, from) in self.batch.wanted().enumerate() {
                stream.0.copy_within(from * width..(from + 1) * width, to * width);
            }
            rows = self.batch.wanted().count();
        }
        input.reshape(rows, width);
        let mut output = input.rows_mut();
        for (tokens, wanted) in &self.batch.spans {
            let queries = if last { wanted } else { tokens };
            let job =
                attention::Job { product, kind: &self.attentions[kind], head, tokens, queries };
            attention::attend(&job, attention, &mut output);
        }
        Ok(())
    }

    fn expand(&mut self, up: &Int8Linear) -> Result<()> {
        let Scratch { input, sums, row, .. } = self.scratch;
        let product = up.apply(input, sums)?;
        let inner = self.config.intermediate_size as usize;
        input.reshape(product.rows(), inner);
        kernels::activate(product, grow(row, inner), input.rows_mut());
        Ok(())
    }

    fn merge(&mut self, down: &Int8Linear, norm: &PlainNorm, settle: bool) -> Result<()> {
        let Scratch { stream, input, sums, row, .. } = self.scratch;
        let product = down.apply(input, sums)?;
        let (rows, width) = (product.rows(), product.width());
        let (stream, row) = (grow(stream, rows * width), grow(row, width));
        input.reshape(rows, width);
        kernels::add_and_normalise(Some(product), stream, norm, settle, row, input.rows_mut());
        Ok(())
    }

    fn finish(self) -> Result<Tensor> {
        let width = self.config.hidden_size;
        let stream = grow(&mut self.scratch.stream, self.batch.wanted().count() * width as usize);
        Ok(Tensor::f_from_slice(stream)?.f_view([-1, width])?)
    }
}
