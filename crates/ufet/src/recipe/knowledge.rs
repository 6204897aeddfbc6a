//! Prior knowledge about the labels: their domains and their conceptual neighbours.

use std::path::PathBuf;

use ufet_cn::{Candidates, NeighbourGraph};
use ufet_core::{Domains, Examples, LabelId, Progress, Scores};
use ufet_embed::LabelVectors;
use ufet_model::{Backbone, NliModel, PooledEncoder, Weights};

use super::Run;
use crate::{Recipe, Result};

/// The least contradiction that the graph keeps; tuning picks a level at or above it.
const LEAST_EDGE: f32 = 0.5;
/// The labels of a mention that count as likely.
const LIKELY: usize = 30;
/// The training mentions that are scored to find likely pairs.
const SCORED_MENTIONS: usize = 10_000;

/// Where a model's domains come from.
#[derive(Clone, Debug)]
pub enum DomainSource {
    /// Clusters of the vectors that this pooled encoder gives the labels' names.
    Encoder(String),
    /// Clusters of the vectors in this file.
    Vectors(PathBuf),
    /// These, which may be none.
    Given(Domains),
}

impl DomainSource {
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Encoder(name) => name.clone(),
            Self::Vectors(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            Self::Given(domains) => format!("{} given", domains.len()),
        }
    }
}

/// Where a model's neighbour graph comes from. Pairs seen together in training are never scored.
#[derive(Clone, Debug)]
pub enum NeighbourSource {
    /// The pairs of a domain that both reach some train or dev mention's top 30.
    Likely,
    /// Every pair of a domain.
    All,
    /// This graph, which may be empty.
    Given(NeighbourGraph),
}

impl Recipe {
    /// The domains, and the vectors if any were made.
    pub(super) fn domains(
        &self,
        progress: &dyn Progress,
    ) -> Result<(Domains, Option<LabelVectors>)> {
        let labels = self.vocabulary();
        let vectors = match &self.domains {
            DomainSource::Given(domains) => return Ok((domains.clone(), None)),
            DomainSource::Vectors(path) => LabelVectors::load(path, labels)?,
            DomainSource::Encoder(name) => {
                let encoder =
                    PooledEncoder::new(&Backbone::load(name, &self.hub, progress)?, &self.runtime)?;
                crate::vectors::from_names(&encoder, labels, &[], progress)?
            }
        };
        let domains = match self.lle {
            Some(_) => Domains::default(),
            None => {
                ufet_cluster::domains(labels, &vectors, self.metric, &self.clustering, progress)?
            }
        };
        Ok((domains, Some(vectors)))
    }

    /// The pairs to score and the model to score them, unless there are none. They are had before
    /// training, so that a fault in either does not cost it.
    pub(super) fn candidates(
        &self,
        domains: &Domains,
        progress: &dyn Progress,
    ) -> Result<Option<(Candidates, NliModel)>> {
        if matches!(self.neighbours, NeighbourSource::Given(_)) || domains.is_empty() {
            return Ok(None);
        }
        let mut candidates = Candidates::from_domains(domains)?;
        for example in Examples::open(&self.train)? {
            candidates.veto(&example?);
        }
        if candidates.is_empty() {
            return Ok(None);
        }
        let backbone = Backbone::load(&self.nli, &self.hub, progress)?;
        let nli =
            NliModel::with_class(&backbone, &self.nli_weights, &self.contradiction, &self.runtime)?;
        Ok(Some((candidates, nli)))
    }
}

impl Run<'_> {
    pub(super) fn neighbours(
        &self,
        candidates: Option<(Candidates, NliModel)>,
        weights: &Weights,
        dev: &[Scores],
    ) -> Result<NeighbourGraph> {
        let recipe = self.recipe;
        let (mut candidates, nli) = match (&recipe.neighbours, candidates) {
            (NeighbourSource::Given(graph), _) => return Ok(graph.clone()),
            (_, None) => return Ok(NeighbourGraph::default()),
            (_, Some(both)) => both,
        };
        if matches!(recipe.neighbours, NeighbourSource::Likely) {
            let name = |(id, _): (LabelId, f32)| recipe.labels.name(id);
            let likely =
                |s: &Scores| Vec::from_iter(s.best_labels(LIKELY, 0.0).into_iter().map(name));
            let spread = self.data.mentions.div_ceil(SCORED_MENTIONS);
            let train: Vec<_> = self.data.gold()?.step_by(spread).collect::<Result<_>>()?;
            let mut lists = self.model(weights)?.score(&train, |scores| likely(&scores))?;
            lists.extend(dev.iter().map(likely));
            candidates.keep_together(&lists);
        }
        Ok(NeighbourGraph::build(&candidates, &nli, LEAST_EDGE, self.progress)?)
    }
}
