//! The words of a whole vector file that are nearest to some vectors.

use std::path::Path;

use ndarray::{Array2, ArrayView2};

use crate::similarity::{nearest, normalised};
use crate::source::{self, Format, Sink};
use crate::{Error, Result};

/// The words that are compared at a time.
const BLOCK: usize = 8192;

struct Search {
    queries: Array2<f32>,
    count: usize,
    best: Vec<Vec<(String, f32)>>,
    words: Vec<String>,
    values: Vec<f32>,
    dimensions: usize,
}

impl Search {
    fn compare(&mut self) {
        let (words, values) = (std::mem::take(&mut self.words), std::mem::take(&mut self.values));
        let Ok(keys) = Array2::from_shape_vec((words.len(), self.queries.ncols()), values) else {
            return;
        };
        let found = nearest(self.queries.view(), normalised(keys).view(), None, self.count);
        for (best, found) in self.best.iter_mut().zip(found) {
            let alike = found.into_iter().filter(|&(_, cosine)| cosine > 0.0);
            best.extend(alike.map(|(at, cosine)| (words[at].clone(), cosine)));
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            best.truncate(self.count);
        }
    }
}

impl Sink for Search {
    fn set_dimensions(&mut self, dimensions: usize) {
        self.dimensions = dimensions;
    }

    fn offer<E>(
        &mut self,
        word: &[u8],
        vector: impl FnOnce() -> Result<Vec<f32>, E>,
    ) -> Result<(), E> {
        let english =
            str::from_utf8(word).ok().map(|word| word.strip_prefix("/c/en/").unwrap_or(word));
        if let Some(word) = english.filter(|word| word.starts_with(char::is_alphabetic)) {
            self.words.push(word.replace('_', " "));
            self.values.extend(vector()?);
        }
        if self.words.len() == BLOCK {
            self.compare();
        }
        Ok(())
    }
}

/// For each query, the `count` words of a vector file with the greatest cosine above 0, greatest
/// first. The file is streamed.
pub fn nearest_words(
    path: &Path,
    queries: ArrayView2<f32>,
    count: usize,
) -> Result<Vec<Vec<(String, f32)>>> {
    let (best, queries) = (vec![Vec::new(); queries.nrows()], normalised(queries.to_owned()));
    let mut search =
        Search { queries, count, best, words: Vec::new(), values: Vec::new(), dimensions: 0 };
    match source::open(path)? {
        (Format::Words(layout), bytes) => layout.read(path, bytes, &mut search)?,
        _ => return Err(ufet_core::Error::file(path, "a matrix has no words").into()),
    }
    let (found, wanted) = (search.dimensions, search.queries.ncols());
    if found != wanted {
        return Err(Error::Invalid(format!(
            "the file has {found} dimensions, and the queries {wanted}"
        )));
    }
    search.compare();
    Ok(search.best)
}
