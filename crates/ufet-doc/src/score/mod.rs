//! The measures of the Python package neleval, and NIST's type measures.

mod clusters;
mod overlap;
mod types;

use std::collections::BTreeMap;

use serde::Serialize;
use ufet_core::metrics::Prf;

use self::overlap::Overlap;
pub use self::types::TypeMeasures;
use crate::rufes::{Kind, Row};

/// neleval's measures, from 0 to 1. A mention's type is its set of top-level types.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measures {
    /// Of mentions with the right span.
    pub strong_mention_match: Prf,
    /// Of those with the right type too.
    pub strong_typed_mention_match: Prf,
    /// Of the mentions shared by entities that are aligned one to one.
    pub mention_ceaf: Prf,
    /// Of those with the right type too.
    pub typed_mention_ceaf: Prf,
    /// Of the aligned entities, each counted by how far it overlaps.
    pub entity_ceaf: Prf,
    /// Of each mention's fellow mentions.
    pub b_cubed: Prf,
    /// Of the fewest links that join each entity.
    pub muc: Prf,
    /// Of all pairs within each entity.
    pub pairwise: Prf,
}

impl Measures {
    /// Each measure, under neleval's name.
    pub fn named(&self) -> [(&'static str, Prf); 8] {
        [
            ("strong_mention_match", self.strong_mention_match),
            ("strong_typed_mention_match", self.strong_typed_mention_match),
            ("mention_ceaf", self.mention_ceaf),
            ("typed_mention_ceaf", self.typed_mention_ceaf),
            ("entity_ceaf", self.entity_ceaf),
            ("b_cubed", self.b_cubed),
            ("muc", self.muc),
            ("pairwise", self.pairwise),
        ]
    }
}

/// Everything that is measured of one system.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// Over all mentions.
    #[serde(flatten)]
    pub overall: Measures,
    /// NIST's measures of the entities' types.
    pub cluster_types: TypeMeasures,
    /// The same, with each mention as an entity of its own.
    pub mention_types: TypeMeasures,
    /// Over each kind of mention alone, on both sides.
    pub by_kind: BTreeMap<Kind, Measures>,
}

fn measure(gold: &[&Row], system: &[&Row]) -> Measures {
    let top_level = |row: &Row| {
        row.types.iter().filter(|name| !name.contains('.')).cloned().collect::<Vec<_>>()
    };
    let plain = Overlap::new(gold, system, |row| row.entity.clone(), |_| ());
    let typed = Overlap::new(gold, system, |row| row.entity.clone(), top_level);
    Measures {
        strong_mention_match: clusters::mention_match(&plain),
        strong_typed_mention_match: clusters::mention_match(&typed),
        mention_ceaf: clusters::mention_ceaf(&plain),
        typed_mention_ceaf: clusters::mention_ceaf(&typed),
        entity_ceaf: clusters::entity_ceaf(&plain),
        b_cubed: clusters::b_cubed(&plain),
        muc: clusters::muc(&plain),
        pairwise: clusters::pairwise(&plain),
    }
}

/// Compares a system's mentions with the gold. Of several rows with one span, the first counts.
pub fn score(gold: &[Row], system: &[Row]) -> Report {
    let (gold, system) = (Vec::from_iter(gold), Vec::from_iter(system));
    let of_kind = |(kind, _)| {
        let [gold, system] = [&gold, &system]
            .map(|rows| Vec::from_iter(rows.iter().copied().filter(|row| row.kind == kind)));
        (kind, measure(&gold, &system))
    };
    Report {
        overall: measure(&gold, &system),
        cluster_types: types::measure(&Overlap::new(
            &gold,
            &system,
            |row| row.entity.clone(),
            |_| (),
        )),
        mention_types: types::measure(&Overlap::new(
            &gold,
            &system,
            |row| row.span.clone(),
            |_| (),
        )),
        by_kind: Kind::ALL.map(of_kind).into(),
    }
}
