//! In a hierarchy, the labels under one parent are rivals.

use ufet_core::LabelSet;

use crate::{Decision, Reason, Verdict};

/// The share of its best sibling's score that a label needs.
const SHARE: f32 = 0.8;

/// Removes each label that is well behind a sibling, and the labels under it.
/// The types must be closed under their parents, with each parent before its children.
pub(crate) fn remove(labels: &LabelSet, decision: &mut Decision) {
    for verdict in std::mem::take(&mut decision.types) {
        let parent = labels.parent(verdict.label);
        let orphaned = parent.filter(|&p| decision.types.iter().all(|kept| kept.label != p));
        let gone = orphaned.and_then(|p| decision.removed.iter().rfind(|gone| gone.label == p));
        let mut siblings = decision.types.iter().filter(|kept| labels.parent(kept.label) == parent);
        let rival = siblings.find(|kept| SHARE * kept.score > verdict.score);
        match gone.map(|gone| gone.reason).or(rival.map(|rival| Reason::Neighbour(rival.label))) {
            Some(reason) => decision.removed.push(Verdict { reason, ..verdict }),
            None => decision.types.push(verdict),
        }
    }
}
