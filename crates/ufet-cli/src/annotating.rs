//! The flags that set up an annotator.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use ufet::model::Weights;
use ufet::retrieve::{Index, VoteSettings};
use ufet::{Annotator, AnnotatorBuilder};

use crate::commands::Context;
use crate::files;
use crate::flags::Hardware;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    /// Label prototypes, and then the ontology's examples if it has any
    Both,
    /// Label prototypes alone
    Prototypes,
    /// The nearest examples alone
    Examples,
}

fn penalty(text: &str) -> Result<(String, f32), String> {
    let parsed =
        text.rsplit_once('=').and_then(|(name, factor)| Some((name.into(), factor.parse().ok()?)));
    parsed.ok_or("expected a type and a factor, such as WEA=1.2".into())
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Annotating")]
pub struct Annotating {
    /// Keep only entities of these types: a list, or a table in CSV, TSV or xlsx
    #[arg(long, value_name = "FILE")]
    pub ontology: Option<PathBuf>,
    /// A folder from `ufet train` or `ufet export` [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
    /// What types the entities
    #[arg(long, value_enum, default_value = "both")]
    method: Method,
    /// The score that the prototypes must give a top-level type
    #[arg(long, default_value_t = AnnotatorBuilder::THRESHOLD, value_name = "T", requires = "ontology")]
    threshold: f32,
    /// Take names from this model, such as dslim/bert-base-NER
    #[arg(long, value_name = "ID")]
    ner: Option<String>,
    /// Weights from `ufet train-tagger`
    #[arg(long, value_name = "FILE")]
    tagger: Option<PathBuf>,
    /// The examples' vectors and fitted distances, from `ufet index`
    #[arg(long, value_name = "FILE", requires = "ontology")]
    index: Option<PathBuf>,
    /// The nearest examples that vote
    #[arg(long, default_value_t = VoteSettings::default().neighbours, value_name = "K")]
    voters: usize,
    /// Drop a mention that is further from every example than this multiple of the fitted distance
    #[arg(long, default_value_t = VoteSettings::default().reach, value_name = "X")]
    reach: f32,
    /// Lengthen the distances of a type that wins too often
    #[arg(long, value_name = "TYPE=FACTOR", value_parser = penalty)]
    penalty: Vec<(String, f32)>,
    #[command(flatten)]
    pub hardware: Hardware,
}

impl Annotating {
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        [&self.ontology, &self.model, &self.tagger, &self.index].into_iter().flatten()
    }

    pub fn builder(&self, context: &Context) -> Result<AnnotatorBuilder> {
        let penalties = self.penalty.iter().cloned().collect();
        let mut builder = Annotator::builder(files::model(self.model.as_deref())?)
            .runtime(self.hardware.runtime(context))
            .threshold(self.threshold)
            .voting(VoteSettings { neighbours: self.voters, reach: self.reach, penalties })
            .method(match self.method {
                Method::Both => ufet::Method::Both,
                Method::Prototypes => ufet::Method::Prototypes,
                Method::Examples => ufet::Method::Examples,
            });
        if let Some(path) = &self.ontology {
            builder = builder.ontology(files::ontology(path)?);
        }
        if let Some(path) = &self.index {
            builder = builder.index(Index::load(path)?);
        }
        if let Some(path) = &self.tagger {
            builder = builder.tagger(Weights::load(path)?);
        }
        Ok(self.ner.iter().fold(builder, |builder, source| builder.name_tagger(source)))
    }
}
