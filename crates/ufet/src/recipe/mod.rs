//! The whole method of Li et al.: vectors, domains, training, neighbours and tuning.

mod checkpoint;
mod data;
mod fit;
mod knowledge;

use std::path::{Path, PathBuf};
use std::time::Duration;

use ufet_cn::NeighbourGraph;
use ufet_core::{Domains, Example, Examples, LabelSet, Progress, Scores};
use ufet_model::{Backbone, Hub, PromptModel, Runtime, TrainSettings, Weights};
use ufet_post::{PostProcessor, Settings, Steps};

pub use self::data::Teacher;
use self::data::TrainingSet;
pub(crate) use self::data::target;
pub(crate) use self::fit::CALIBRATION;
use self::fit::Fitted;
pub use self::knowledge::{DomainSource, NeighbourSource};
use crate::stream::in_parts;
use crate::{DEFAULT_BACKBONE, DEFAULT_ENCODER, DEFAULT_NLI, Error, Model, Record, Result};

/// Everything that decides how a [`Model`] is trained. [`Recipe::new`] gives the defaults.
#[derive(Clone)]
#[non_exhaustive]
pub struct Recipe {
    /// The training file. It is streamed, once for each epoch.
    pub train: PathBuf,
    /// The file that picks the epoch and tunes the post-processor.
    pub dev: PathBuf,
    /// The labels of the data.
    pub labels: LabelSet,
    /// Other labels for the model to answer with. Domains and neighbours are then among these.
    pub vocabulary: Option<LabelSet>,
    /// A hub name or a folder.
    pub backbone: String,
    /// A model to go on from, whose backbone is then used.
    pub start: Option<Model>,
    /// More mentions, with another model's scores to imitate.
    pub teacher: Option<Teacher>,
    /// Passes over the training file. By default 4, and up to 12 for a small file.
    pub epochs: Option<usize>,
    /// Mentions in a step; 16 by default.
    pub batch_size: usize,
    /// The optimiser, the adapter and the seed.
    pub training: TrainSettings,
    /// Where the domains come from.
    pub domains: DomainSource,
    /// How label vectors are clustered.
    pub clustering: ufet_cluster::Settings,
    /// How they are compared.
    pub metric: ufet_cluster::Metric,
    /// The strength of the LLE regulariser, which then takes the place of domains. It needs the
    /// `linalg` feature.
    pub lle: Option<f32>,
    /// Where the neighbour graph comes from.
    pub neighbours: NeighbourSource,
    /// The NLI model: a hub name or a folder.
    pub nli: String,
    /// What fine-tuning changed in it.
    pub nli_weights: Weights,
    /// The name of its contradiction class.
    pub contradiction: String,
    /// The post-processing steps that tuning may switch on.
    pub steps: Steps,
    /// A folder for the state of the run. A killed run goes on from it.
    pub checkpoint: Option<PathBuf>,
    /// How often that state is saved; every three minutes by default.
    pub checkpoint_every: Duration,
    /// The device, precision and threads.
    pub runtime: Runtime,
    /// Where pretrained models come from.
    pub hub: Hub,
}

/// What the stages of one run share.
struct Run<'a> {
    recipe: &'a Recipe,
    backbone: Backbone,
    domains: Domains,
    data: TrainingSet<'a>,
    dev: Vec<Example>,
    progress: &'a dyn Progress,
}

impl Recipe {
    /// BERT-base, fully trained, with every step of the method.
    pub fn new(train: impl Into<PathBuf>, dev: impl Into<PathBuf>, labels: LabelSet) -> Self {
        Self {
            train: train.into(),
            dev: dev.into(),
            labels,
            vocabulary: None,
            backbone: DEFAULT_BACKBONE.into(),
            start: None,
            teacher: None,
            epochs: None,
            batch_size: 16,
            training: TrainSettings::default(),
            domains: DomainSource::Encoder(DEFAULT_ENCODER.into()),
            clustering: ufet_cluster::Settings::default(),
            metric: ufet_cluster::Metric::default(),
            lle: None,
            neighbours: NeighbourSource::Likely,
            nli: DEFAULT_NLI.into(),
            nli_weights: Weights::default(),
            contradiction: "contradiction".into(),
            steps: Steps::default(),
            checkpoint: None,
            checkpoint_every: Duration::from_secs(180),
            runtime: Runtime::default(),
            hub: Hub::from_env(),
        }
    }

    /// Trains a model and saves it in `folder`, and then clears the checkpoint.
    pub fn train_into(&self, folder: &Path, progress: &dyn Progress) -> Result<Model> {
        Model::check_destination(folder)?;
        let model = self.train(progress)?;
        model.save(folder)?;
        self.checkpoint.as_deref().map_or(Ok(()), checkpoint::clear)?;
        Ok(model)
    }

    /// Trains a model.
    pub fn train(&self, progress: &dyn Progress) -> Result<Model> {
        self.check()?;
        let data = TrainingSet::survey(self, progress)?;
        let dev = Examples::load(&self.dev)?;
        if !dev.iter().flat_map(|example| &example.labels).any(|l| self.labels.id(l).is_some()) {
            return Err(ufet_core::Error::file(&self.dev, ufet_post::Error::NoGold).into());
        }
        let backbone = match &self.start {
            Some(model) => model.backbone(&self.hub, progress)?,
            None => Backbone::load(&self.backbone, &self.hub, progress)?,
        };
        let (domains, vectors) = self.domains(progress)?;
        let candidates = self.candidates(&domains, progress)?;
        let run = Run { recipe: self, backbone, domains, data, dev, progress };

        let Fitted { weights, dev: scores, epochs } = run.fit(vectors.as_ref())?;
        let neighbours = run.neighbours(candidates, &weights, &scores)?;
        let tuning = run.post(&neighbours)?.tune(&run.dev, &scores, self.steps)?;

        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into();
        let pin = run.backbone.pin(&self.hub)?;
        let bundled = run.backbone.is_folder().then(|| pin.source.clone());
        let record = Record {
            backbone: self.start.as_ref().map_or(pin, |start| start.record.backbone.clone()),
            data: [name(&self.train), name(&self.dev)],
            mentions: run.data.mentions,
            unlabelled_mentions: run.data.unlabelled,
            unlisted_labels: run.data.unlisted,
            teacher_mentions: run.data.taught,
            domains: self.domains.describe(),
            labels_without_vectors: vectors
                .map(|v| v.coverage().missing.clone())
                .unwrap_or_default(),
            batch_size: self.batch_size,
            training: self.training.clone(),
            epochs,
            dev: tuning.dev(),
        };
        let labels = self.vocabulary().clone();
        Ok(Model { record, weights, labels, domains: run.domains, neighbours, tuning, bundled })
    }

    fn check(&self) -> Result<()> {
        self.training.check()?;
        self.runtime.resolve()?;
        let fault = if !(1..=65_536).contains(&self.batch_size) {
            "the batch size must be from 1 to 65536"
        } else if self.epochs.is_some_and(|epochs| epochs > 10_000) {
            "there can be at most 10000 epochs"
        } else if self.epochs == Some(0) && self.start.is_none() {
            "with no model to go on from, there must be at least one epoch"
        } else if self.lle.is_some()
            && (self.vocabulary.is_some() || !self.training.learn_prototypes)
        {
            "the LLE regulariser needs learned prototypes, and no separate vocabulary"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault.into()))
    }

    fn vocabulary(&self) -> &LabelSet {
        self.vocabulary.as_ref().unwrap_or(&self.labels)
    }
}

impl Run<'_> {
    fn post(&self, graph: &NeighbourGraph) -> Result<PostProcessor> {
        Ok(PostProcessor::new(
            self.recipe.labels.clone(),
            &self.domains,
            graph,
            Settings::default(),
        )?)
    }

    fn model(&self, weights: &Weights) -> Result<PromptModel> {
        let Recipe { labels, runtime, .. } = self.recipe;
        Ok(PromptModel::new(&self.backbone, weights, labels, &self.domains, runtime)?)
    }

    fn score_dev(&self, weights: &Weights) -> Result<Vec<Scores<'static>>> {
        let model = self.model(weights)?;
        let (post, mut scores) = (self.post(&NeighbourGraph::default())?, Vec::new());
        for scored in in_parts(&self.dev, |part| Ok(model.score(part, |s| post.shortlist(&s))?)) {
            scores.push(scored?.1);
            self.progress.report("scoring the dev set", scores.len() as u64, self.dev.len() as u64);
        }
        Ok(scores)
    }
}
