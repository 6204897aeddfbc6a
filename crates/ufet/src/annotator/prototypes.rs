//! Typing entities by label prototypes. The tagger scores every mention in passing, and the prompt
//! model looks closely at one or two for each entity.

use std::cmp::Reverse;

use ufet_core::{Mention, Progress, ScoredLabel, Scores};
use ufet_doc::rufes::Kind;
use ufet_model::WordScorer;

use super::chooser::Chooser;
use super::{Cluster, Sighting};
use crate::stream::{parts, spread};
use crate::tagger::{Found, Tagger};
use crate::{Result, Typer};

/// The labels of a mention that are kept.
const SHORTLIST: usize = 40;

pub(super) struct ByPrototype {
    pub typer: Typer,
    /// The typer's labels for the tagger, if it is the built-in model's, which the tagger learned from.
    pub scorer: Option<WordScorer>,
    /// Decides, if there is an ontology.
    pub chooser: Option<Chooser>,
}

fn shortlist(scores: Scores) -> Scores<'static> {
    scores.shortlist(SHORTLIST, [])
}

/// The mentions to look at closely: the most telling, and then a noun beside a name, or else a
/// second of an entity that has many.
fn chosen(cluster: &Cluster) -> Result<Vec<Mention>> {
    let mut telling = cluster.telling();
    // A heading is a poor context, and a bare surname a poor name.
    let is_bare = |s: &Sighting| s.modifier || s.context.len() < s.phrase.len() + 30;
    telling.sort_by_key(|s| {
        (
            is_bare(s),
            s.reference.kind,
            Reverse((s.reference.kind == Kind::Name).then(|| s.phrase.len())),
        )
    });
    let mention = |Sighting { phrase, context, .. }: &Sighting| {
        let text = &cluster.text[context.clone()];
        let end = text
            .floor_char_boundary(phrase.end.min(phrase.start + Mention::MAX_NAME) - context.start);
        Ok(Mention::new(text, phrase.start - context.start..end)?)
    };
    let other_kind = telling.iter().find(|s| s.reference.kind != telling[0].reference.kind);
    let second = other_kind.or(telling.get(1).filter(|_| telling.len() >= 3));
    telling.first().into_iter().chain(second).copied().map(mention).collect()
}

impl ByPrototype {
    /// The tagger's scores for each mention; none if they are of no use.
    pub fn glance(&self, tagger: &Tagger, found: &[&Found]) -> Result<Vec<Scores<'static>>> {
        let Some(scorer) = &self.scorer else { return Ok(Vec::new()) };
        let vectors = Vec::from_iter(found.iter().map(|found| &found.vector[..]));
        let scores =
            tagger.model.score(scorer, &vectors, |terms| self.typer.compose(terms).map(shortlist));
        scores?.into_iter().collect()
    }

    pub fn types(
        &self,
        clusters: &[Cluster],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<ScoredLabel>>> {
        let typed = parts(clusters, |_| 0, 1).flat_map(|part| spread(self.part(&part)));
        let report = |(types, done)| {
            progress.report("typing entities", done, clusters.len() as u64);
            types
        };
        typed.zip(1..).map(report).collect()
    }

    fn part(&self, clusters: &[&Cluster]) -> Result<Vec<Vec<ScoredLabel>>> {
        let (mut glances, mut mentions) = (Vec::new(), Vec::new());
        for cluster in clusters {
            let all = Vec::from_iter(cluster.telling().iter().filter_map(|s| s.scores.clone()));
            let glance = (!all.is_empty()).then(|| Scores::mean(&all));
            let settled = self
                .chooser
                .as_ref()
                .zip(glance.as_ref())
                .is_some_and(|(chooser, glance)| chooser.is_settled(cluster, glance));
            mentions.push(if settled { Vec::new() } else { chosen(cluster)? });
            glances.push(glance);
        }
        let all = Vec::from_iter(mentions.iter().flatten());
        let mut looks = self.typer.score(&all, shortlist)?.into_iter();
        let decide =
            |((cluster, glance), mentions): ((&&Cluster, Option<Scores>), &Vec<Mention>)| {
                // The close look counts twice.
                let look = Scores::mean(&Vec::from_iter(looks.by_ref().take(mentions.len())));
                let scores =
                    Scores::mean(&Vec::from_iter([look.clone(), look].into_iter().chain(glance)));
                match &self.chooser {
                    Some(chooser) => chooser.choose(cluster, &scores),
                    None => self.typer.post.name(&self.typer.post.decide(&scores)).scored(),
                }
            };
        Ok(clusters.iter().zip(glances).zip(&mentions).map(decide).collect())
    }
}
