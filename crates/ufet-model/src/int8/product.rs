//! A linear layer in int8, on libtorch's integer product.

use std::ops::Range;

use aligned_vec::AVec;
use tch::{Device, Kind, Tensor};

use super::kernels::LANES;
use super::quantise::quantise;
use super::{Buffer, SCRATCH, Scratch, aligned, grow, kernels};
use crate::Result;
use crate::layers::Linear;

/// Rows of int8, each with its scale.
#[derive(Default)]
pub(super) struct Quantised {
    values: Buffer<i8>,
    scales: Vec<f32>,
    width: usize,
}

/// Takes the rows of a [`Quantised`] one after another.
pub(super) struct RowWriter<'a> {
    values: std::slice::ChunksExactMut<'a, i8>,
    scales: std::slice::IterMut<'a, f32>,
}

impl Quantised {
    pub fn reshape(&mut self, rows: usize, width: usize) {
        grow(&mut self.values, rows * width);
        self.scales.resize(rows, 0.0);
        self.width = width;
    }

    pub fn rows_mut(&mut self) -> RowWriter<'_> {
        RowWriter {
            values: self.values.0.chunks_exact_mut(self.width),
            scales: self.scales.iter_mut(),
        }
    }

    /// Quantises a matrix, a few rows at a time so that the copy stays in cache.
    fn fill(&mut self, matrix: &Tensor, buffer: &mut Buffer<f32>) -> Result<()> {
        let (rows, width) = matrix.size2()?;
        self.reshape(rows as usize, width as usize);
        let mut writer = self.rows_mut();
        for block in matrix.f_split(32, 0)? {
            let buffer = grow(buffer, block.numel());
            block.f_copy_data(buffer, block.numel())?;
            buffer.chunks_exact_mut(width as usize).for_each(|row| writer.push(row));
        }
        Ok(())
    }
}

impl RowWriter<'_> {
    /// Stores the next row, and leaves `row` scrambled.
    #[inline(always)]
    pub fn push(&mut self, row: &mut [f32]) {
        if let Some((values, scale)) = self.values.next().zip(self.scales.next()) {
            *scale = quantise(row, values);
        }
    }
}

/// The integer result of a product, with its rows' scales.
#[derive(Default)]
pub(super) struct Sums {
    values: Buffer<i32>,
    scales: Vec<f32>,
}

/// A linear layer's output, turned back into floats only as each part is needed.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    sums: &'a Sums,
    layer: &'a Int8Linear,
}

impl Product<'_> {
    pub fn rows(&self) -> usize {
        self.sums.scales.len()
    }

    pub fn width(&self) -> usize {
        self.layer.scales.len()
    }

    /// The values of `row` from `column` on.
    #[inline(always)]
    pub fn values(&self, row: usize, column: usize) -> impl Iterator<Item = f32> {
        let (width, scale) = (self.width(), self.sums.scales[row]);
        let sums = &self.sums.values.0[row * width..][column..width];
        let columns = self.layer.scales[column..].iter().zip(&self.layer.bias[column..]);
        sums.iter()
            .zip(columns)
            .map(move |(&sum, (&s, &bias))| (sum as f32 * scale).mul_add(s, bias))
    }

    /// Writes the values of `rows` in `width` columns from `column` on, a multiple of [`LANES`].
    #[inline(always)]
    pub fn block(&self, rows: Range<usize>, column: usize, width: usize, output: &mut [f32]) {
        for (row, output) in rows.zip(output.chunks_exact_mut(width)) {
            for (to, at) in
                output.as_chunks_mut::<LANES>().0.iter_mut().zip((column..).step_by(LANES))
            {
                *std::hint::black_box(to) = self.lanes(row, at);
            }
        }
    }

    #[inline(always)]
    fn lanes(&self, row: usize, column: usize) -> [f32; LANES] {
        let sums = &self.sums.values.0[row * self.width() + column..][..LANES];
        let (scales, bias) =
            (&self.layer.scales[column..][..LANES], &self.layer.bias[column..][..LANES]);
        let (scale, mut lanes) = (self.sums.scales[row], [0.0; LANES]);
        for lane in 0..LANES {
            lanes[lane] = (sums[lane] as f32 * scale).mul_add(scales[lane], bias[lane]);
        }
        lanes
    }
}

pub(crate) struct Int8Linear {
    /// Inputs by outputs: the layout that libtorch repacks fastest.
    weight: AVec<i8>,
    scales: AVec<f32>,
    bias: AVec<f32>,
}

/// Views a slice as a matrix.
///
/// # Safety
/// The tensor must be dropped before the slice, and not be written unless the slice may be.
unsafe fn matrix<T>(data: *const T, rows: usize, columns: usize, kind: Kind) -> Result<Tensor> {
    let (rows, columns) = (rows as i64, columns as i64);
    // SAFETY: passed on to the caller.
    Ok(unsafe {
        Tensor::f_from_blob(data.cast(), &[rows, columns], &[columns, 1], kind, Device::Cpu)
    }?)
}

fn transposed(values: &[i8], rows: usize, columns: usize) -> AVec<i8> {
    const TILE: usize = 64;
    let mut output = AVec::from_slice(0, &values[..rows * columns]);
    for (start, tile) in (0..).step_by(TILE).zip(values[..rows * columns].chunks(TILE * columns)) {
        for (column, line) in output.chunks_exact_mut(rows).enumerate() {
            for (to, from) in line[start..].iter_mut().zip(tile.chunks_exact(columns)) {
                *to = from[column];
            }
        }
    }
    output
}

impl Int8Linear {
    pub fn new(linear: Linear) -> Result<Self> {
        let Linear { weight, bias, .. } = linear.merged()?;
        let mut rows = Quantised::default();
        rows.fill(&weight, &mut Buffer::default())?;
        let outputs = rows.scales.len();
        Ok(Self {
            weight: transposed(&rows.values.0, outputs, rows.width),
            scales: AVec::from_slice(0, &rows.scales),
            bias: aligned(bias.as_ref(), outputs)?,
        })
    }

    pub(super) fn apply<'a>(
        &'a self,
        input: &Quantised,
        sums: &'a mut Sums,
    ) -> Result<Product<'a>> {
        let (rows, inputs, outputs) = (input.scales.len(), input.width, self.scales.len());
        assert_eq!(self.weight.len(), inputs * outputs, "shapes were checked on loading");
        grow(&mut sums.values, rows * outputs);
        sums.scales.clone_from(&input.scales);
        // SAFETY: each slice holds at least its matrix and outlives this statement, and only the
        // exclusively borrowed `sums` is written.
        unsafe {
            let left = matrix(input.values.0.as_ptr(), rows, inputs, Kind::Int8)?;
            let right = matrix(self.weight.as_ptr(), inputs, outputs, Kind::Int8)?;
            let output = matrix(sums.values.0.as_mut_ptr(), rows, outputs, Kind::Int)?;
            drop(left.f_internal_int_mm_out(&output, &right)?);
        }
        Ok(Product { sums, layer: self })
    }

    /// The layer on its own, from f32 to f32.
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        SCRATCH.with_borrow_mut(|Scratch { input: rows, sums, row, .. }| {
            rows.fill(input, row)?;
            let product = self.apply(rows, sums)?;
            let row = grow(row, product.rows() * product.width());
            kernels::dequantise(product, row);
            Ok(Tensor::f_from_slice(row)?.f_view([-1, product.width() as i64])?)
        })
    }
}
