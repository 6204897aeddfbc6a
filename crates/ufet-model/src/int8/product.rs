//! A linear layer in int8.

use std::ops::Range;

use aligned_vec::AVec;
use tch::{Device, Kind, Tensor};

use super::kernels::LANES;
use super::onednn::Packed;
use super::quantise::{ZERO, quantise, to_signed};
use super::{Buffer, SCRATCH, Scratch, aligned, grow, kernels};
use crate::Result;
use crate::layers::Linear;

/// Rows of bytes that stand for their distance from [`ZERO`], each row with its scale.
#[derive(Default)]
pub(super) struct Quantised {
    values: Buffer<u8>,
    scales: Vec<f32>,
    width: usize,
}

/// Takes the rows of a [`Quantised`] one after another.
pub(super) struct RowWriter<'a> {
    values: std::slice::ChunksExactMut<'a, u8>,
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

    /// Quantises the rows of a matrix that comes in `blocks`.
    fn fill(
        &mut self,
        (rows, width): (i64, i64),
        blocks: impl Iterator<Item = Result<Tensor>>,
        buffer: &mut Buffer<f32>,
    ) -> Result<()> {
        self.reshape(rows as usize, width as usize);
        let mut writer = self.rows_mut();
        for block in blocks {
            let block = block?;
            let buffer = grow(buffer, block.numel());
            block.f_copy_data(buffer, block.numel())?;
            buffer.chunks_exact_mut(width as usize).for_each(|row| writer.push(row));
        }
        Ok(())
    }

    /// A view of the bytes.
    ///
    /// # Safety
    /// It must be dropped before `self` is changed, and never be written.
    unsafe fn view(&self, kind: Kind) -> Result<Tensor> {
        let (data, size) = (self.values.0.as_ptr(), [self.scales.len() as i64, self.width as i64]);
        // SAFETY: `reshape` made room for this size; the rest is passed on to the caller.
        Ok(unsafe { Tensor::f_from_blob(data, &size, &[size[1], 1], kind, Device::Cpu) }?)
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

/// The last product, with the scales that its rows still lack.
#[derive(Default)]
pub(super) struct Sums {
    values: Option<Tensor>,
    scales: Vec<f32>,
}

/// A linear layer's output, finished only as each part is needed.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    sums: &'a [f32],
    scales: &'a [f32],
    bias: &'a [f32],
}

impl Product<'_> {
    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn width(&self) -> usize {
        self.bias.len()
    }

    /// The values of `row` from `column` on.
    #[inline(always)]
    pub fn values(&self, row: usize, column: usize) -> impl Iterator<Item = f32> {
        let (width, scale) = (self.width(), self.scales[row]);
        let sums = &self.sums[row * width..][column..width];
        sums.iter().zip(&self.bias[column..]).map(move |(sum, &bias)| sum.mul_add(scale, bias))
    }

    /// Writes the values of `rows` in `width` columns from `column` on, a multiple of [`LANES`].
    #[inline(always)]
    pub fn block(&self, rows: Range<usize>, column: usize, width: usize, output: &mut [f32]) {
        let bias = self.bias[column..].as_chunks::<LANES>().0;
        for (row, output) in rows.zip(output.chunks_exact_mut(width)) {
            let sums = self.sums[row * self.width() + column..].as_chunks::<LANES>().0;
            let (scale, output) = (self.scales[row], output.as_chunks_mut::<LANES>().0);
            for ((to, &sums), &bias) in
                output.iter_mut().map(std::hint::black_box).zip(sums).zip(bias)
            {
                for lane in 0..LANES {
                    to[lane] = sums[lane].mul_add(scale, bias[lane]);
                }
            }
        }
    }
}

pub(crate) struct Int8Linear {
    packed: Packed,
    bias: AVec<f32>,
}

impl Int8Linear {
    pub fn new(linear: Linear) -> Result<Self> {
        /// The rows that are merged and quantised at once, so that their floats stay in cache.
        const BLOCK: i64 = 64;
        let (outputs, inputs) = linear.weight.size2()?;
        let block = |start: i64| linear.merged_rows(start, BLOCK.min(outputs - start));
        let packed = SCRATCH.with_borrow_mut(|Scratch { input: weight, row, .. }| {
            weight.fill((outputs, inputs), (0..outputs).step_by(BLOCK as usize).map(block), row)?;
            // The inputs' offset adds this much to every sum, and the product's bias takes it off.
            let rows = weight.values.0.chunks_exact_mut(weight.width).zip(&weight.scales);
            let offsets = rows.map(|(row, scale)| -f32::from(ZERO) * to_signed(row) as f32 * scale);
            let offsets: Vec<f32> = offsets.collect();
            // SAFETY: packing copies the bytes, and drops the view.
            Packed::new(unsafe { weight.view(Kind::Int8) }?, &weight.scales, &offsets)
        })?;
        Ok(Self { packed, bias: aligned(linear.bias.as_ref(), outputs as usize)? })
    }

    pub(super) fn apply<'a>(
        &'a self,
        input: &Quantised,
        sums: &'a mut Sums,
    ) -> Result<Product<'a>> {
        // Freed first, so that the allocator hands the same warm memory back.
        sums.values = None;
        sums.scales.clone_from(&input.scales);
        // SAFETY: the view is only read, and is gone after this statement.
        let values = self.packed.multiply(&unsafe { input.view(Kind::Uint8) }?)?;
        let values = sums.values.insert(values.f_contiguous()?);
        // SAFETY: it is a contiguous f32 tensor, which `sums` holds for as long as it is borrowed.
        let values =
            unsafe { std::slice::from_raw_parts(values.data_ptr().cast(), values.numel()) };
        Ok(Product { sums: values, scales: &sums.scales, bias: &self.bias })
    }

    /// The layer on its own, from f32 to f32.
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        SCRATCH.with_borrow_mut(|Scratch { input: rows, sums, row, .. }| {
            rows.fill(input.size2()?, std::iter::once(Ok(input.shallow_clone())), row)?;
            let product = self.apply(rows, sums)?;
            let row = grow(row, product.rows() * product.width());
            kernels::dequantise(product, row);
            Ok(Tensor::f_from_slice(row)?.f_view([-1, product.width() as i64])?)
        })
    }
}
