use std::num::NonZeroUsize;
use std::path::Path;

use ufet_core::{Domains, LabelSet, Mention, Progress, ScoredLabel, Scores};
use ufet_model::{Device, Hub, Precision, PromptModel, Runtime};
use ufet_post::{PostProcessor, Settings, Typing};

use crate::{Model, Result};

/// The mentions of a stream that are held at once. Each part is sorted by length into batches.
const PART: usize = 1024;

/// Sets up a [`Typer`]; start with [`Typer::builder`].
#[must_use]
pub struct TyperBuilder {
    model: Model,
    runtime: Runtime,
    hub: Option<Hub>,
    score_domains: bool,
}

impl TyperBuilder {
    fn settings(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.model.tuning.settings);
        self
    }

    /// Answers with these labels. They need no training.
    pub fn labels(mut self, labels: LabelSet) -> Self {
        self.model.labels = labels;
        self
    }

    /// Selects labels by this threshold, in place of the tuned rule.
    pub fn threshold(self, threshold: f32) -> Self {
        self.settings(|settings| (settings.threshold, settings.rescorer) = (threshold, None))
    }

    /// Leaves out every step but the threshold, and gives the model's own scores, domains included.
    pub fn plain(mut self) -> Self {
        self.score_domains = true;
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
        let Self { model, runtime, hub, score_domains } = self;
        let runtime = runtime.resolve().map(|_| runtime)?;
        let (settings, none) = (model.tuning.settings.clone(), Domains::default());
        let domains =
            if score_domains || settings.missing.is_some() { &model.domains } else { &none };
        let post = PostProcessor::new(model.labels.clone(), domains, &model.neighbours, settings)?;
        let backbone = model.backbone(&hub.unwrap_or_else(Hub::from_env), progress)?;
        let model = PromptModel::new(&backbone, &model.weights, &model.labels, domains, &runtime)?;
        Ok(Typer { model, post })
    }
}

/// Types mentions. It is `Send + Sync`: load one and share it.
pub struct Typer {
    model: PromptModel,
    post: PostProcessor,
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
        TyperBuilder { model, runtime: Runtime::default(), hub: None, score_domains: false }
    }

    /// The labels that it answers with.
    pub fn labels(&self) -> &LabelSet {
        self.post.labels()
    }

    /// The model under the post-processor.
    pub fn model(&self) -> &PromptModel {
        &self.model
    }

    /// Types one mention.
    pub fn predict(&self, mention: &Mention) -> Result<Typing> {
        Ok(self.predict_batch(&[mention])?.swap_remove(0))
    }

    /// Types many mentions, several times faster than one by one. The results are in their order.
    pub fn predict_batch(&self, mentions: &[impl AsRef<Mention> + Sync]) -> Result<Vec<Typing>> {
        Ok(self.model.score(mentions, |scores| self.post.name(&self.post.decide(&scores)))?)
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
        in_parts(mentions, move |part| Ok(self.model.score(part, rank)?))
    }
}

/// Applies `work` to a stream, a part at a time.
pub(crate) fn in_parts<M, T>(
    items: impl IntoIterator<Item = M>,
    work: impl Fn(&[M]) -> Result<Vec<T>>,
) -> impl Iterator<Item = Result<(M, T)>> {
    let mut items = items.into_iter().fuse();
    let parts = std::iter::from_fn(move || {
        Some(items.by_ref().take(PART).collect::<Vec<_>>()).filter(|part| !part.is_empty())
    });
    parts.flat_map(move |part| match work(&part) {
        Ok(results) => part.into_iter().zip(results).map(Ok).collect(),
        Err(error) => vec![Err(error)],
    })
}
