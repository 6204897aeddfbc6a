//! Dot products of many rows with many rows, in tiles, so that the whole matrix is never held.

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

const QUERY_TILE: usize = 512;
const KEY_TILE: usize = 1024;

/// The rows at unit length, which makes dot products cosines. A zero row stays zero.
pub fn normalised(mut rows: Array2<f32>) -> Array2<f32> {
    for mut row in rows.rows_mut() {
        let length = row.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
        if length > 0.0 {
            row.mapv_inplace(|value| (f64::from(value) / length) as f32);
        }
    }
    rows
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) =
        (a.as_chunks::<16>(), b.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// As [`multiply`], for so few queries that packing the keys would take longer than the products.
fn multiply_few(queries: ArrayView2<f32>, keys: ArrayView2<f32>, output: &mut Vec<f32>) {
    let (Some(few), Some(many), depth @ 1..) = (queries.as_slice(), keys.as_slice(), keys.ncols())
    else {
        return multiply(queries, keys, output);
    };
    assert_eq!(depth, queries.ncols(), "queries and keys must have the same width");
    output.clear();
    output
        .extend(few.chunks(depth).flat_map(|query| many.chunks(depth).map(|key| dot(query, key))));
}

/// Writes `queries` times the transpose of `keys` into `output`.
///
/// Not through ndarray, whose product goes to BLAS once any crate in the build asks for that.
fn multiply(queries: ArrayView2<f32>, keys: ArrayView2<f32>, output: &mut Vec<f32>) {
    let ((rows, depth), columns) = (queries.dim(), keys.nrows());
    assert_eq!(depth, keys.ncols(), "queries and keys must have the same width");
    output.resize(rows * columns, 0.0);
    let (q, k) = (queries.strides(), keys.strides());
    let (a, b, c) = (queries.as_ptr(), keys.as_ptr(), output.as_mut_ptr());
    // SAFETY: the sizes and strides are those of live views, and `output` was just sized to fit.
    unsafe {
        matrixmultiply::sgemm(
            rows,
            depth,
            columns,
            1.,
            a,
            q[0],
            q[1],
            b,
            k[1],
            k[0],
            0.,
            c,
            columns as isize,
            1,
        );
    }
}

/// Folds each query's dot products with all keys into a state of its own, in parallel.
///
/// `visit` gets the query's index, its state, a key's index, and the products with the keys from
/// that one on. The result is the same on any number of threads.
///
/// # Panics
/// If the queries and the keys differ in width.
pub fn scan<S: Default + Send>(
    queries: ArrayView2<f32>,
    keys: ArrayView2<f32>,
    visit: impl Fn(usize, &mut S, usize, &mut [f32]) + Sync,
) -> Vec<S> {
    let mut states: Vec<S> = (0..queries.nrows()).map(|_| S::default()).collect();
    let multiply = if queries.nrows() <= 2 { multiply_few } else { multiply };
    let tiles = states.par_chunks_mut(QUERY_TILE).enumerate().with_max_len(1);
    tiles.for_each(|(tile, states)| {
        let (first, mut products) = (tile * QUERY_TILE, Vec::new());
        let queries = queries.slice(s![first..first + states.len(), ..]);
        for start in (0..keys.nrows()).step_by(KEY_TILE) {
            let keys = keys.slice(s![start..keys.nrows().min(start + KEY_TILE), ..]);
            multiply(queries, keys, &mut products);
            let rows = products.chunks_exact_mut(keys.nrows());
            for ((query, state), row) in (first..).zip(states.iter_mut()).zip(rows) {
                visit(query, state, start, row);
            }
        }
    });
    states
}

/// Calls `found` with the offset and value of each of `values` that is at least `floor`.
/// It is quick where few are.
#[inline]
pub fn at_least(values: &[f32], floor: f32, mut found: impl FnMut(usize, f32)) {
    const BLOCK: usize = 32;
    for (block, start) in values.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
        if block.iter().fold(false, |any, &value| any | (value >= floor)) {
            let passing = (0..).zip(block).map(|(bit, &value)| u32::from(value >= floor) << bit);
            let mut bits: u32 = passing.fold(0, |all, bit| all | bit);
            while bits != 0 {
                let at = bits.trailing_zeros() as usize;
                found(start + at, block[at]);
                bits &= bits - 1;
            }
        }
    }
}

/// For each query, the `count` keys with the largest dot product plus `offsets`, largest first.
///
/// With offsets of minus half each key's squared length, these are the nearest in Euclidean
/// distance.
///
/// # Panics
/// If the queries and the keys differ in width, or there is not an offset for each key.
pub fn nearest(
    queries: ArrayView2<f32>,
    keys: ArrayView2<f32>,
    offsets: Option<&[f32]>,
    count: usize,
) -> Vec<Vec<(usize, f32)>> {
    extremes(queries, keys, offsets, count).into_iter().map(|found| found.largest).collect()
}

/// The two ends of one query's products with all keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Extremes {
    /// The keys with the largest, largest first.
    pub largest: Vec<(usize, f32)>,
    /// The least.
    pub least: f32,
}

impl Default for Extremes {
    fn default() -> Self {
        Self { largest: Vec::new(), least: f32::INFINITY }
    }
}

impl Extremes {
    fn keep(&mut self, count: usize, key: usize, value: f32) {
        let place = self.largest.partition_point(|other| other.1 >= value);
        if place < count {
            self.largest.truncate(count - 1);
            self.largest.insert(place, (key, value));
        }
    }
}

/// As [`nearest`], and with each query's least value too.
///
/// # Panics
/// As [`nearest`].
pub fn extremes(
    queries: ArrayView2<f32>,
    keys: ArrayView2<f32>,
    offsets: Option<&[f32]>,
    count: usize,
) -> Vec<Extremes> {
    // Whole tiles of queries would leave threads idle, so the keys are shared out too.
    let size = keys.nrows().div_ceil(rayon::current_num_threads()).max(KEY_TILE);
    let search = |first: usize| {
        let part = keys.slice(s![first..keys.nrows().min(first + size), ..]);
        scan(queries, part, |_, found: &mut Extremes, start, row| {
            if let Some(offsets) = offsets {
                row.iter_mut().zip(&offsets[first + start..]).for_each(|(value, o)| *value += o);
            }
            let floor = found.largest.get(count.wrapping_sub(1)).map_or(f32::MIN, |worst| worst.1);
            at_least(row, floor, |at, value| found.keep(count, first + start + at, value));
            if row.iter().fold(false, |any, &value| any | (value < found.least)) {
                found.least = row.iter().copied().fold(found.least, f32::min);
            }
        })
    };
    let parts: Vec<_> = (0..keys.nrows()).into_par_iter().step_by(size).map(search).collect();
    let mut all = vec![Extremes::default(); queries.nrows()];
    for part in parts {
        for (whole, Extremes { largest, least }) in all.iter_mut().zip(part) {
            largest.into_iter().for_each(|(key, value)| whole.keep(count, key, value));
            whole.least = whole.least.min(least);
        }
    }
    all
}
