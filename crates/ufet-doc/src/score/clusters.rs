//! The coreference measures. Each is a credit over a total, once for each side.

use ufet_core::metrics::{Prf, ratio};

use super::overlap::Overlap;

/// `credit` is a side's, and `due` that of one entity of the given size when all is right.
fn prf(overlap: &Overlap, credit: impl Fn(usize) -> f64, due: impl Fn(f64) -> f64) -> Prf {
    let share = |side: usize| {
        ratio(credit(side), overlap.sides[side].iter().map(|e| due(e.len() as f64)).sum())
    };
    Prf::new(share(1), share(0))
}

/// A side's credit, summed over the pairs of entities that share some mentions.
fn summed(overlap: &Overlap, credit: impl Fn(f64, f64) -> f64) -> impl Fn(usize) -> f64 {
    move |side| {
        overlap
            .shared
            .iter()
            .map(|(pair, &n)| credit(n as f64, overlap.size(side, pair[side])))
            .sum()
    }
}

fn aligned(overlap: &Overlap, worth: impl Fn([usize; 2], f64) -> f64) -> impl Fn(usize) -> f64 {
    let total: f64 = overlap.align(worth).iter().map(|(_, worth)| worth).sum();
    move |_| total
}

pub(super) fn mention_match(overlap: &Overlap) -> Prf {
    prf(overlap, summed(overlap, |shared, _| shared), |size| size)
}

pub(super) fn b_cubed(overlap: &Overlap) -> Prf {
    prf(overlap, summed(overlap, |shared, size| shared * shared / size), |size| size)
}

pub(super) fn muc(overlap: &Overlap) -> Prf {
    prf(overlap, summed(overlap, |shared, _| shared - 1.0), |size| size - 1.0)
}

pub(super) fn pairwise(overlap: &Overlap) -> Prf {
    let pairs = |size: f64| size * (size - 1.0) / 2.0;
    prf(overlap, summed(overlap, |shared, _| pairs(shared)), pairs)
}

pub(super) fn mention_ceaf(overlap: &Overlap) -> Prf {
    prf(overlap, aligned(overlap, |_, shared| shared), |size| size)
}

pub(super) fn entity_ceaf(overlap: &Overlap) -> Prf {
    let dice = |[gold, system]: [usize; 2], shared: f64| {
        2.0 * shared / (overlap.size(0, gold) + overlap.size(1, system))
    };
    prf(overlap, aligned(overlap, dice), |_| 1.0)
}
