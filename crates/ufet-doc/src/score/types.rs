//! NIST's measures of how well entities are typed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use ufet_core::metrics::ratio;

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

fn types<'a>(entity: &[&'a Row]) -> BTreeSet<&'a String> {
    entity.iter().flat_map(|row| &row.types).collect()
}

fn f1(gold: &[&Row], system: &[&Row]) -> f64 {
    let (gold, system) = (types(gold), types(system));
    ratio(2.0 * gold.intersection(&system).count() as f64, (gold.len() + system.len()) as f64)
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
        (1..).zip(hits).map(|(right, (rank, _))| f64::from(right) / f64::from(rank)).sum(),
        gold.len() as f64,
    )
}

pub(super) fn measure(overlap: &Overlap) -> TypeMeasures {
    let ([gold, system], pairs) = (&overlap.sides, overlap.align(|_, shared| shared));
    let mean = |score: fn(&[&Row], &[&Row]) -> f64| {
        let total = pairs.iter().map(|(pair, _)| score(&gold[pair[0]], &system[pair[1]])).sum();
        ratio(total, (gold.len() + system.len() - pairs.len()) as f64)
    };
    TypeMeasures {
        v1: mean(f1),
        v2: mean(|gold, system| average_precision(gold, system, |_| 1.0)),
        v3: mean(|gold, system| average_precision(gold, system, |row| row.confidence)),
    }
}
