//! The network's operations in libtorch: f32 or bf16, on any device, with gradients.

use tch::{Device, Kind, Tensor};

use crate::batch::Batch;
use crate::config::{Attention, Config};
use crate::layers::{Linear, Norm, indices};
use crate::network::Ops;
use crate::train::Dropout;
use crate::{Result, Runtime};

/// One kind of attention, laid out for one batch.
struct Sight {
    /// Added to the scores: 0 where a token may look, and minus infinity elsewhere.
    mask: Tensor,
    rotation: Option<(Tensor, Tensor)>,
}

pub(crate) struct FloatOps<'a> {
    config: &'a Config,
    grid: [i64; 2],
    sights: Vec<Sight>,
    wanted: Tensor,
    dropout: Option<Dropout<'a>>,
    /// Kept in f32: bf16 would round away what each layer adds.
    stream: Tensor,
    input: Tensor,
}

impl<'a> FloatOps<'a> {
    pub fn new(
        config: &'a Config,
        attentions: &[Attention],
        runtime: &Runtime,
        batch: &Batch,
        dropout: Option<Dropout<'a>>,
    ) -> Result<Self> {
        let (device, kind) = (runtime.torch_device(), runtime.kind());
        let (rows, width) = ((batch.tokens.len() / batch.width) as i64, batch.width as i64);
        let owners = indices(batch.tokens.iter().map(|token| token.owner), device)?;
        let positions = indices(batch.tokens.iter().map(|token| token.position), device)?;
        let differences = |values: &Tensor| -> Result<Tensor> {
            let across = values.f_view([rows, 1, 1, width])?;
            Ok(across.f_sub(&across.f_transpose(2, 3)?)?.f_abs()?)
        };
        let (strangers, distances) = (differences(&owners)?.f_gt(0)?, differences(&positions)?);
        let at_positions = |table: &[f32]| -> Result<Tensor> {
            let table = Tensor::f_from_slice(table)?.f_view([-1, config.head_size()])?;
            let table = table.f_to_device(device)?.f_index_select(0, &positions)?;
            Ok(table.f_to_kind(kind)?.f_view([rows, 1, width, -1])?)
        };
        let sight = |attention: &Attention| -> Result<Sight> {
            let hidden = strangers.f_logical_or(&distances.f_gt(attention.window as i64)?)?;
            let rotation = match &attention.rotation {
                Some(tables) => Some((at_positions(&tables.cos)?, at_positions(&tables.sin)?)),
                None => None,
            };
            let mask = hidden.f_to_kind(kind)?.f_masked_fill(&hidden, f64::NEG_INFINITY)?;
            Ok(Sight { mask, rotation })
        };
        Ok(Self {
            config,
            grid: [rows, width],
            sights: attentions.iter().map(sight).collect::<Result<_>>()?,
            wanted: indices(batch.wanted(), device)?,
            dropout,
            stream: Tensor::new(),
            input: Tensor::new(),
        })
    }

    fn drop_some(&mut self, values: Tensor) -> Result<Tensor> {
        match &mut self.dropout {
            Some(dropout) => dropout.apply(&values),
            None => Ok(values),
        }
    }
}

impl Ops for FloatOps<'_> {
    type Linear = Linear;
    type Norm = Norm;

    fn start(&mut self, embeddings: Tensor, norm: &Norm) -> Result<()> {
        self.stream = self.drop_some(norm.forward(&embeddings)?)?;
        self.input = self.stream.shallow_clone();
        Ok(())
    }

    fn attend(&mut self, qkv: &Linear, kind: usize, last: bool) -> Result<()> {
        let ([rows, width], size) = (self.grid, self.config.head_size());
        let heads = qkv.forward(&self.input)?.f_view([rows, width, 3, -1, size])?.f_unbind(2)?;
        let Sight { mask, rotation } = &self.sights[kind];
        let by_head = |index: usize| heads[index].f_transpose(1, 2);
        let rotated = |x: Tensor| match rotation {
            Some((cos, sin)) => x.f_mul(cos)?.f_addcmul(&x.f_roll(size / 2, -1)?, sin),
            None => Ok(x),
        };
        let (query, key, value) = (rotated(by_head(0)?)?, rotated(by_head(1)?)?, by_head(2)?);
        let mixed = if query.device() == Device::Cpu {
            // On short rows these products are several times faster than the fused operator.
            let query = query.f_mul_scalar((size as f64).powf(-0.5))?;
            let scores = query.f_matmul(&key.f_contiguous()?.f_transpose(2, 3)?)?.f_add_(mask)?;
            scores.f_softmax(-1, None)?.f_matmul(&value)?
        } else {
            let mask = Some(mask);
            Tensor::f_scaled_dot_product_attention(
                &query, &key, &value, mask, 0., false, None, false,
            )?
        };
        self.input = mixed.f_transpose(1, 2)?.f_reshape([rows * width, -1])?;
        if last {
            self.input = self.input.f_index_select(0, &self.wanted)?;
            self.stream = self.stream.f_index_select(0, &self.wanted)?;
        }
        Ok(())
    }

    fn expand(&mut self, up: &Linear) -> Result<()> {
        let wide = up.forward(&self.input)?;
        self.input = if self.config.is_modern() {
            let halves = wide.f_chunk(2, 1)?;
            halves[0].f_contiguous()?.f_gelu("none")?.f_mul(&halves[1])?
        } else {
            wide.f_gelu("none")?
        };
        Ok(())
    }

    fn merge(&mut self, down: &Linear, norm: &Norm, settle: bool) -> Result<()> {
        let change = self.drop_some(down.forward(&self.input)?.f_to_kind(Kind::Float)?)?;
        self.stream = { change }.f_add_(&self.stream)?;
        self.input = norm.forward(&self.stream)?;
        if settle {
            self.stream = self.input.shallow_clone();
        }
        Ok(())
    }

    fn finish(self) -> Result<Tensor> {
        Ok(self.stream)
    }
}
