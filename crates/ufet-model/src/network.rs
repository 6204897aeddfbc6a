//! The one description of the encoder. [`Ops`] are the few operations that it is made of.

use rayon::prelude::*;
use tch::Tensor;

use crate::checkpoint::Checkpoint;
use crate::config::Config;
use crate::layers::{Linear, Norm, Visitor};
use crate::{Result, Weights};

/// One pass over a batch. It holds the residual *stream* and the next layer's *input*.
pub(crate) trait Ops {
    type Linear;
    type Norm;

    /// `stream = input = norm(embeddings)`
    fn start(&mut self, embeddings: Tensor, norm: &Self::Norm) -> Result<()>;
    /// `input = attention(qkv(input))`. If `last`, only the wanted tokens go on from here.
    fn attend(&mut self, qkv: &Self::Linear, kind: usize, last: bool) -> Result<()>;
    /// `input = gelu(up(input))`, in ModernBERT of one half times the other.
    fn expand(&mut self, up: &Self::Linear) -> Result<()>;
    /// `stream += down(input); input = norm(stream)`, and if `settle` then `stream = input`.
    fn merge(&mut self, down: &Self::Linear, norm: &Self::Norm, settle: bool) -> Result<()>;
    /// The stream, in f32.
    fn finish(self) -> Result<Tensor>;
}

struct Layer<L, N> {
    qkv: L,
    out: L,
    attention_norm: N,
    up: L,
    down: L,
    output_norm: N,
}

pub(crate) struct Network<L, N> {
    embedding_norm: N,
    layers: Vec<Layer<L, N>>,
}

impl<L, N> Network<L, N> {
    /// The last hidden states of the wanted tokens.
    pub fn forward(
        &self,
        config: &Config,
        mut ops: impl Ops<Linear = L, Norm = N>,
        embeddings: Tensor,
    ) -> Result<Tensor> {
        ops.start(embeddings, &self.embedding_norm)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let last = index + 1 == self.layers.len();
            ops.attend(&layer.qkv, config.attention_of(index), last)?;
            ops.merge(&layer.out, &layer.attention_norm, !config.is_modern())?;
            ops.expand(&layer.up)?;
            ops.merge(&layer.down, &layer.output_norm, !config.is_modern() || last)?;
        }
        ops.finish()
    }
}

impl<L: Send, N: Send> Network<L, N> {
    /// Reads the layers in parallel. Each takes what was `learned` and then its final form, so
    /// that only a few are ever held in f32.
    pub fn load(
        config: &Config,
        checkpoint: &Checkpoint,
        learned: &Weights,
        linear: impl Fn(Linear) -> Result<L> + Sync,
        norm: impl Fn(Norm) -> Result<N> + Sync,
    ) -> Result<Self> {
        let layer = |index| {
            let mut layer = Layer::read(config, checkpoint, index)?;
            layer.visit(index, &mut learned.overwrite())?;
            for (name, linear) in layer.linears(index) {
                linear.adapter = learned.adapter(&name, &linear.weight)?;
            }
            Ok(Layer {
                qkv: linear(layer.qkv)?,
                out: linear(layer.out)?,
                attention_norm: norm(layer.attention_norm)?,
                up: linear(layer.up)?,
                down: linear(layer.down)?,
                output_norm: norm(layer.output_norm)?,
            })
        };
        let name = if config.is_modern() { "embeddings.norm" } else { "embeddings.LayerNorm" };
        let layers = (0..config.num_hidden_layers).into_par_iter().with_max_len(1).map(layer);
        Ok(Self {
            embedding_norm: norm(checkpoint.norm(name, config.hidden_size, config.eps())?)?,
            layers: layers.collect::<Result<_>>()?,
        })
    }
}

impl Network<Linear, Norm> {
    /// Visits every tensor of the layers.
    pub fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.layers
            .iter_mut()
            .enumerate()
            .try_for_each(|(index, layer)| layer.visit(index, visitor))
    }

    pub fn linears(&mut self) -> impl Iterator<Item = (String, &mut Linear)> {
        self.layers.iter_mut().enumerate().flat_map(|(index, layer)| layer.linears(index))
    }
}

impl Layer<Linear, Norm> {
    fn read(config: &Config, checkpoint: &Checkpoint, index: usize) -> Result<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let prefix = if config.is_modern() { "layers" } else { "encoder.layer" };
        let name = |part: &str| format!("{prefix}.{index}.{part}");
        let linear = |part: &str, outputs, inputs| checkpoint.linear(&name(part), outputs, inputs);
        let norm = |name: &str| checkpoint.norm(name, width, config.eps());
        if config.is_modern() {
            // What ModernBERT calls the next layer's first step is this layer's last.
            let next = match index + 1 {
                next if next < config.num_hidden_layers => format!("layers.{next}.attn_norm"),
                _ => "final_norm".into(),
            };
            return Ok(Self {
                qkv: linear("attn.Wqkv", 3 * width, width)?,
                out: linear("attn.Wo", width, width)?,
                attention_norm: norm(&name("mlp_norm"))?,
                up: linear("mlp.Wi", 2 * inner, width)?,
                down: linear("mlp.Wo", width, inner)?,
                output_norm: norm(&next)?,
            });
        }
        let part = |part| linear(&format!("attention.self.{part}"), width, width);
        Ok(Self {
            qkv: Linear::joined(&[part("query")?, part("key")?, part("value")?])?,
            out: linear("attention.output.dense", width, width)?,
            attention_norm: norm(&name("attention.output.LayerNorm"))?,
            up: linear("intermediate.dense", inner, width)?,
            down: linear("output.dense", width, inner)?,
            output_norm: norm(&name("output.LayerNorm"))?,
        })
    }

    fn linears(&mut self, index: usize) -> [(String, &mut Linear); 4] {
        let Self { qkv, out, up, down, .. } = self;
        [("qkv", qkv), ("out", out), ("up", up), ("down", down)]
            .map(|(name, linear)| (format!("layer.{index}.{name}"), linear))
    }

    fn visit(&mut self, index: usize, visitor: &mut Visitor) -> Result<()> {
        for (name, linear) in self.linears(index) {
            linear.visit(&name, visitor)?;
        }
        self.attention_norm.visit(&format!("layer.{index}.attention_norm"), visitor)?;
        self.output_norm.visit(&format!("layer.{index}.output_norm"), visitor)
    }
}
