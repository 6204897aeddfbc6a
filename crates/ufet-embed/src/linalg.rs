//! What needs LAPACK: principal components, and the weights of locally linear embedding.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use ndarray_linalg::{Eigh, Solve, UPLO};
use ufet_core::LabelId;

use crate::{Error, LabelVectors, Result};

fn lapack(error: ndarray_linalg::error::LinalgError) -> Error {
    Error::Invalid(format!("LAPACK: {error}"))
}

/// The rows, centred and projected on their first `components` principal axes.
pub fn pca(rows: ArrayView2<f32>, components: usize) -> Result<Array2<f32>> {
    let rows = rows.mapv(f64::from);
    let mean = rows.mean_axis(Axis(0)).filter(|mean| (1..=mean.len()).contains(&components));
    let mean = mean.filter(|mean| mean.iter().all(|value| value.is_finite())).ok_or_else(|| {
        let (count, width) = rows.dim();
        Error::Invalid(format!(
            "cannot take {components} components of {count} x {width} finite values"
        ))
    })?;
    let centred = rows - mean;
    let (_, axes) = centred.t().dot(&centred).eigh(UPLO::Lower).map_err(lapack)?;
    let mut axes = axes.slice(s![.., ..;-1]).slice(s![.., ..components]).to_owned();
    // An axis's sign is arbitrary; this fixes it across LAPACKs.
    for mut axis in axes.columns_mut() {
        let largest = axis.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        axis *= largest.map_or(1.0, f64::signum);
    }
    Ok(centred.dot(&axes).mapv(|value| value as f32))
}

/// For each label, weights that sum to 1 and best rebuild its vector from its `count` nearest.
pub fn lle_weights(vectors: &LabelVectors, count: usize) -> Result<Vec<Vec<(LabelId, f32)>>> {
    let matrix = vectors.matrix().mapv(f64::from);
    let solve = |(label, nearest): (usize, Vec<(LabelId, f32)>)| {
        if nearest.is_empty() {
            return Ok(nearest);
        }
        let rows: Vec<_> = nearest.iter().map(|(id, _)| id.index()).collect();
        let offsets = matrix.select(Axis(0), &rows) - matrix.row(label);
        let mut gram = offsets.dot(&offsets.t());
        // More neighbours than dimensions would leave the system singular.
        let ridge = 1e-3 * gram.diag().sum() + 1e-12;
        gram.diag_mut().mapv_inplace(|value| value + ridge);
        let weights = gram.solve_into(Array1::ones(rows.len())).map_err(lapack)?;
        Ok(nearest.iter().zip(&weights).map(|(n, w)| (n.0, (w / weights.sum()) as f32)).collect())
    };
    vectors.nearest(count).into_iter().enumerate().map(solve).collect()
}
