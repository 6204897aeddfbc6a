//! Which of an ontology's types an entity gets: one top-level type, and the best of those under it.

use std::collections::HashMap;

use ufet_core::{Class, LabelId, Mention, ScoredLabel, Scores, singular};
use ufet_retrieve::Ontology;

use super::Cluster;
use crate::{Result, Typer};

/// The score that a type under the top level needs, and the share of the best one's.
const SUBTYPE: f32 = 0.3;
const RIVAL: f32 = 0.8;
/// The score of a type whose word is a mention's head.
const SAID: f32 = 0.9;
/// The tagger's score below which a type is not worth a closer look.
const HOPELESS: f32 = 0.05;
/// A mention of each [`Class`] that says nothing more, and how much of its score counts against a type.
const BLANKS: [&str; 3] =
    ["[This person] was there.", "[This organization] was there.", "They went to [this location]."];
const HABIT: f32 = 0.8;

/// `types` under their parents, as a list. A parent is at least as likely as its child.
pub(super) fn with_parents(ontology: &Ontology, types: &[(LabelId, f32)]) -> Vec<ScoredLabel> {
    let (labels, mut listed) = (ontology.labels(), Vec::<ScoredLabel>::new());
    for &(id, score) in types {
        for id in Vec::from_iter(labels.lineage(id)).into_iter().rev() {
            if listed.iter().all(|kept| kept.label != labels.name(id)) {
                listed.push(ScoredLabel { label: labels.name(id).into(), score });
            }
        }
    }
    listed
}

pub(super) struct Chooser {
    ontology: Ontology,
    threshold: f32,
    /// The top-level types that stand for a whole class, such as PER.
    general: Vec<LabelId>,
    /// The other types of the classes, by their words.
    by_words: HashMap<String, Vec<LabelId>>,
    /// What each type scores for anything of its class. "Region" fits most places, and so says little.
    habits: Vec<f32>,
}

/// How likely each [`Class`] is, over all mentions.
fn classes(cluster: &Cluster) -> [f32; 3] {
    let mean = |class: usize| {
        cluster.all.iter().map(|s| s.classes[class]).sum::<f32>() / cluster.all.len() as f32
    };
    let each = [0, 1, 2].map(mean);
    // "We" may be split between people and an organization, and is surely one of them.
    let any = 1.0 - each.iter().map(|score| 1.0 - score).product::<f32>();
    each.map(|own| if each.iter().all(|&other| own >= other) { any } else { own })
}

impl Chooser {
    pub fn new(ontology: Ontology, threshold: f32, typer: &Typer) -> Result<Self> {
        let blanks: Vec<_> =
            BLANKS.into_iter().map(Mention::from_marked).collect::<Result<_, _>>()?;
        let blanks = typer.score(&blanks, |scores| {
            Vec::from_iter(typer.labels().ids().map(|id| scores.label(id)))
        })?;
        let habit =
            |id: LabelId| ontology.class(id).and_then(|class| blanks[class as usize][id.index()]);
        let habits = ontology.labels().ids().map(|id| habit(id).unwrap_or(0.0)).collect();

        let (labels, mut by_words) = (ontology.labels(), HashMap::<_, Vec<_>>::new());
        let classed = labels.ids().filter(|&id| ontology.class(id).is_some());
        let (general, others): (Vec<_>, Vec<_>) =
            classed.partition(|&id| Class::named(labels.name(id)).is_some());
        others
            .into_iter()
            .for_each(|id| by_words.entry(singular(&labels.words(id))).or_default().push(id));
        Ok(Self { ontology, threshold, general, by_words, habits })
    }

    /// Whether the tagger's scores leave nothing that a closer look could change.
    pub fn is_settled(&self, cluster: &Cluster, glance: &Scores) -> bool {
        let classes = classes(cluster);
        let is_open = |class: Class| classes[class as usize] >= self.threshold;
        let mut possible = glance.best_labels(usize::MAX, HOPELESS).into_iter().map(|(id, _)| id);
        !possible
            .any(|id| !self.general.contains(&id) && self.ontology.class(id).is_none_or(is_open))
    }

    /// The types other than the general ones that score enough, best first.
    fn specific(&self, cluster: &Cluster, scores: &Scores) -> Vec<(LabelId, f32)> {
        let mut specific = scores.best_labels(usize::MAX, SUBTYPE.min(self.threshold));
        // Where a class has no general type to fall back on, its other types must be sure themselves.
        let has_fallback = |id| {
            self.ontology.class(id).is_none_or(|class| {
                self.general.iter().any(|&g| self.ontology.class(g) == Some(class))
            })
        };
        specific.retain(|&(id, score)| {
            !self.general.contains(&id) && (score >= self.threshold || has_fallback(id))
        });
        specific.iter_mut().for_each(|(id, score)| *score *= 1.0 - HABIT * self.habits[id.index()]);
        // "The Barents Sea" and "a minister" say what they are.
        let heads = cluster
            .telling()
            .into_iter()
            .map(|sighting| cluster.text[sighting.head.clone()].to_lowercase());
        let said = heads.filter_map(|head| self.by_words.get(&singular(&head)));
        for &id in said.flatten() {
            specific.retain(|other| other.0 != id);
            specific.push((id, SAID.max(scores.label(id).unwrap_or(0.0))));
        }
        specific.sort_by(|a, b| b.1.total_cmp(&a.1));
        specific
    }

    /// An entity's types; none if no branch reaches the threshold.
    pub fn choose(&self, cluster: &Cluster, scores: &Scores) -> Vec<ScoredLabel> {
        let (ontology, classes, mut specific) =
            (&self.ontology, classes(cluster), self.specific(cluster, scores));
        // Whether something is a person or a place is judged better by the class than by any subtype.
        // Among the branches of one class, such as LOC and GPE, the best subtype then decides.
        let support = |(id, own): (LabelId, f32)| {
            (id, ontology.class(id).map_or(own, |class| classes[class as usize]))
        };
        let options =
            specific.iter().copied().chain(self.general.iter().map(|&id| (id, 0.0))).map(support);
        let best = options.rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((best, score)) = best.filter(|best| best.1 >= self.threshold) else {
            return Vec::new();
        };

        let branch = ontology.branch(best);
        specific.retain(|&(id, _)| ontology.branch(id) == branch && id != branch);
        let mut types = vec![(branch, score)];
        // A person may have several roles, but a place is either a city or a town.
        let has_roles = ontology.class(branch) == Some(Class::Person);
        for &(id, own) in &specific {
            let (last, least) = types[types.len() - 1];
            let refines = ontology.labels().lineage(id).any(|above| above == last);
            if refines || (has_roles && own >= RIVAL * specific[0].1) {
                types.push((id, own.min(least)));
            }
        }
        with_parents(ontology, &types)
    }
}
