use ndarray::{Array2, Axis};
use rayon::prelude::*;
use ufet_embed::similarity::{normalised, scan};

use crate::{Error, Result};

enum Kind {
    Cosine,
    /// Holds each row's squared length.
    Euclidean(Vec<f32>),
    Given,
}

/// The things to cluster, and how alike any two are.
pub struct Points {
    matrix: Array2<f32>,
    kind: Kind,
}

/// Whether sums of very many such values stay finite.
pub(crate) fn in_range(value: f32) -> bool {
    value.abs() < 1e30
}

fn check<'a>(mut values: impl Iterator<Item = &'a f32>) -> Result<()> {
    match values.find(|&&value| !in_range(value)) {
        Some(value) => Err(Error::Invalid(format!("cannot cluster with a value of {value:e}"))),
        None => Ok(()),
    }
}

impl Points {
    /// Rows compared by cosine. A zero row has similarity 0 to everything.
    pub fn cosine(rows: Array2<f32>) -> Result<Self> {
        check(rows.iter())?;
        Ok(Self { matrix: normalised(rows), kind: Kind::Cosine })
    }

    /// Rows compared by negative squared distance, which is scikit-learn's default.
    pub fn euclidean(mut rows: Array2<f32>) -> Result<Self> {
        // Centring keeps the distances, and spares them from cancellation far from the origin.
        if let Some(mean) = rows.mean_axis(Axis(0)) {
            rows -= &mean;
        }
        let squares: Vec<f32> = rows.rows().into_iter().map(|row| row.dot(&row)).collect();
        check(squares.iter())?;
        Ok(Self { matrix: rows, kind: Kind::Euclidean(squares) })
    }

    /// A square matrix whose row `i`, column `k` says how well `k` suits as the exemplar of `i`.
    pub fn similarities(matrix: Array2<f32>) -> Result<Self> {
        if !matrix.is_square() {
            let (rows, columns) = matrix.dim();
            return Err(Error::Invalid(format!(
                "expected a square matrix, found {rows} x {columns}"
            )));
        }
        check(matrix.iter())?;
        Ok(Self { matrix, kind: Kind::Given })
    }

    pub(crate) fn len(&self) -> usize {
        self.matrix.nrows()
    }

    pub(crate) fn similarity(&self, point: usize, exemplar: usize) -> f32 {
        let dot = || {
            let (a, b) = (self.matrix.row(point), self.matrix.row(exemplar));
            a.dot(&b)
        };
        match &self.kind {
            Kind::Cosine => dot(),
            Kind::Euclidean(squares) => distance(dot(), squares[point], squares[exemplar]),
            Kind::Given => self.matrix[[point, exemplar]],
        }
    }

    /// For each of `members`, the summed similarity of the others to it.
    pub(crate) fn attraction(&self, members: &[usize]) -> Vec<f64> {
        let pull = |k: usize| {
            members.iter().filter(move |&&i| i != k).map(move |&i| self.similarity(i, k))
        };
        members.par_iter().with_min_len(64).map(|&k| pull(k).map(f64::from).sum()).collect()
    }

    /// Shows `visit` each point's row of similarities, a stretch at a time, as [`scan`] does.
    pub(crate) fn scan<S: Default + Send>(
        &self,
        visit: impl Fn(usize, &mut S, usize, &[f32]) + Sync,
    ) -> Vec<S> {
        let rows = self.matrix.view();
        match &self.kind {
            Kind::Cosine => {
                scan(rows, rows, |point, state, start, row| visit(point, state, start, row))
            }
            Kind::Euclidean(squares) => scan(rows, rows, |point, state, start, row| {
                for (value, &square) in row.iter_mut().zip(&squares[start..]) {
                    *value = distance(*value, squares[point], square);
                }
                visit(point, state, start, row);
            }),
            Kind::Given => {
                let whole = |point| {
                    let mut state = S::default();
                    visit(point, &mut state, 0, &rows.row(point).to_vec());
                    state
                };
                (0..self.len()).into_par_iter().map(whole).collect()
            }
        }
    }
}

/// The negative squared distance, from a dot product and two squared lengths.
fn distance(dot: f32, a: f32, b: f32) -> f32 {
    (2.0 * dot - (a + b)).min(0.0)
}
