//! A checkpoint's `config.json`, under the hub's own names.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Architecture {
    Bert,
    #[serde(alias = "xlm-roberta")]
    Roberta,
    ModernBert,
}

#[derive(Clone, Debug, Deserialize)]
struct Rope {
    rope_theta: f64,
}

#[derive(Clone, Debug, Deserialize)]
struct RopeParameters {
    full_attention: Rope,
    sliding_attention: Rope,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Config {
    pub model_type: Architecture,
    pub vocab_size: i64,
    pub hidden_size: i64,
    pub intermediate_size: i64,
    pub num_hidden_layers: usize,
    pub num_attention_heads: i64,
    pub max_position_embeddings: i64,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
    pub classifier_pooling: Option<String>,
    hidden_act: Option<String>,
    hidden_activation: Option<String>,
    position_embedding_type: Option<String>,
    pad_token_id: Option<u16>,
    layer_norm_eps: Option<f64>,
    norm_eps: Option<f64>,
    global_attn_every_n_layers: Option<usize>,
    layer_types: Option<Vec<String>>,
    local_attention: Option<usize>,
    global_rope_theta: Option<f64>,
    local_rope_theta: Option<f64>,
    rope_parameters: Option<RopeParameters>,
}

/// What a token sees in one kind of layer.
pub(crate) struct Attention {
    /// The furthest neighbour on each side.
    pub window: usize,
    pub rotation: Option<Rotation>,
}

/// Rotary position tables, a head's width for each position:
/// `x[i]` becomes `x[i] * cos[i] + x[(i + width / 2) % width] * sin[i]`.
pub(crate) struct Rotation {
    pub cos: Vec<f32>,
    pub sin: Vec<f32>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = ufet_core::input::open(path)?;
        let config: Self =
            serde_json::from_reader(std::io::BufReader::new(bytes)).map_err(|e| {
                Error::file(path, format!("not the config of a BERT, RoBERTa or ModernBERT: {e}"))
            })?;
        config.fault().map_or(Ok(config), |cause| Err(Error::file(path, cause)))
    }

    fn fault(&self) -> Option<String> {
        let activation = self.hidden_activation.as_ref().or(self.hidden_act.as_ref());
        let positions = self.position_embedding_type.as_ref();
        let sizes = [self.hidden_size, self.intermediate_size, self.num_attention_heads];
        if let Some(name) = activation.filter(|name| *name != "gelu") {
            Some(format!("the activation {name:?} is not supported; expected \"gelu\""))
        } else if let Some(name) = positions.filter(|name| name.starts_with("relative")) {
            Some(format!("{name:?} position embeddings are not supported"))
        } else if sizes.iter().any(|size| !(1..1 << 20).contains(size))
            || self.hidden_size % (2 * self.num_attention_heads) != 0
            || !(1..1000).contains(&self.num_hidden_layers)
            || self.max_position_embeddings < self.first_position() + 32
        {
            Some("its sizes describe no network".into())
        } else {
            None
        }
    }

    /// ModernBERT normalises each block's input, not the residual stream, and gates its MLP.
    pub fn is_modern(&self) -> bool {
        self.model_type == Architecture::ModernBert
    }

    pub fn head_size(&self) -> i64 {
        self.hidden_size / self.num_attention_heads
    }

    pub fn eps(&self) -> f64 {
        self.norm_eps.or(self.layer_norm_eps).unwrap_or(1e-12)
    }

    /// RoBERTa's positions start after its padding id.
    pub fn first_position(&self) -> i64 {
        match self.model_type {
            Architecture::Roberta => i64::from(self.pad_token_id.unwrap_or(1)) + 1,
            _ => 0,
        }
    }

    /// The longest sequence that is run.
    pub fn max_tokens(&self) -> usize {
        (self.max_position_embeddings - self.first_position()).min(512) as usize
    }

    /// The kinds of layer: global, and for ModernBERT also local.
    pub fn attentions(&self) -> Vec<Attention> {
        let everything = self.max_tokens();
        if !self.is_modern() {
            return vec![Attention { window: everything, rotation: None }];
        }
        let (global, local) = match &self.rope_parameters {
            Some(rope) => (rope.full_attention.rope_theta, rope.sliding_attention.rope_theta),
            None => {
                let global = self.global_rope_theta.unwrap_or(160_000.0);
                (global, self.local_rope_theta.unwrap_or(global))
            }
        };
        let kinds = [(everything, global), (self.local_attention.unwrap_or(128) / 2, local)];
        kinds
            .map(|(window, theta)| Attention { window, rotation: Some(self.rotation(theta)) })
            .into()
    }

    /// The index of a layer's kind in [`Self::attentions`].
    pub fn attention_of(&self, layer: usize) -> usize {
        let local = match self.layer_types.as_ref().and_then(|types| types.get(layer)) {
            Some(kind) => kind == "sliding_attention",
            None => !layer.is_multiple_of(self.global_attn_every_n_layers.unwrap_or(3)),
        };
        usize::from(self.is_modern() && local)
    }

    fn rotation(&self, theta: f64) -> Rotation {
        let half = self.head_size() / 2;
        let speeds: Vec<f64> = (0..half).map(|i| theta.powf(-i as f64 / half as f64)).collect();
        let mut rotation = Rotation { cos: Vec::new(), sin: Vec::new() };
        for position in 0..self.max_tokens() {
            for sign in [-1.0, 1.0] {
                let angles = speeds.iter().map(|speed| (position as f64 * speed) as f32);
                rotation.cos.extend(angles.clone().map(f32::cos));
                rotation.sin.extend(angles.map(|angle| sign * angle.sin()));
            }
        }
        rotation
    }
}
