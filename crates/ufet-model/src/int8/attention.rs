//! Attention over one sequence, in f32, straight from the integer QKV product.
//!
//! Each query has a vector lane of its own, so that the softmax never sums across lanes.

use std::hint::black_box;
use std::ops::Range;

use super::kernels::LANES;
use super::product::{Product, RowWriter};
use super::quantise::ROUNDER;
use super::{Buffer, grow};
use crate::config::Attention;
use crate::simd::vectorised;

/// The rows that are summed at once: enough in flight to fill the multipliers.
const TILE: usize = 8;

type Lanes = [f32; LANES];

pub(super) struct Job<'a> {
    pub product: Product<'a>,
    pub kind: &'a Attention,
    /// A head's width.
    pub head: usize,
    pub tokens: &'a Range<usize>,
    pub queries: &'a Range<usize>,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// One head's queries, keys and values: a row for each token.
    qkv: [Buffer<f32>; 3],
    /// Some of those queries, a column each.
    columns: Buffer<f32>,
    /// Their scores, a row for each key.
    scores: Buffer<f32>,
    mixed: Buffer<f32>,
}

/// [`TILE`] sums: of each of `lines` times the factor that `factors` gives that sum.
#[inline(always)]
fn tile<'a>(
    lines: impl Iterator<Item = &'a Lanes>,
    factors: impl Iterator<Item = [f32; TILE]>,
    output: &mut [f32],
    stride: usize,
) {
    #[inline(always)]
    fn add_scaled(sums: &mut Lanes, factor: f32, line: &Lanes) {
        for lane in 0..LANES {
            sums[lane] = factor.mul_add(line[lane], sums[lane]);
        }
    }
    let mut sums = [[0.0; LANES]; TILE];
    for (&line, factors) in lines.zip(factors) {
        // Unrolled by hand: only then do the sums stay in registers.
        macro_rules! each {
            ($($at:literal)*) => { $(add_scaled(&mut sums[$at], factors[$at], &line);)* };
        }
        each!(0 1 2 3 4 5 6 7);
    }
    for (row, sums) in sums.iter().enumerate() {
        output[row * stride..][..LANES].copy_from_slice(sums);
    }
}

vectorised! {
    /// The scores of the first [`TILE`] keys.
    #[inline(never)]
    fn score(keys: &[f32], columns: &[Lanes], scores: &mut [f32]) {
        let key = |index: usize| &keys[index * columns.len()..][..columns.len()];
        let [a, b, c, d, e, f, g, h] = [key(0), key(1), key(2), key(3), key(4), key(5), key(6), key(7)];
        let factors = (0..columns.len()).map(|i| [a[i], b[i], c[i], d[i], e[i], f[i], g[i], h[i]]);
        tile(columns.iter(), factors, scores, LANES);
    }
}

vectorised! {
    /// One vector of the result, for one `half` of the queries.
    #[inline(never)]
    fn mix(weights: &[Lanes], half: usize, values: &[f32], head: usize, output: &mut [f32], stride: usize) {
        let factors = weights.iter().map(|row| row.as_chunks::<TILE>().0[half % 2]);
        let lines = (0..weights.len()).map(|key| &values[key * head..][..LANES].as_chunks().0[0]);
        tile(lines, factors, output, stride);
    }
}

/// 2 to the power `x`, for `x` up to 0, to a relative 1e-4.
#[inline(always)]
fn exp2(x: f32) -> f32 {
    let x = if x > -100.0 { x } else { -100.0 };
    let rounded = x + ROUNDER;
    let rest = x - (rounded - ROUNDER);
    let series = [0.055_504_11, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    let power = series.iter().fold(0.009_618_129_f32, |sum, &term| sum.mul_add(rest, term));
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

vectorised! {
    /// The softmax of `scale` times each column, in base 2.
    #[inline(never)]
    fn soften(scores: &mut [Lanes], scale: f32) {
        let (mut tops, mut sums) = ([f32::MIN; LANES], [0.0; LANES]);
        // Passing each row through `black_box` makes the compiler take it as one vector.
        for row in scores.iter().map(black_box) {
            for lane in 0..LANES {
                tops[lane] = if row[lane] > tops[lane] { row[lane] } else { tops[lane] };
            }
        }
        for row in scores.iter_mut().map(black_box) {
            for lane in 0..LANES {
                row[lane] = exp2((row[lane] - tops[lane]) * scale);
                sums[lane] += row[lane];
            }
        }
        sums.iter_mut().for_each(|sum| *sum = sum.recip());
        for row in scores.iter_mut().map(black_box) {
            for lane in 0..LANES {
                row[lane] *= sums[lane];
            }
        }
    }
}

vectorised! {
    /// Turns the first [`LANES`] of `rows` into columns, by four perfect shuffles of each square.
    #[inline(never)]
    fn transpose(rows: &[f32], columns: &mut [Lanes]) {
        let width = columns.len();
        let mut other = [[0.0; LANES]; LANES];
        for (square, start) in columns.as_chunks_mut::<LANES>().0.iter_mut().zip((0..).step_by(LANES)) {
            for (row, line) in square.iter_mut().enumerate() {
                line.copy_from_slice(&rows[row * width + start..][..LANES]);
            }
            for _ in 0..2 {
                shuffle(square, black_box(&mut other));
                shuffle(&other, black_box(square));
            }
        }
    }
}

#[inline(always)]
fn shuffle(from: &[Lanes; LANES], to: &mut [Lanes; LANES]) {
    let (front, back) = from.as_flattened().split_at(LANES * LANES / 2);
    for ((pair, a), b) in to.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(front).zip(back) {
        *pair = [*a, *b];
    }
}

/// Applies rotary positions to the rows of one head.
#[inline(always)]
fn rotate(rows: &mut [f32], head: usize, cos: &[f32], sin: &[f32]) {
    for ((row, cos), sin) in rows.chunks_exact_mut(head).zip(cos.chunks(head)).zip(sin.chunks(head))
    {
        let (front, back) = row.split_at_mut(head / 2);
        let halves = front.as_chunks_mut::<8>().0.iter_mut().zip(back.as_chunks_mut::<8>().0);
        let angles = cos.as_chunks::<8>().0.iter().zip(sin.as_chunks::<8>().0);
        for ((front, back), (&cos, &sin)) in halves.zip(angles) {
            let (a, b) = (*black_box(&mut *front), *back);
            for lane in 0..8 {
                front[lane] = a[lane].mul_add(cos[lane], b[lane] * sin[lane]);
                back[lane] = b[lane].mul_add(cos[lane], -a[lane] * sin[lane]);
            }
        }
    }
}

vectorised! {
    /// Outputs a row for each of the job's queries.
    pub(super) fn attend(job: &Job, scratch: &mut Scratch, output: &mut RowWriter) {
        let Job { product, kind, head, .. } = *job;
        let (length, width) = (job.tokens.len(), product.width() / 3);
        let (first, count) = (job.queries.start - job.tokens.start, job.queries.len());
        // Tiles overhang the last query and key. What they compute there is never used.
        let mut qkv = scratch.qkv.each_mut().map(|part| grow(part, (length + LANES) * head));
        let columns = grow(&mut scratch.columns, head * LANES).as_chunks_mut().0;
        let scores = grow(&mut scratch.scores, (length + TILE) * LANES);
        let mixed = grow(&mut scratch.mixed, (count + TILE) * width);
        let scale = std::f32::consts::LOG2_E / (head as f32).sqrt();

        for column in (0..width).step_by(head) {
            for (part, rows) in qkv.iter_mut().enumerate() {
                product.block(job.tokens.clone(), part * width + column, head, rows);
                if let Some(tables) = kind.rotation.as_ref().filter(|_| part < 2) {
                    rotate(&mut rows[..length * head], head, &tables.cos, &tables.sin);
                }
            }
            let [queries, keys, values] = &qkv;
            for done in (0..count).step_by(LANES) {
                transpose(&queries[(first + done) * head..], columns);
                for key in (0..length).step_by(TILE) {
                    score(&keys[key * head..], columns, &mut scores[key * LANES..]);
                }
                let scores = &mut scores.as_chunks_mut().0[..length];
                if length > kind.window + 1 {
                    for (key, row) in scores.iter_mut().enumerate() {
                        let far = |(_, query): &(_, usize)| key.abs_diff(*query) > kind.window;
                        row.iter_mut().zip(first + done..).filter(far).for_each(|(s, _)| *s = f32::MIN);
                    }
                }
                soften(scores, scale);
                for half in 0..(count - done).min(LANES).div_ceil(TILE) {
                    for at in (0..head).step_by(LANES) {
                        let to = &mut mixed[(done + half * TILE) * width + column + at..];
                        mix(scores, half, &values[at..], head, to, width);
                    }
                }
            }
        }
        for row in mixed.chunks_exact_mut(width).take(count) {
            output.push(row);
        }
    }
}
