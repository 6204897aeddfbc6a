//! The pairs that reach the lowest preference: one similarity pass for all levels.

use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use rayon::prelude::*;
use ufet_core::Progress;
use ufet_embed::similarity::at_least;

use crate::{Error, Points, Preference, Result, Settings};

/// An edge and, at worst, its two messages.
const BYTES_PER_PAIR: u64 = 16;
const SAMPLE: usize = 20_000;

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub similarity: f32,
    pub to: u32,
}

/// Each point's edges to other points, most similar first. A level uses a prefix of each row.
pub(crate) struct Graph {
    rows: Vec<Vec<Edge>>,
    diagonal: Vec<f32>,
}

/// An integer that orders as the float does, and back.
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

impl Graph {
    pub fn new(points: &Points, settings: &Settings, progress: &dyn Progress) -> Result<Self> {
        let count = points.len();
        let floor = floor(points, settings)?;
        let finished = AtomicU64::new(0);
        let rows = points.scan(|point, edges: &mut Vec<Edge>, start, row| {
            at_least(row, floor, |at, similarity| {
                if start + at != point {
                    edges.push(Edge { similarity, to: (start + at) as u32 });
                }
            });
            if start + row.len() == count {
                let rank = |edge: &Edge| !ordered(edge.similarity.to_bits() as i32);
                edges.sort_unstable_by_key(|edge| i64::from(rank(edge)) << 32 | i64::from(edge.to));
                edges.shrink_to_fit();
                let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
                progress.report("comparing vectors", done, count as u64);
            }
        });
        Ok(Self {
            rows,
            diagonal: (0..count).map(|point| points.similarity(point, point)).collect(),
        })
    }

    /// Each point's edges that reach `preference`.
    pub fn above(&self, preference: f32) -> Vec<&[Edge]> {
        let reach = |row: &[Edge]| row.partition_point(|edge| edge.similarity >= preference);
        self.rows.par_iter().map(|row| &row[..reach(row)]).collect()
    }

    /// The median of the whole matrix, which the floor lies below.
    pub fn median(&self) -> f32 {
        let cells = self.rows.len().pow(2);
        let largest = |rank: usize| {
            let float = |key: i64| f32::from_bits(ordered(key as i32) as u32);
            let key = |value: f32| i64::from(ordered(value.to_bits() as i32));
            let (mut low, mut high) = (key(f32::MIN), key(f32::MAX));
            while low < high {
                let middle = (low + high + 1) >> 1;
                let value = float(middle);
                let edges: usize = self.above(value).iter().map(|row| row.len()).sum();
                if edges + self.diagonal.iter().filter(|&&own| own >= value).count() > rank {
                    low = middle;
                } else {
                    high = middle - 1;
                }
            }
            float(low)
        };
        if cells == 0 { 0.0 } else { f32::midpoint(largest((cells - 1) / 2), largest(cells / 2)) }
    }
}

/// A similarity that no level's preference lies below. It refuses a problem that is too dense,
/// judging by a sample of the pairs.
fn floor(points: &Points, settings: &Settings) -> Result<f32> {
    let (count, mut rng) = (points.len(), Rng::with_seed(0));
    let cells = count * count;
    let pair = |at| match cells {
        ..=SAMPLE => points.similarity(at / count, at % count),
        _ => points.similarity(rng.usize(..count), rng.usize(..count)),
    };
    let mut sample: Vec<f32> = (0..cells.min(SAMPLE)).map(pair).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let lowest = settings.levels.iter().map(|level| match level.preference {
        Preference::Value(value) => value,
        Preference::Median if cells <= SAMPLE => f32::MIN,
        // Eight standard errors below the median, less what rounding may differ by.
        Preference::Median => {
            let value = sample[SAMPLE * 47 / 100];
            value - 1e-4 * value.abs().max(sample[SAMPLE / 100].abs())
        }
    });
    let floor = lowest.fold(f32::MAX, f32::min);
    let passing = sample.iter().filter(|&&value| value >= floor).count();
    let pairs = (cells as f64 * passing as f64 / sample.len().max(1) as f64) as u64;
    let (bytes, limit) = (pairs.saturating_mul(BYTES_PER_PAIR), settings.max_memory);
    if bytes > limit { Err(Error::TooDense { pairs, bytes, limit }) } else { Ok(floor) }
}
