use serde::Serialize;
use ufet_core::{LabelId, ScoredLabel};

/// Why a label was kept or removed. `L` names a label, and `D` a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "reason", content = "of")]
#[non_exhaustive]
pub enum Reason<L = LabelId, D = ufet_core::DomainId> {
    /// It reached the threshold.
    Threshold,
    /// None did, and it is the best.
    Best,
    /// Seen beside the mention's other scores, it came out on the other side of the cut.
    Rescored,
    /// This domain was predicted with none of its members.
    Missing(D),
    /// It stands above this label in the hierarchy.
    Parent(L),
    /// This more confident label excludes it.
    Neighbour(L),
}

/// A label, its score, and why it stands where it does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Verdict<L = LabelId, D = ufet_core::DomainId> {
    /// The label.
    pub label: L,
    /// From 0 to 1.
    pub score: f32,
    /// Left out of files where it is the threshold.
    #[serde(flatten, skip_serializing_if = "Reason::is_threshold")]
    pub reason: Reason<L, D>,
}

impl<L, D> Reason<L, D> {
    fn is_threshold(&self) -> bool {
        matches!(self, Self::Threshold)
    }
}

/// What was decided for one mention.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision<L = LabelId, D = ufet_core::DomainId> {
    /// Its types, most confident first.
    pub types: Vec<Verdict<L, D>>,
    /// The labels that a step took away.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Verdict<L, D>>,
}

/// A [`Decision`] with names in place of ids.
pub type Typing = Decision<String, String>;

impl Typing {
    /// The types' names, most confident first.
    pub fn labels(&self) -> Vec<&str> {
        self.types.iter().map(|kept| kept.label.as_str()).collect()
    }

    /// The types with their scores, as the metrics take them.
    pub fn scored(&self) -> Vec<ScoredLabel> {
        self.types.iter().map(|v| ScoredLabel { label: v.label.clone(), score: v.score }).collect()
    }
}
