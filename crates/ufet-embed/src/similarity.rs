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
    // A few queries would leave threads idle, so the keys are shared out instead.
    let parts = rayon::current_num_threads().div_ceil(queries.nrows().div_ceil(QUERY_TILE).max(1));
    let size = keys.nrows().div_ceil(parts).max(1);
    let keep = |best: &mut Vec<(usize, f32)>, key: usize, value: f32| {
        let place = best.partition_point(|other| other.1 >= value);
        if place < count {
            best.truncate(count - 1);
            best.insert(place, (key, value));
        }
    };
    let search = |first: usize| {
        let part = keys.slice(s![first..keys.nrows().min(first + size), ..]);
        scan(queries, part, |_, best: &mut Vec<(usize, f32)>, start, row| {
            if let Some(offsets) = offsets {
                row.iter_mut().zip(&offsets[first + start..]).for_each(|(value, o)| *value += o);
            }
            let floor = best.get(count.wrapping_sub(1)).map_or(f32::MIN, |worst| worst.1);
            at_least(row, floor, |at, value| keep(best, first + start + at, value));
        })
    };
    let found: Vec<_> = (0..keys.nrows()).into_par_iter().step_by(size).map(search).collect();
    let mut nearest = vec![Vec::new(); queries.nrows()];
    for part in found {
        for (best, found) in nearest.iter_mut().zip(part) {
            found.into_iter().for_each(|(key, value)| keep(best, key, value));
        }
    }
    nearest
}
