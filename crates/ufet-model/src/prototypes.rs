//! The typing head: the masked-LM transform, and a prototype for each label and domain.

use std::collections::HashMap;

use rayon::prelude::*;
use tch::{Device, Kind, Tensor};
use ufet_core::{Domains, LabelSet, phrase};

use crate::config::Architecture;
use crate::layers::{Linear, Norm, Visitor, indices};
use crate::weights::fits;
use crate::{Backbone, Error, Result, Weights, embeddings};

/// Labels share a bias by kind: 1, 2 or more pieces, in one word or several. Domains come last.
const DOMAIN_KIND: usize = 6;

pub(crate) struct Head {
    pub dense: Linear,
    pub norm: Norm,
    /// A row for each label and then each domain.
    pub prototypes: Tensor,
    pub biases: Tensor,
    pub kind_biases: Tensor,
    /// Each row's index in `kind_biases`.
    pub kinds: Tensor,
}

/// The mean of each group of `table`'s rows.
fn means(table: &Tensor, groups: &[Vec<usize>]) -> Result<Tensor> {
    let starts = groups.iter().scan(0, |end, g| Some(std::mem::replace(end, *end + g.len())));
    let starts = indices(starts, Device::Cpu)?;
    let rows = indices(groups.iter().flatten().copied(), Device::Cpu)?;
    Ok(Tensor::f_embedding_bag(table, &rows, &starts, false, 1, false, None::<Tensor>, false)?.0)
}

impl Head {
    /// Computes the prototypes from the names, and takes over whatever `learned` holds.
    pub fn load(
        backbone: &Backbone,
        learned: &Weights,
        labels: &LabelSet,
        domains: &Domains,
    ) -> Result<Self> {
        let Backbone { config, checkpoint, .. } = backbone;
        let (width, vocabulary) = (config.hidden_size, config.vocab_size);
        let [dense, norm, decoder, bias] = match config.model_type {
            Architecture::Bert => ["transform.dense", "transform.LayerNorm", "decoder", "bias"]
                .map(|part| format!("cls.predictions.{part}")),
            Architecture::Roberta => {
                ["dense", "layer_norm", "decoder", "bias"].map(|part| format!("lm_head.{part}"))
            }
            Architecture::ModernBert => {
                ["head.dense", "head.norm", "decoder", "decoder.bias"].map(String::from)
            }
        };
        if checkpoint.rows(&format!("{dense}.weight")).is_none() {
            let cause = "it has no masked-LM head, which typing needs; use a pretrained backbone";
            return Err(Error::file(checkpoint.path(), cause));
        }
        let table = match checkpoint.optional(&format!("{decoder}.weight"), &[vocabulary, width])? {
            Some(untied) => untied,
            None => embeddings::words(backbone)?,
        };
        let bias = match checkpoint.optional(&format!("{decoder}.bias"), &[vocabulary])? {
            Some(bias) => bias,
            None => checkpoint.tensor(&bias, &[vocabulary])?,
        };

        // Members outside the label set still shape their domain's prototype.
        let mut phrases = labels.phrases().to_vec();
        let mut strangers = HashMap::new();
        let mut row_of = |name: &String| match labels.id(name) {
            Some(id) => id.index(),
            None => *strangers.entry(name.clone()).or_insert_with(|| {
                phrases.push(phrase(name));
                phrases.len() - 1
            }),
        };
        let members = domains.members().iter().map(|names| names.iter().map(&mut row_of).collect());
        let members: Vec<Vec<usize>> = members.collect();
        let tokenise = |phrase: &String| -> Result<Vec<usize>> {
            Ok(backbone.pieces(&format!(" {phrase}"))?.into_iter().map(|id| id as usize).collect())
        };
        let pieces: Vec<_> = phrases.par_iter().map(tokenise).collect::<Result<_>>()?;
        let rows = |table: &Tensor| -> Result<Tensor> {
            let named = means(table, &pieces)?;
            let own = named.f_narrow(0, 0, labels.len() as i64)?;
            Ok(if members.is_empty() {
                own
            } else {
                Tensor::f_cat(&[own, means(&named, &members)?], 0)?
            })
        };
        let kind = |(phrase, pieces): (&String, &Vec<usize>)| {
            pieces.len().clamp(1, 3) - 1 + 3 * usize::from(phrase.contains(' '))
        };
        let kinds = labels.phrases().iter().zip(&pieces).map(kind);

        let mut head = Self {
            dense: checkpoint.linear(&dense, width, width)?,
            norm: checkpoint.norm(&norm, width, config.eps())?,
            prototypes: rows(&table)?,
            biases: rows(&bias.f_unsqueeze(1)?)?.f_view([-1])?,
            kind_biases: Tensor::f_zeros(DOMAIN_KIND as i64 + 1, (Kind::Float, Device::Cpu))?,
            kinds: indices(kinds.chain(members.iter().map(|_| DOMAIN_KIND)), Device::Cpu)?,
        };
        head.visit_transform(&mut learned.overwrite())?;
        learned.replace("kind_biases", &mut head.kind_biases)?;
        head.take_learned_rows(learned, labels, domains)?;
        Ok(head)
    }

    fn take_learned_rows(
        &mut self,
        learned: &Weights,
        labels: &LabelSet,
        domains: &Domains,
    ) -> Result<()> {
        let header = &learned.header;
        let places: HashMap<_, _> = domains.members().iter().zip(labels.len()..).collect();
        let label_places = header.labels.iter().map(|name| labels.id(name).map(|id| id.index()));
        let places = label_places.chain(header.domains.iter().map(|d| places.get(d).copied()));
        let (from, to): (Vec<_>, Vec<_>) =
            places.enumerate().filter_map(|(from, to)| Some((from, to?))).unzip();
        let (from, to) = (indices(from, Device::Cpu)?, indices(to, Device::Cpu)?);
        for (name, rows) in [("prototypes", &mut self.prototypes), ("biases", &mut self.biases)] {
            if let Some(saved) = learned.optional(name)? {
                let mut shape = rows.size();
                shape[0] = (header.labels.len() + header.domains.len()) as i64;
                fits(name, &saved, &shape)?;
                *rows = rows.f_index_copy_(0, &to, &saved.f_index_select(0, &from)?)?;
            }
        }
        Ok(())
    }

    pub fn visit_transform(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.dense.visit("transform", visitor)?;
        self.norm.visit("transform_norm", visitor)
    }

    /// Each hidden state's logits, with gradients.
    pub fn logits(&self, hidden: &Tensor) -> Result<Tensor> {
        let state = finish_transform(&self.dense.forward(hidden)?, &self.norm)?;
        Ok(state.f_linear(&self.prototypes, Some(self.full_biases()?))?)
    }

    /// Each row's whole bias.
    pub fn full_biases(&self) -> Result<Tensor> {
        Ok(self.biases.f_add(&self.kind_biases.f_index_select(0, &self.kinds)?)?)
    }
}

/// The rest of the masked-LM transform, after its dense layer.
pub(crate) fn finish_transform(dense: &Tensor, norm: &Norm) -> Result<Tensor> {
    norm.forward(&dense.f_gelu("none")?)
}
