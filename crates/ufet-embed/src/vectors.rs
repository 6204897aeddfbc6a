use std::path::Path;

use ndarray::{Array2, ArrayView2, Axis, aview1};
use ufet_core::{LabelId, LabelSet};

use crate::lexicon::{Found, Lexicon};
use crate::source::{self, Format};
use crate::{Error, Result, matrix_file, similarity};

/// How well a file covered the labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The labels that have a vector of their own.
    pub whole: usize,
    /// The labels that got the mean of their words' vectors.
    pub from_words: usize,
    /// The labels that have none.
    pub missing: Vec<String>,
    /// The file's words that stood there before; the first copy is used.
    pub repeated_words: usize,
    /// The file's words that are not UTF-8, and were passed over.
    pub undecodable_words: usize,
}

/// A vector for each label of a set. A label that has none has a row of zeros.
#[derive(Clone, Debug)]
pub struct LabelVectors {
    matrix: Array2<f32>,
    covered: Vec<LabelId>,
    coverage: Coverage,
}

impl LabelVectors {
    /// Takes a matrix with a row for each label.
    pub fn new(labels: &LabelSet, matrix: Array2<f32>) -> Result<Self> {
        if matrix.nrows() != labels.len() {
            let (rows, labels) = (matrix.nrows(), labels.len());
            return Err(Error::Invalid(format!("there are {rows} vectors for {labels} labels")));
        }
        let (mut covered, mut coverage) = (Vec::new(), Coverage::default());
        for (id, row) in labels.ids().zip(matrix.rows()) {
            if row.iter().any(|value| !value.is_finite()) {
                let (row, name) = (id.index() + 1, labels.name(id));
                return Err(Error::Invalid(format!(
                    "row {row}, of {name:?}, holds NaN or infinity"
                )));
            } else if row.iter().any(|&value| value != 0.0) {
                covered.push(id);
            } else {
                coverage.missing.push(labels.name(id).into());
            }
        }
        if covered.is_empty() {
            return Err(Error::Invalid("no label has a vector".into()));
        }
        coverage.whole = covered.len();
        Ok(Self { matrix, covered, coverage })
    }

    /// Reads the labels' vectors from a file, plain or compressed, whose format is told from its
    /// contents: GloVe, Numberbatch, fastText `.vec`, word2vec text or binary, or a `.npy` or
    /// safetensors matrix in label order.
    pub fn load(path: impl AsRef<Path>, labels: &LabelSet) -> Result<Self> {
        let path = path.as_ref();
        let (format, bytes) = source::open(path)?;
        let vectors = match format {
            Format::Npy => Self::new(labels, matrix_file::read_npy(path, bytes, labels.len())?),
            Format::Safetensors => {
                Self::new(labels, matrix_file::read_safetensors(path, bytes, labels.len())?)
            }
            Format::Words(layout) => {
                let mut lexicon = Lexicon::default();
                for (name, phrase) in labels.names().iter().zip(labels.phrases()) {
                    lexicon.want(name, phrase);
                }
                layout.read(path, bytes, &mut lexicon)?;
                Self::from_lexicon(labels, &lexicon)
            }
        };
        vectors.map_err(|cause| ufet_core::Error::file(path, cause).into())
    }

    fn from_lexicon(labels: &LabelSet, lexicon: &Lexicon) -> Result<Self> {
        let mut matrix = Array2::zeros((labels.len(), lexicon.dimensions));
        let mut from_words = 0;
        let names = labels.names().iter().zip(labels.phrases());
        for (mut row, (name, phrase)) in matrix.rows_mut().into_iter().zip(names) {
            let found = lexicon.find(name, phrase);
            if let Some(Found::Whole(vector) | Found::FromWords(vector)) = &found {
                row.assign(&aview1(vector));
                let counts = vector.iter().any(|&value| value != 0.0);
                from_words += usize::from(counts && matches!(found, Some(Found::FromWords(_))));
            }
        }
        let mut vectors = Self::new(labels, matrix)?;
        vectors.coverage = Coverage {
            whole: vectors.coverage.whole - from_words,
            from_words,
            repeated_words: lexicon.repeated,
            undecodable_words: lexicon.undecodable,
            ..vectors.coverage
        };
        Ok(vectors)
    }

    /// A row for each label, in order.
    pub fn matrix(&self) -> ArrayView2<'_, f32> {
        self.matrix.view()
    }

    /// The labels that have a vector, and a copy of just their rows.
    pub fn covered(&self) -> (&[LabelId], Array2<f32>) {
        let rows: Vec<_> = self.covered.iter().map(|id| id.index()).collect();
        (&self.covered, self.matrix.select(Axis(0), &rows))
    }

    /// How the labels were covered.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// The cosine similarity of two labels; 0 if either has no vector.
    pub fn similarity(&self, a: LabelId, b: LabelId) -> f32 {
        let pair = similarity::normalised(self.matrix.select(Axis(0), &[a.index(), b.index()]));
        pair.row(0).dot(&pair.row(1))
    }

    /// Each label's `count` nearest other labels by cosine similarity, nearest first.
    pub fn nearest(&self, count: usize) -> Vec<Vec<(LabelId, f32)>> {
        let (ids, rows) = self.covered();
        let rows = similarity::normalised(rows);
        let found = similarity::nearest(rows.view(), rows.view(), None, count.saturating_add(1));
        let mut nearest = vec![Vec::new(); self.matrix.nrows()];
        for (&id, found) in ids.iter().zip(found) {
            let others = found.into_iter().map(|(at, s)| (ids[at], s)).filter(|o| o.0 != id);
            nearest[id.index()] = others.take(count).collect();
        }
        nearest
    }
}
