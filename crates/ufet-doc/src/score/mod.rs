//! The measures of the Python package neleval, and NIST's type measures.

mod clusters;
mod overlap;
mod types;

use std::collections::BTreeMap;

use serde::Serialize;
use ufet_core::metrics::Prf;

pub use self::clusters::Counts;
use self::overlap::Overlap;
pub use self::types::{TypeMeasures, TypePair};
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

/// In the order of [`Measures::named`].
fn count(gold: &[&Row], system: &[&Row]) -> [Counts; 8] {
    let top_level = |row: &Row| {
        row.types.iter().filter(|name| !name.contains('.')).cloned().collect::<Vec<_>>()
    };
    let plain = Overlap::new(gold, system, |row| row.entity.clone(), |_| ());
    let typed = Overlap::new(gold, system, |row| row.entity.clone(), top_level);
    [
        clusters::mention_match(&plain),
        clusters::mention_match(&typed),
        clusters::mention_ceaf(&plain),
        clusters::mention_ceaf(&typed),
        clusters::entity_ceaf(&plain),
        clusters::b_cubed(&plain),
        clusters::muc(&plain),
        clusters::pairwise(&plain),
    ]
}

fn measure(gold: &[&Row], system: &[&Row]) -> Measures {
    let [
        strong_mention_match,
        strong_typed_mention_match,
        mention_ceaf,
        typed_mention_ceaf,
        entity_ceaf,
        b_cubed,
        muc,
        pairwise,
    ] = count(gold, system).map(Counts::prf);
    Measures {
        strong_mention_match,
        strong_typed_mention_match,
        mention_ceaf,
        typed_mention_ceaf,
        entity_ceaf,
        b_cubed,
        muc,
        pairwise,
    }
}

/// The type scores of the entities, and then of the mentions.
fn type_pairs(gold: &[&Row], system: &[&Row]) -> [Vec<TypePair>; 2] {
    let names: [fn(&Row) -> String; 2] = [|row| row.entity.clone(), Row::place];
    names.map(|name| types::pairs(&Overlap::new(gold, system, name, |_| ()), name))
}

/// Compares a system's mentions with the gold. Of several rows with one span, the first counts.
pub fn score(gold: &[Row], system: &[Row]) -> Report {
    let (gold, system) = (Vec::from_iter(gold), Vec::from_iter(system));
    let of_kind = |(kind, _)| {
        let [gold, system] = [&gold, &system]
            .map(|rows| Vec::from_iter(rows.iter().copied().filter(|row| row.kind == kind)));
        (kind, measure(&gold, &system))
    };
    let [cluster_types, mention_types] =
        type_pairs(&gold, &system).map(|pairs| types::mean(&pairs));
    Report {
        overall: measure(&gold, &system),
        cluster_types,
        mention_types,
        by_kind: Kind::ALL.map(of_kind).into(),
    }
}

/// The figures that a [`Report`] sums up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Details {
    /// Of each of neleval's measures.
    pub counts: BTreeMap<&'static str, Counts>,
    /// Each entity's type scores.
    pub entities: Vec<TypePair>,
    /// Each mention's.
    pub mentions: Vec<TypePair>,
}

/// What lies behind [`score`].
pub fn details(gold: &[Row], system: &[Row]) -> Details {
    let (gold, system) = (Vec::from_iter(gold), Vec::from_iter(system));
    let [entities, mentions] = type_pairs(&gold, &system);
    let names = measure(&[], &[]).named().map(|(name, _)| name);
    Details { counts: names.into_iter().zip(count(&gold, &system)).collect(), entities, mentions }
}
