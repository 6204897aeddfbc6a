//! The steps between two products, a token at a time so that each stays in the nearest cache.

use super::PlainNorm;
use super::product::{Product, RowWriter};
use crate::simd::vectorised;

/// The floats in the widest vector register.
pub(super) const LANES: usize = 16;

/// Folds `values`, whose length is a multiple of [`LANES`], with one accumulator for each lane.
#[inline(always)]
fn fold_lanes(values: &[f32], start: f32, step: impl Fn(f32, f32) -> f32) -> [f32; LANES] {
    let mut lanes = [start; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            lanes[lane] = step(lanes[lane], chunk[lane]);
        }
    }
    // Keeps the compiler from narrowing the loop's vectors to suit the reduction that follows.
    std::hint::black_box(lanes)
}

/// Combines the lanes pairwise.
#[inline(always)]
fn reduce(mut lanes: [f32; LANES], join: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = join(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// GELU to within 3e-4, from a least-squares fit of the normal distribution that is exact at ±4.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    const FIT: [f32; 6] =
        [-1.623_982_8e-6, 4.845_326_5e-5, -8.186_871e-4, 8.793_744e-3, -6.461_571e-2, 0.397_909_73];
    let low = if x > -4.0 { x } else { -4.0 };
    let clamped = if low < 4.0 { low } else { 4.0 };
    let square = clamped * clamped;
    let odd = FIT.iter().fold(2.327_690_8e-8_f32, |sum, &term| sum.mul_add(square, term));
    low * clamped.mul_add(odd, 0.5)
}

vectorised! {
    pub(super) fn dequantise(product: Product, output: &mut [f32]) {
        for (index, row) in output.chunks_exact_mut(product.width()).enumerate() {
            for (to, value) in row.iter_mut().zip(product.values(index, 0)) {
                *to = value;
            }
        }
    }
}

vectorised! {
    /// GELU of as many columns as `row` is long, times the columns after them if there are any.
    pub(super) fn activate(product: Product, row: &mut [f32], mut output: RowWriter) {
        let inner = row.len();
        for index in 0..product.rows() {
            for (to, value) in row.iter_mut().zip(product.values(index, 0)) {
                *to = gelu(value);
            }
            for (to, gate) in row.iter_mut().zip(product.values(index, inner)) {
                *to *= gate;
            }
            output.push(row);
        }
    }
}

vectorised! {
    /// Adds `product` to the stream and outputs its LayerNorm; if `settle`, the stream takes it too.
    pub(super) fn add_and_normalise(
        product: Option<Product>,
        stream: &mut [f32],
        norm: &PlainNorm,
        settle: bool,
        row: &mut [f32],
        mut output: RowWriter,
    ) {
        let width = norm.weight.len();
        for (index, stream) in stream.chunks_exact_mut(width).enumerate() {
            if let Some(product) = product {
                for (to, value) in stream.iter_mut().zip(product.values(index, 0)) {
                    *to += value;
                }
            }
            let add = |a: f32, b: f32| a + b;
            let mean = reduce(fold_lanes(stream, 0.0, add), add) / width as f32;
            let squares = fold_lanes(stream, 0.0, |sum, x| (x - mean) * (x - mean) + sum);
            let scale = (reduce(squares, add) / width as f32 + norm.eps).sqrt().recip();
            let affine = norm.weight.iter().zip(&*norm.bias);
            for ((to, x), (weight, bias)) in row.iter_mut().zip(&*stream).zip(affine) {
                *to = ((x - mean) * scale).mul_add(*weight, *bias);
            }
            if settle {
                stream.copy_from_slice(row);
            }
            output.push(row);
        }
    }
}

#[cfg(test)]
mod tests {
    use tch::Tensor;

    use super::gelu;

    #[test]
    fn gelu_is_close_to_libtorchs_everywhere() {
        let inputs: Vec<f32> = (-900..900).map(|x| x as f32 / 100.0).chain([-1e4, 50.0]).collect();
        let exact = crate::layers::values(&Tensor::from_slice(&inputs).gelu("none")).unwrap();
        for (x, exact) in inputs.into_iter().zip(exact) {
            assert!((gelu(x) - exact).abs() < 4e-4, "gelu({x}) is {}, not {exact}", gelu(x));
        }
    }
}
