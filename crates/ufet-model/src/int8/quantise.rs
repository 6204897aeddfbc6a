//! From a row of floats to int8.
//!
//! Transformers keep a few channels far larger than the rest, and one scale for the row would
//! round the rest away. So activations and weights alike first pass the same Hadamard rotation,
//! which leaves their products unchanged and spreads each large channel over many.

use crate::simd::vectorised;

/// The channels that each one is spread over. A row's length must be a multiple of it.
pub(super) const SPREAD: usize = 16;

/// The byte that stands for 0. The processor multiplies unsigned bytes by signed ones.
pub(super) const ZERO: u8 = 128;

/// Adding this leaves a small float's nearest integer in the low bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
fn mix_quarters(a: &mut [f32], b: &mut [f32], c: &mut [f32], d: &mut [f32]) -> u32 {
    let mut largest = 0;
    for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
        let (ab, ba, cd, dc) = (*a + *b, *a - *b, *c + *d, *c - *d);
        (*a, *b, *c, *d) = (ab + cd, ba + dc, ab - cd, ba - dc);
        // Sizes order as their bits do, and an integer maximum vectorises.
        let size = |value: &f32| value.abs().to_bits();
        largest = largest.max(size(a).max(size(b)).max(size(c).max(size(d))));
    }
    largest
}

/// A four-point Hadamard transform across the row's quarters. Returns the largest size's bits.
#[inline(always)]
fn mix(row: &mut [f32]) -> u32 {
    let quarter = row.len() / 4;
    let (front, back) = row.split_at_mut(2 * quarter);
    let ((a, b), (c, d)) = (front.split_at_mut(quarter), back.split_at_mut(quarter));
    mix_quarters(a, b, c, d)
}

vectorised! {
    /// Rotates `row` in place, rounds it into `output`, and returns the scale.
    pub(super) fn quantise(row: &mut [f32], output: &mut [u8]) -> f32 {
        mix(row);
        let mut largest = 0;
        for quarter in row.chunks_exact_mut(row.len() / 4) {
            largest = largest.max(mix(quarter));
        }
        let step = f32::from_bits(largest).max(1e-20) / 127.0;
        let inverse = step.recip();
        for (output, value) in output.iter_mut().zip(row) {
            *output = value.mul_add(inverse, ROUNDER + f32::from(ZERO)).to_bits() as u8;
        }
        // The unnormalised transform lengthened the row by this much.
        step / (SPREAD as f32).sqrt()
    }
}

vectorised! {
    /// Rewrites a quantised row in two's complement, and returns its sum.
    pub(super) fn to_signed(row: &mut [u8]) -> i32 {
        row.iter_mut().for_each(|byte| *byte ^= ZERO);
        row.iter().map(|&byte| i32::from(byte as i8)).sum()
    }
}
