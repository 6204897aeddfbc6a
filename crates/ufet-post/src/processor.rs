use ufet_cn::NeighbourGraph;
use ufet_core::{Domains, LabelId, LabelSet, ScoredLabel, Scores};

use crate::missing::Members;
use crate::neighbours::Conflicts;
use crate::rescore::{self, Fitted};
use crate::{Decision, Reason, Result, Settings, Typing, Verdict, rivals};

/// Decides on label sets. Domains and edges apply to the labels that the set has.
#[derive(Clone)]
pub struct PostProcessor {
    pub(crate) labels: LabelSet,
    pub(crate) members: Members,
    pub(crate) conflicts: Conflicts,
    settings: Settings,
    rescorer: Option<Fitted>,
    rivals: bool,
}

impl PostProcessor {
    /// A post-processor for `labels`. The domains and the graph may be empty.
    pub fn new(
        labels: LabelSet,
        domains: &Domains,
        graph: &NeighbourGraph,
        settings: Settings,
    ) -> Result<Self> {
        let (members, conflicts) =
            (Members(domains.resolve(&labels)), Conflicts::new(&labels, graph));
        Self {
            labels,
            members,
            conflicts,
            settings: Settings::default(),
            rescorer: None,
            rivals: false,
        }
        .with(settings)
    }

    /// The same with other settings.
    pub fn with(self, settings: Settings) -> Result<Self> {
        settings.check()?;
        let rescorer = settings.rescorer.as_ref().and_then(|saved| saved.resolve(&self.labels));
        Ok(Self { settings, rescorer, ..self })
    }

    /// Also removes a label that scores well below another with the same parent, or with none.
    /// That suits a hierarchy that the model was not trained on.
    pub fn with_rivals(self) -> Self {
        Self { rivals: true, ..self }
    }

    /// The labels that it decides among.
    pub fn labels(&self) -> &LabelSet {
        &self.labels
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Decides one mention's types. Scores for ids outside the label set are passed over.
    pub fn decide(&self, scores: &Scores) -> Decision {
        let rescored = self.rescorer.as_ref().map(|fitted| fitted.choose(self.candidates(scores)));
        self.finish(
            self.select(scores, &self.settings, rescored.as_deref()),
            scores,
            &self.settings,
        )
    }

    /// The `count` best labels with the scores that [`Self::decide`] would give them, and then the
    /// `count` best domains.
    pub fn rank(&self, scores: &Scores, count: usize) -> Vec<ScoredLabel> {
        let mut ranked = self.best(scores, count.max(rescore::CANDIDATES), 0.0);
        if let Some(fitted) = &self.rescorer {
            let candidates = rescore::CANDIDATES.min(ranked.len());
            let (head, tail) = ranked.split_at_mut(candidates);
            fitted.rescore(head);
            let least = head.last().map_or(1.0, |last| last.1);
            tail.iter_mut().for_each(|entry| entry.1 = entry.1.min(least));
        }
        let labels = ranked.into_iter().take(count).map(|(id, s)| (self.labels.name(id).into(), s));
        let domains =
            scores.best_domains(count, 0.0).into_iter().map(|(id, s)| (id.to_string(), s));
        labels.chain(domains).map(|(label, score)| ScoredLabel { label, score }).collect()
    }

    fn best(&self, scores: &Scores, count: usize, floor: f32) -> Vec<(LabelId, f32)> {
        let mut best = scores.best_labels(count, floor);
        best.retain(|(id, _)| id.index() < self.labels.len());
        best
    }

    pub(crate) fn candidates(&self, scores: &Scores) -> Vec<(LabelId, f32)> {
        self.best(scores, rescore::CANDIDATES, 0.0)
    }

    /// The first step: the threshold, or what the rescorer chose in its place.
    pub(crate) fn select(
        &self,
        scores: &Scores,
        settings: &Settings,
        rescored: Option<&[(LabelId, f32)]>,
    ) -> Decision {
        let verdict =
            |reason| move |&(label, score): &(LabelId, f32)| Verdict { label, score, reason };
        let passing = self.best(scores, usize::MAX, settings.threshold);
        let has = |list: &[(LabelId, f32)], label| list.iter().any(|entry| entry.0 == label);
        let mut removed = Vec::new();
        let types = match rescored {
            _ if passing.is_empty() && settings.allow_none => Vec::new(),
            Some(chosen) => {
                let dropped = passing.iter().filter(|entry| !has(chosen, entry.0));
                removed.extend(dropped.map(verdict(Reason::Rescored)));
                let why =
                    |label| if has(&passing, label) { Reason::Threshold } else { Reason::Rescored };
                chosen.iter().map(|entry| verdict(why(entry.0))(entry)).collect()
            }
            None if passing.is_empty() => {
                self.best(scores, 1, 0.0).iter().map(verdict(Reason::Best)).collect()
            }
            None => passing.iter().map(verdict(Reason::Threshold)).collect(),
        };
        Decision { types, removed }
    }

    /// The steps after the first.
    pub(crate) fn finish(
        &self,
        mut decision: Decision,
        scores: &Scores,
        settings: &Settings,
    ) -> Decision {
        if let Some(missing) = settings.missing.filter(|_| !decision.types.is_empty()) {
            self.members.infer(missing, scores, &mut decision.types);
        }
        if let Some(level) = settings.neighbour_level {
            self.conflicts.remove(level, &self.labels, &mut decision);
        }
        self.add_parents(&mut decision.types);
        if self.rivals {
            rivals::remove(&self.labels, &mut decision);
        }
        let Decision { types, removed } = &mut decision;
        removed.retain(|gone| types.iter().all(|kept| kept.label != gone.label));
        decision
    }

    /// Closes the types under their parents. A parent is at least as likely as its child.
    fn add_parents(&self, types: &mut Vec<Verdict>) {
        let mut at = 0;
        while let Some(&child) = types.get(at) {
            let parent = self.labels.parent(child.label);
            let Some(label) = parent.filter(|&p| types[..at].iter().all(|kept| kept.label != p))
            else {
                at += 1;
                continue;
            };
            let later = types.iter().position(|kept| kept.label == label);
            let reason =
                later.map_or(Reason::Parent(child.label), |later| types.remove(later).reason);
            types.insert(at, Verdict { label, score: child.score, reason });
        }
    }

    /// A decision with names in place of its ids.
    pub fn name(&self, decision: &Decision) -> Typing {
        let name = |id| self.labels.name(id).to_owned();
        let named = |verdict: &Verdict| Verdict {
            label: name(verdict.label),
            score: verdict.score,
            reason: match verdict.reason {
                Reason::Threshold => Reason::Threshold,
                Reason::Best => Reason::Best,
                Reason::Rescored => Reason::Rescored,
                Reason::Missing(domain) => Reason::Missing(domain.to_string()),
                Reason::Parent(child) => Reason::Parent(name(child)),
                Reason::Neighbour(rival) => Reason::Neighbour(name(rival)),
            },
        };
        Decision {
            types: decision.types.iter().map(named).collect(),
            removed: decision.removed.iter().map(named).collect(),
        }
    }
}
