use ufet_core::Progress;
use ufet_doc::Document;
use ufet_doc::rufes::Row;
use ufet_model::{Backbone, Hub, NameModel, Runtime, Weights};
use ufet_retrieve::{Index, Ontology, VoteSettings};

use super::chooser::Chooser;
use super::examples::ByExample;
use super::indexing;
use super::prototypes::ByPrototype;
use crate::tagger::Tagger;
use crate::{Annotator, Error, Model, Result, Typer};

/// What types the entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Label prototypes, and then the ontology's examples, if it has any: an entity that is an
    /// example gets its type, and one with no subtype gets that of the nearest examples.
    #[default]
    Both,
    /// Label prototypes alone (Li et al. 2023).
    Prototypes,
    /// The nearest examples alone (Collado-Montañez et al. 2020). It needs an ontology.
    Examples,
}

/// Sets up an [`Annotator`]; start with [`Annotator::builder`].
#[must_use]
pub struct AnnotatorBuilder {
    model: Model,
    ontology: Option<Ontology>,
    method: Method,
    threshold: f32,
    index: Option<Index>,
    voting: VoteSettings,
    tagger: Option<Weights>,
    name_tagger: Option<String>,
    runtime: Runtime,
    hub: Hub,
}

impl AnnotatorBuilder {
    /// The score that an ontology's top-level type needs, unless another is given.
    pub const THRESHOLD: f32 = 0.5;

    pub(super) fn new(model: Model) -> Self {
        Self {
            model,
            ontology: None,
            method: Method::default(),
            threshold: Self::THRESHOLD,
            index: None,
            voting: VoteSettings::default(),
            tagger: None,
            name_tagger: None,
            runtime: Runtime::default(),
            hub: Hub::from_env(),
        }
    }

    /// Keeps only the entities that have one of these types.
    pub fn ontology(self, ontology: Ontology) -> Self {
        Self { ontology: Some(ontology), ..self }
    }

    /// Types by this method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The score, from 0 to 1, that the prototypes must give an ontology's top-level type.
    pub fn threshold(self, threshold: f32) -> Self {
        Self { threshold, ..self }
    }

    /// Takes the examples' vectors and the fitted distances from this index. Examples that it
    /// lacks are embedded, and those that the ontology lacks are passed over.
    pub fn index(self, index: Index) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Has the examples vote by these settings.
    pub fn voting(self, voting: VoteSettings) -> Self {
        Self { voting, ..self }
    }

    /// Tags with these weights, from [`train_tagger`](crate::train_tagger).
    pub fn tagger(self, weights: Weights) -> Self {
        Self { tagger: Some(weights), ..self }
    }

    /// Takes names and their classes from a model such as dslim/bert-base-NER: a hub name or a folder.
    pub fn name_tagger(self, source: &str) -> Self {
        Self { name_tagger: Some(source.into()), ..self }
    }

    /// Runs on this device, at this precision and within this many threads.
    pub fn runtime(self, runtime: Runtime) -> Self {
        Self { runtime, ..self }
    }

    /// Gets backbones here, and not where the `HF_*` variables say.
    pub fn hub(self, hub: Hub) -> Self {
        Self { hub, ..self }
    }

    /// The tagger, and whether the model is the one that it learned from.
    fn load_tagger(&mut self, progress: &dyn Progress) -> Result<(Tagger, bool)> {
        self.runtime.resolve()?;
        let builtin = Model::builtin()?;
        // A copy of the built-in model may bring the backbone with it.
        let same_backbone = self.model.record.backbone.sha256 == builtin.record.backbone.sha256;
        let backbone =
            if same_backbone { &self.model } else { &builtin }.backbone(&self.hub, progress)?;
        let names = |source: &String| {
            NameModel::new(&Backbone::load(source, &self.hub, progress)?, &self.runtime)
        };
        let names = self.name_tagger.as_ref().map(names).transpose()?;
        let weights =
            self.tagger.take().map_or_else(|| Weights::from_bytes(ufet_tagger::WEIGHTS), Ok)?;
        Ok((
            Tagger::new(&backbone, weights, names, &self.runtime)?,
            self.model.record == builtin.record,
        ))
    }

    fn fitted_index(
        &self,
        tagger: &Tagger,
        sample: (&[Document], &[Row]),
        progress: &dyn Progress,
    ) -> Result<Index> {
        let ontology = self
            .ontology
            .as_ref()
            .ok_or_else(|| Error::Invalid("typing by example needs an ontology".into()))?;
        let mut index = indexing::index(tagger, ontology, self.index.as_ref(), progress)?;
        if index.cuts().is_none() || !sample.0.is_empty() || !sample.1.is_empty() {
            index.set_cuts(indexing::fit(
                tagger,
                (ontology, &index, &self.voting),
                sample,
                progress,
            )?);
        }
        Ok(index)
    }

    /// Makes an index of the ontology's examples, to save and to pass to [`Self::index`].
    ///
    /// The distance beyond which mentions are dropped is fitted to `corpus`, or to a built-in sample
    /// if that is empty. With `gold` rows for some of its documents, each type gets its own.
    pub fn build_index(
        mut self,
        corpus: &[Document],
        gold: &[Row],
        progress: &dyn Progress,
    ) -> Result<Index> {
        let (tagger, _) = self.load_tagger(progress)?;
        self.fitted_index(&tagger, (corpus, gold), progress)
    }

    /// Loads the models, downloading their backbone the first time.
    pub fn build(self) -> Result<Annotator> {
        self.build_with(&())
    }

    /// As [`Self::build`], with reports on the download and the examples.
    pub fn build_with(mut self, progress: &dyn Progress) -> Result<Annotator> {
        if !(0.0..=1.0).contains(&self.threshold) {
            return Err(Error::Invalid("the threshold must be from 0 to 1".into()));
        }
        let (tagger, is_builtin) = self.load_tagger(progress)?;
        let has_examples = |o: &Ontology| o.labels().ids().any(|id| !o.examples(id).is_empty());
        let alone = self.method == Method::Examples;
        let votes = alone
            || (self.method == Method::Both && self.ontology.as_ref().is_some_and(has_examples));
        let index = votes.then(|| self.fitted_index(&tagger, (&[], &[]), progress)).transpose()?;
        let Self { model, ontology, threshold, voting, runtime, hub, .. } = self;
        let voter =
            |(index, ontology): (Index, _)| ByExample::new(&index, ontology, &voting, alone);
        let examples = index.zip(ontology.as_ref()).map(voter).transpose()?;

        let prototypes = || -> Result<_> {
            let mut typer = Typer::builder(model).runtime(runtime).hub(hub);
            if let Some(ontology) = &ontology {
                typer = typer.labels(ontology.labels().clone());
            }
            let typer = typer.build_with(progress)?;
            let scorer = is_builtin.then(|| tagger.model.scorer(typer.terms())).transpose()?;
            let chooser =
                ontology.map(|ontology| Chooser::new(ontology, threshold, &typer)).transpose()?;
            Ok(ByPrototype { typer, scorer, chooser })
        };
        let prototypes = (!alone).then(prototypes).transpose()?;
        Ok(Annotator { tagger, prototypes, examples })
    }
}
