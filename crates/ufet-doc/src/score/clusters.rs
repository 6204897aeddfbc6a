//! The coreference measures. Each is a credit over a total, once for each side.

use serde::Serialize;
use ufet_core::metrics::{Prf, ratio};

use super::overlap::Overlap;

/// What a measure's precision and recall are made of, under neleval's names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Counts {
    /// The system's credit.
    pub ptp: f64,
    /// What it falls short by.
    pub fp: f64,
    /// The gold's credit.
    pub rtp: f64,
    /// What that falls short by.
    #[serde(rename = "fn")]
    pub fn_: f64,
}

impl Counts {
    pub(super) fn prf(self) -> Prf {
        Prf::new(ratio(self.ptp, self.ptp + self.fp), ratio(self.rtp, self.rtp + self.fn_))
    }
}

/// `credit` is a side's, and `due` that of one entity of the given size when all is right.
fn counts(overlap: &Overlap, credit: impl Fn(usize) -> f64, due: impl Fn(f64) -> f64) -> Counts {
    let due = |side: usize| overlap.sides[side].iter().map(|e| due(e.len() as f64)).sum::<f64>();
    let (rtp, ptp) = (credit(0), credit(1));
    Counts { ptp, fp: due(1) - ptp, rtp, fn_: due(0) - rtp }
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

pub(super) fn mention_match(overlap: &Overlap) -> Counts {
    counts(overlap, summed(overlap, |shared, _| shared), |size| size)
}

pub(super) fn b_cubed(overlap: &Overlap) -> Counts {
    counts(overlap, summed(overlap, |shared, size| shared * shared / size), |size| size)
}

pub(super) fn muc(overlap: &Overlap) -> Counts {
    counts(overlap, summed(overlap, |shared, _| shared - 1.0), |size| size - 1.0)
}

pub(super) fn pairwise(overlap: &Overlap) -> Counts {
    let pairs = |size: f64| size * (size - 1.0) / 2.0;
    counts(overlap, summed(overlap, |shared, _| pairs(shared)), pairs)
}

pub(super) fn mention_ceaf(overlap: &Overlap) -> Counts {
    counts(overlap, aligned(overlap, |_, shared| shared), |size| size)
}

pub(super) fn entity_ceaf(overlap: &Overlap) -> Counts {
    let dice = |[gold, system]: [usize; 2], shared: f64| {
        2.0 * shared / (overlap.size(0, gold) + overlap.size(1, system))
    };
    counts(overlap, aligned(overlap, dice), |_| 1.0)
}
