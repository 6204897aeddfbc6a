use std::num::NonZeroUsize;
use std::path::Path;

use ufet_core::{Domains, LabelSet, Mention, Progress, ScoredLabel, Scores};
use ufet_model::{Device, Hub, Precision, PromptModel, Runtime};
use ufet_post::{PostProcessor, Settings, Typing};

use crate::phrases::Phrases;
use crate::stream::in_parts;
use crate::{Model, Result};

/// Sets up a [`Typer`]; start with [`Typer::builder`].
#[must_use]
pub struct TyperBuilder {
    model: Model,
    labels: Option<LabelSet>,
    runtime: Runtime,
    hub: Option<Hub>,
    plain: bool,
    tuned: bool,
}

impl TyperBuilder {
    fn settings(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.model.tuning.settings);
        self
    }

    /// Answers with these labels. They need no training.
    pub fn labels(mut self, labels: LabelSet) -> Self {
        self.labels = Some(labels);
        self
    }

    /// Selects labels by this threshold, in place of the tuned rule.
    pub fn threshold(mut self, threshold: f32) -> Self {
        self.tuned = false;
        self.settings(|settings| (settings.threshold, settings.rescorer) = (threshold, None))
    }

    /// Leaves out every step but the threshold, and gives the model's own scores, domains included.
    pub fn plain(mut self) -> Self {
        self.plain = true;
        self.settings(|s| {
            *s = Settings { allow_none: s.allow_none, ..Settings::plain(s.threshold) }
        })
    }

    /// Answers with no label when none reaches the threshold, and not with the best one.
    pub fn allow_none(self, allow: bool) -> Self {
        self.settings(|settings| settings.allow_none = allow)
    }

    /// Runs on this device.
    pub fn device(mut self, device: Device) -> Self {
        self.runtime.device = device;
        self
    }

    /// Runs at this precision.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.runtime.precision = precision;
        self
    }

    /// Keeps at most this many threads at work, however many callers there are; 0 is no limit.
    pub fn threads(mut self, threads: usize) -> Self {
        self.runtime.threads = NonZeroUsize::new(threads);
        self
    }

    /// Sets the device, the precision and the threads at once.
    pub fn runtime(self, runtime: Runtime) -> Self {
        Self { runtime, ..self }
    }

    /// Gets the backbone here, and not where the `HF_*` variables say.
    pub fn hub(mut self, hub: Hub) -> Self {
        self.hub = Some(hub);
        self
    }

    /// Loads the model, downloading its backbone the first time.
    pub fn build(self) -> Result<Typer> {
        self.build_with(&())
    }

    /// As [`Self::build`], with reports on the download.
    pub fn build_with(self, progress: &dyn Progress) -> Result<Typer> {
        let Self { model, labels, runtime, hub, plain, tuned } = self;
        let runtime = runtime.resolve().map(|_| runtime)?;
        let labels = labels.unwrap_or_else(|| model.labels.clone());
        let kept = model.labels.names().iter().filter(|name| labels.id(name).is_some());
        let foreign = !plain && 4 * kept.count() < model.labels.len();
        let is_new = |name: &str| model.labels.id(name).is_none();
        let phrases = foreign.then(|| Phrases::new(&labels, is_new)).transpose()?;

        let (settings, none) = (model.tuning.settings.clone(), Domains::default());
        let scores_domains = plain || (settings.missing.is_some() && !foreign);
        let domains = if scores_domains { &model.domains } else { &none };
        let post = PostProcessor::new(labels.clone(), domains, &model.neighbours, settings)?;
        let post =
            if foreign && tuned && labels.is_hierarchy() { post.with_rivals() } else { post };
        let backbone = model.backbone(&hub.unwrap_or_else(Hub::from_env), progress)?;
        let terms = phrases.as_ref().map_or(&labels, |phrases| &phrases.terms);
        let model = PromptModel::new(&backbone, &model.weights, terms, domains, &runtime)?;
        Ok(Typer { model, phrases, post })
    }
}

/// Types mentions. It is `Send + Sync`: load one and share it.
pub struct Typer {
    model: PromptModel,
    /// For labels unlike the model's own.
    phrases: Option<Phrases>,
    pub(crate) post: PostProcessor,
}

impl Typer {
    /// The built-in model with its own vocabulary.
    pub fn builtin() -> Result<Self> {
        Self::builder(Model::builtin()?).build()
    }

    /// The model in a folder that `ufet train` or [`Model::save`] wrote.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        Self::builder(Model::load(folder)?).build()
    }

    /// Starts from `model` with its tuned settings, on the fastest device and precision at hand.
    pub fn builder(model: Model) -> TyperBuilder {
        let runtime = Runtime::default();
        TyperBuilder { model, labels: None, runtime, hub: None, plain: false, tuned: true }
    }

    /// The labels that it answers with.
    pub fn labels(&self) -> &LabelSet {
        self.post.labels()
    }

    /// The model under the post-processor. For a label set unlike the model's own, it scores the
    /// labels and then the words that they are made of.
    pub fn model(&self) -> &PromptModel {
        &self.model
    }

    /// Types one mention.
    pub fn predict(&self, mention: &Mention) -> Result<Typing> {
        Ok(self.predict_batch(&[mention])?.swap_remove(0))
    }

    /// Types many mentions, several times faster than one by one. The results are in their order.
    pub fn predict_batch(&self, mentions: &[impl AsRef<Mention> + Sync]) -> Result<Vec<Typing>> {
        self.score(mentions, |scores| self.post.name(&self.post.decide(&scores)))
    }

    /// Passes each mention's scores for the labels through `decide`.
    pub(crate) fn score<T: Send>(
        &self,
        mentions: &[impl AsRef<Mention> + Sync],
        decide: impl Fn(Scores) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.model.score(mentions, |terms| self.compose(terms).map(&decide))?.into_iter().collect()
    }

    /// What the model scores.
    pub(crate) fn terms(&self) -> &LabelSet {
        self.phrases.as_ref().map_or(self.labels(), |phrases| &phrases.terms)
    }

    /// The labels' scores, from those of [`Self::terms`].
    pub(crate) fn compose<'a>(&self, terms: Scores<'a>) -> Result<Scores<'a>> {
        let Some(phrases) = &self.phrases else { return Ok(terms) };
        Ok(Scores::dense(phrases.row(&terms), &[])?)
    }

    /// Types a stream of any length in constant memory. Each item comes back with its types.
    pub fn predict_stream<M: AsRef<Mention> + Sync>(
        &self,
        mentions: impl IntoIterator<Item = M>,
    ) -> impl Iterator<Item = Result<(M, Typing)>> {
        in_parts(mentions, |part| self.predict_batch(part))
    }

    /// As [`Self::predict_stream`], but with each mention's `count` best labels and no selection.
    pub fn rank_stream<M: AsRef<Mention> + Sync>(
        &self,
        mentions: impl IntoIterator<Item = M>,
        count: usize,
    ) -> impl Iterator<Item = Result<(M, Vec<ScoredLabel>)>> {
        let rank = move |scores: Scores| self.post.rank(&scores, count);
        in_parts(mentions, move |part| self.score(part, rank))
    }
}
