//! Neighbour removal: of two labels that exclude each other, the less confident goes.

use rustc_hash::FxHashMap;
use ufet_cn::NeighbourGraph;
use ufet_core::{LabelId, LabelSet};

use crate::{Decision, Reason, Verdict};

/// The graph's edges among the labels.
#[derive(Clone)]
pub(crate) struct Conflicts {
    scores: FxHashMap<(LabelId, LabelId), f32>,
    /// Whether a label or one above it has an edge.
    involved: Vec<bool>,
}

impl Conflicts {
    pub fn new(labels: &LabelSet, graph: &NeighbourGraph) -> Self {
        let (mut scores, mut has_edge) = (FxHashMap::default(), vec![false; labels.len()]);
        for (a, b, score) in graph.edges() {
            let Some((a, b)) = labels.id(a).zip(labels.id(b)) else { continue };
            // A label cannot exclude what it implies.
            if !labels.lineage(a).any(|id| id == b) && !labels.lineage(b).any(|id| id == a) {
                scores.insert((a.min(b), a.max(b)), score);
                (has_edge[a.index()], has_edge[b.index()]) = (true, true);
            }
        }
        let involved = labels.ids().map(|id| labels.lineage(id).any(|id| has_edge[id.index()]));
        Self { scores, involved: involved.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.scores.is_empty()
    }

    /// Goes down by confidence, and keeps a label unless a kept one excludes it. Parents are added
    /// later, so they count as part of their children here.
    pub fn remove(&self, level: f32, labels: &LabelSet, decision: &mut Decision) {
        let edge = |a: LabelId, b: LabelId| {
            self.scores.get(&(a.min(b), a.max(b))).is_some_and(|&score| score >= level)
        };
        let involved = |label: LabelId| self.involved[label.index()];
        let Decision { types, removed } = decision;
        let mut kept = 0;
        for at in 0..types.len() {
            let verdict = types[at];
            let rivals = if involved(verdict.label) { &types[..kept] } else { &[] };
            let excludes =
                |rival: &LabelId| labels.lineage(verdict.label).any(|id| edge(id, *rival));
            match rivals.iter().flat_map(|rival| labels.lineage(rival.label)).find(excludes) {
                Some(rival) => {
                    removed.push(Verdict { reason: Reason::Neighbour(rival), ..verdict })
                }
                None => {
                    types[kept] = verdict;
                    kept += 1;
                }
            }
        }
        types.truncate(kept);
    }
}
