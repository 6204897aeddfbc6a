use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use anyhow::Result;
use ufet::cn::NeighbourGraph;
use ufet::core::saved::Saved;
use ufet::core::{Domains, Progress};
use ufet::{DomainSource, Model, NeighbourSource, Recipe, Teacher};

use super::Context;
use super::post::report;
use crate::files;
use crate::flags::{Clustering, Hardware, Nli, Optimiser};
use crate::terminal::{say, warn_count, warn_of};

#[derive(clap::Args)]
pub struct Args {
    /// The training mentions
    #[arg(long, value_name = "FILE")]
    train: PathBuf,
    /// The mentions that pick the epoch and tune the post-processor
    #[arg(long, value_name = "FILE")]
    dev: PathBuf,
    /// The labels, one a line
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// The model folder to write. A killed run goes on from DIR.checkpoint
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A BERT, RoBERTa or ModernBERT: a hub name or a folder
    #[arg(long, default_value = ufet::DEFAULT_BACKBONE, value_name = "ID")]
    backbone: String,
    /// Go on from a model folder, or from "builtin"
    #[arg(long, value_name = "DIR", conflicts_with = "backbone")]
    from: Option<PathBuf>,
    /// Passes over the training file; 0 only tunes --from anew [default: 4, more for a small file]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Other labels for the model to answer with, and to make domains of
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// Leave the prototypes as computed from the names, so that they suit any label set
    #[arg(long)]
    fixed_prototypes: bool,
    /// More mentions, to be typed as --teacher-scores has them
    #[arg(long, value_name = "FILE", requires = "teacher_scores")]
    teacher_mentions: Option<PathBuf>,
    /// Another model's scores for --teacher-mentions
    #[arg(long, value_name = "FILE", requires = "teacher_mentions")]
    teacher_scores: Option<PathBuf>,

    /// Cluster the vectors of this file
    #[arg(long, value_name = "FILE", group = "source", help_heading = "Domains")]
    vectors: Option<PathBuf>,
    /// Cluster this encoder's vectors of the names
    #[arg(long, value_name = "ID", group = "source", help_heading = "Domains")]
    #[arg(default_value = ufet::DEFAULT_ENCODER)]
    encoder: String,
    /// Use the domains of this file
    #[arg(long, value_name = "FILE", group = "source", help_heading = "Domains")]
    domains: Option<PathBuf>,
    /// Train with none
    #[arg(long, group = "source", help_heading = "Domains")]
    no_domains: bool,
    /// The weight of a domain's loss beside a label's [default: 1, or 0 with --fixed-prototypes]
    #[arg(long, value_name = "W", help_heading = "Domains")]
    domain_weight: Option<f32>,
    /// Use the LLE regulariser at this strength, in place of domains
    #[arg(long, value_name = "W", help_heading = "Domains")]
    lle: Option<f32>,

    /// Use the neighbour graph of this file
    #[arg(long, value_name = "FILE", group = "graph", help_heading = "Post-processing")]
    neighbours: Option<PathBuf>,
    /// Score every pair of a domain, and not only the likely ones
    #[arg(long, group = "graph", help_heading = "Post-processing")]
    all_neighbours: bool,
    /// Remove no neighbours
    #[arg(long, group = "graph", help_heading = "Post-processing")]
    no_neighbours: bool,
    /// Infer no missing labels
    #[arg(long, help_heading = "Post-processing")]
    no_missing: bool,
    /// Select by a threshold, with no rescoring
    #[arg(long, help_heading = "Post-processing")]
    no_rescoring: bool,

    #[command(flatten)]
    optimiser: Optimiser,
    #[command(flatten)]
    clustering: Clustering,
    #[command(flatten)]
    nli: Nli,
    #[command(flatten)]
    hardware: Hardware,
}

/// The time between consecutive training steps, which leaves out loading and dev scoring.
#[derive(Default)]
struct Pace {
    last_step: Option<Instant>,
    steps: usize,
    seconds: f64,
}

impl Pace {
    fn note(&mut self, is_step: bool) {
        if let Some(last) = self.last_step.filter(|_| is_step) {
            self.steps += 1;
            self.seconds += last.elapsed().as_secs_f64();
        }
        self.last_step = is_step.then(Instant::now);
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let optional =
            [&self.from, &self.vocabulary, &self.vectors, &self.domains, &self.neighbours];
        let inputs = [&self.train, &self.dev, &self.labels].into_iter();
        files::protect(&self.out, inputs.chain(optional.into_iter().flatten()))?;
        let pace = Mutex::new(Pace::default());
        let progress = |stage: &str, done, total| {
            pace.lock().unwrap_or_else(PoisonError::into_inner).note(stage == "training");
            context.bars.report(stage, done, total);
        };
        let model = self.recipe(context)?.train_into(&self.out, &progress)?;

        context.bars.clear();
        let record = &model.record;
        warn_count(
            "training mentions left out for having no listed label",
            record.unlabelled_mentions,
        );
        warn_count(
            "gold labels of the training file that are not in the list",
            record.unlisted_labels,
        );
        warn_of("labels with no vector", &record.labels_without_vectors);
        let Pace { steps, seconds, .. } = pace.into_inner().unwrap_or_else(PoisonError::into_inner);
        if steps > 0 {
            let rate = (steps * record.batch_size) as f64 / seconds;
            say("speed", format_args!("{rate:.1} mentions/s in training steps"));
        }
        report(&model.tuning);
        say("saved", self.out.display());
        Ok(())
    }

    fn recipe(&self, context: &Context) -> Result<Recipe> {
        let mut recipe = Recipe::new(&self.train, &self.dev, files::labels(&self.labels)?);
        recipe.vocabulary = self.vocabulary.as_deref().map(files::labels).transpose()?;
        recipe.backbone.clone_from(&self.backbone);
        recipe.start = match &self.from {
            Some(from) if from.as_os_str() == "builtin" => Some(Model::builtin()?),
            from => from.as_ref().map(Model::load).transpose()?,
        };
        let teacher = self.teacher_mentions.clone().zip(self.teacher_scores.clone());
        recipe.teacher = teacher.map(|(mentions, scores)| Teacher { mentions, scores });
        (recipe.epochs, recipe.batch_size) = (self.epochs, self.optimiser.batch_size.into());
        recipe.training = self.optimiser.settings();
        recipe.training.learn_prototypes = !self.fixed_prototypes;
        recipe.training.domain_weight =
            self.domain_weight.unwrap_or(f32::from(!self.fixed_prototypes));
        recipe.domains = match (&self.vectors, &self.domains) {
            (Some(path), _) => DomainSource::Vectors(path.clone()),
            (_, Some(path)) => DomainSource::Given(Domains::load(path)?),
            _ if self.no_domains => DomainSource::Given(Domains::default()),
            _ => DomainSource::Encoder(self.encoder.clone()),
        };
        (recipe.metric, recipe.clustering) = self.clustering.settings(self.optimiser.seed);
        recipe.lle = self.lle;
        recipe.neighbours = match &self.neighbours {
            Some(path) => NeighbourSource::Given(NeighbourGraph::load(path)?),
            None if self.no_neighbours => NeighbourSource::Given(NeighbourGraph::default()),
            None if self.all_neighbours => NeighbourSource::All,
            None => NeighbourSource::Likely,
        };
        (recipe.nli, recipe.nli_weights) = (self.nli.nli.clone(), self.nli.weights()?);
        recipe.contradiction.clone_from(&self.nli.contradiction);
        (recipe.steps.missing, recipe.steps.rescore) = (!self.no_missing, !self.no_rescoring);
        let out: PathBuf = std::path::absolute(&self.out)?.components().collect();
        recipe.checkpoint = Some(out.with_added_extension("checkpoint"));
        recipe.runtime = self.hardware.runtime(context);
        Ok(recipe)
    }
}
