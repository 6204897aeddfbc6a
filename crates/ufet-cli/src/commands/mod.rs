//! A file for each command: its flags, and what it does with them.

mod annotate;
mod augment;
mod cluster;
mod denoise;
mod doctor;
mod embed;
mod enrich;
mod eval;
mod export;
mod index;
mod neighbours;
mod post;
mod score;
mod serve;
mod train;
mod train_nli;
mod train_tagger;
mod typing;
mod view;

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Subcommand;
use ufet::model::{Backbone, Hub, Runtime};

use crate::bars::Bars;

/// What the global flags decide.
pub struct Context {
    pub threads: Option<NonZeroUsize>,
    pub bars: Bars,
}

impl Context {
    fn backbone(&self, source: &str) -> Result<Backbone> {
        Ok(Backbone::load(source, &Hub::from_env(), &self.bars)?)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Type the marked mentions of sentences, or the mentions of a file
    Type(typing::Args),
    /// Find, link and type the entities of plain documents
    Annotate(annotate::Args),
    /// Type and annotate over HTTP
    Serve(serve::Args),
    /// Train a model by the whole method: vectors, domains, training, neighbours, tuning
    Train(Box<train::Args>),
    /// Score predictions against gold labels
    Eval(eval::Args),
    /// Write a vector for each label
    Embed(embed::Args),
    /// Cluster labels into domains
    Cluster(cluster::Args),
    /// Find the labels that exclude each other
    Neighbours(neighbours::Args),
    /// Add domain labels to a training file, for any model
    Augment(augment::Args),
    /// Turn any model's scores into label sets
    Post(post::Args),
    /// Write a page to search domains and neighbours in
    View(view::Args),
    /// Gather examples for an ontology's types
    Enrich(enrich::Args),
    /// Save the vectors of an ontology's examples, and fit their distances
    Index(index::Args),
    /// Score a system's RUFES file against the gold
    Score(score::Args),
    /// Correct the labels of a training file, as DenoiseFET does
    Denoise(denoise::Args),
    /// Fine-tune the NLI model on labelled pairs of labels
    TrainNli(train_nli::Args),
    /// Train the tagger that `annotate` finds mentions with
    TrainTagger(train_tagger::Args),
    /// Write a model folder that includes its backbone, for a machine with no network
    Export(export::Args),
    /// Show libtorch, the devices and the cached models, and how to mend what is missing
    Doctor(doctor::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let threads = Runtime { threads: context.threads, ..Runtime::default() }.thread_count();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        match self {
            Self::Type(args) => args.run(context),
            Self::Annotate(args) => args.run(context),
            Self::Serve(args) => args.run(context),
            Self::Enrich(args) => args.run(context),
            Self::Index(args) => args.run(context),
            Self::Export(args) => args.run(context),
            Self::Doctor(args) => args.run(context),
            Self::View(args) => args.run(),
            Self::Train(args) => args.run(context),
            Self::Eval(args) => args.run(),
            Self::Embed(args) => args.run(context),
            Self::Cluster(args) => args.run(context),
            Self::Neighbours(args) => args.run(context),
            Self::Augment(args) => args.run(),
            Self::Post(args) => args.run(context),
            Self::Score(args) => args.run(),
            Self::Denoise(args) => args.run(context),
            Self::TrainNli(args) => args.run(context),
            Self::TrainTagger(args) => args.run(context),
        }
    }
}
