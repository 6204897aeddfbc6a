use std::path::PathBuf;

use anyhow::Result;
use ufet::cn::{Candidates, NeighbourGraph, ScoreTable};
use ufet::core::saved::Saved;
use ufet::core::{Domains, Examples};
use ufet::model::NliModel;

use super::Context;
use crate::files;
use crate::flags::{Hardware, Nli};
use crate::terminal::say;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("candidates").required(true)))]
pub struct Args {
    /// Score every pair that shares one of these domains
    #[arg(long, value_name = "FILE", group = "candidates")]
    domains: Option<PathBuf>,
    /// Score these pairs: two tab-separated labels a line
    #[arg(long, value_name = "FILE", group = "candidates")]
    pairs: Option<PathBuf>,
    /// Score each of these labels with its five nearest by --vectors
    #[arg(long, value_name = "FILE", group = "candidates", requires = "vectors")]
    labels: Option<PathBuf>,
    /// The vectors of --labels
    #[arg(long, value_name = "FILE", requires = "labels")]
    vectors: Option<PathBuf>,
    /// Leave out the pairs that a mention of this training file has together
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Take the scores from this file (label, label, score), and run no model
    #[arg(long, value_name = "FILE")]
    nli_scores: Option<PathBuf>,
    /// The least contradiction, in both directions, that makes an edge
    #[arg(long, default_value_t = 0.5, value_name = "SCORE")]
    level: f32,
    /// The graph file to write
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    nli: Nli,
    #[command(flatten)]
    hardware: Hardware,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { domains, pairs, labels, vectors, train, nli_scores, nli, .. } = &self;
        let inputs = [domains, pairs, labels, vectors, train, nli_scores, &nli.nli_weights];
        files::check(&self.out, inputs.into_iter().flatten())?;
        let mut candidates = self.candidates()?;
        for example in
            train.iter().map(Examples::open).collect::<Result<Vec<_>, _>>()?.into_iter().flatten()
        {
            candidates.veto(&example?);
        }
        let source: Box<dyn ufet::cn::Nli> = match nli_scores {
            Some(path) => Box::new(ScoreTable::load(path)?),
            None if candidates.is_empty() => Box::new(ScoreTable::default()),
            None => {
                let (backbone, runtime) =
                    (context.backbone(&nli.nli)?, self.hardware.runtime(context));
                Box::new(NliModel::with_class(
                    &backbone,
                    &nli.weights()?,
                    &nli.contradiction,
                    &runtime,
                )?)
            }
        };
        let graph = NeighbourGraph::build(&candidates, &*source, self.level, &context.bars)?;
        graph.save(&self.out)?;
        say("neighbours", format_args!("{} of {} pairs", graph.edges().len(), candidates.len()));
        Ok(())
    }

    fn candidates(&self) -> Result<Candidates> {
        Ok(match (&self.domains, &self.pairs, self.labels.as_ref().zip(self.vectors.as_ref())) {
            (Some(path), ..) => Candidates::from_domains(&Domains::load(path)?)?,
            (_, Some(path), _) => Candidates::load(path)?,
            (.., Some((labels, vectors))) => {
                let labels = &files::labels(labels)?;
                let nearest =
                    labels.names().iter().zip(files::vectors(vectors, labels)?.nearest(5));
                Candidates::new(nearest.flat_map(|(name, others)| {
                    others.into_iter().map(move |(other, _)| (name.as_str(), labels.name(other)))
                }))
            }
            _ => Candidates::default(),
        })
    }
}
