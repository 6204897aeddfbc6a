//! NIST's measures of how well entities are typed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use ufet_core::metrics::{Prf, ratio};

use super::overlap::Overlap;
use crate::rufes::Row;

/// Means over all entities, from 0 to 1. One that is aligned with none scores 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TypeMeasures {
    /// F1 of the two sets of types.
    pub v1: f64,
    /// Average precision, with the system's types ranked by their mentions.
    pub v2: f64,
    /// Average precision, with them ranked by summed confidence.
    pub v3: f64,
}

/// The type scores of a gold entity and the system's that is aligned with it, or of one alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "they are ids, and the parts of `TypeMeasures`")]
pub struct TypePair {
    pub document: String,
    pub gold: Option<String>,
    pub system: Option<String>,
    pub v1: Prf,
    pub v2: f64,
    pub v3: f64,
}

fn types<'a>(entity: &[&'a Row]) -> BTreeSet<&'a String> {
    entity.iter().flat_map(|row| &row.types).collect()
}

fn shared_types(gold: &[&Row], system: &[&Row]) -> Prf {
    let (gold, system) = (types(gold), types(system));
    let shared = gold.intersection(&system).count() as f64;
    Prf::new(ratio(shared, system.len() as f64), ratio(shared, gold.len() as f64))
}

fn average_precision(gold: &[&Row], system: &[&Row], weight: fn(&Row) -> f64) -> f64 {
    let mut totals = BTreeMap::<&String, f64>::new();
    for row in system {
        row.types.iter().for_each(|name| *totals.entry(name).or_default() += weight(row));
    }
    // The sort is stable, so ties stay in the order of names, with a parent before its children.
    let (mut ranked, gold) = (Vec::from_iter(totals), types(gold));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let hits = (1..).zip(ranked).filter(|(_, (name, _))| gold.contains(name));
    ratio(
        (1..)
            .zip(hits)
            .fold(0.0, |sum, (right, (rank, _))| sum + f64::from(right) / f64::from(rank)),
        gold.len() as f64,
    )
}

/// The aligned entities, and then the others of each side.
pub(super) fn pairs(overlap: &Overlap, name: fn(&Row) -> String) -> Vec<TypePair> {
    let mut left = overlap.sides.each_ref().map(|side| BTreeSet::from_iter(0..side.len()));
    // Of equally good alignments, the one with the ids that sort first is taken.
    let names =
        overlap.sides.each_ref().map(|side| Vec::from_iter(side.iter().map(|rows| name(rows[0]))));
    let mut sorted = names.concat();
    sorted.sort_unstable();
    let lateness = |name: &String| {
        1e-4 * sorted.partition_point(|other| other < name) as f64 / sorted.len() as f64
    };
    let worth = |[gold, system]: [usize; 2], shared| {
        shared - lateness(&names[0][gold]) - lateness(&names[1][system])
    };
    let aligned = overlap.align(worth).into_iter();
    let mut places =
        Vec::from_iter(aligned.map(|(pair, _)| [0, 1].map(|side| left[side].take(&pair[side]))));
    places.extend(
        left[0]
            .iter()
            .map(|&at| [Some(at), None])
            .chain(left[1].iter().map(|&at| [None, Some(at)])),
    );
    let pair = |places: [Option<usize>; 2]| {
        let [gold, system] =
            [0, 1].map(|side| places[side].map_or(&[][..], |at| &overlap.sides[side][at]));
        TypePair {
            document: gold
                .first()
                .or(system.first())
                .map(|row| row.document.clone())
                .unwrap_or_default(),
            gold: gold.first().map(|row| name(row)),
            system: system.first().map(|row| name(row)),
            v1: shared_types(gold, system),
            v2: average_precision(gold, system, |_| 1.0),
            v3: average_precision(gold, system, |row| row.confidence),
        }
    };
    places.into_iter().map(pair).collect()
}

pub(super) fn mean(pairs: &[TypePair]) -> TypeMeasures {
    let mean =
        |score: fn(&TypePair) -> f64| ratio(pairs.iter().map(score).sum(), pairs.len() as f64);
    TypeMeasures { v1: mean(|pair| pair.v1.f1), v2: mean(|pair| pair.v2), v3: mean(|pair| pair.v3) }
}
