use std::path::Path;

use ndarray::Array2;
use ufet_core::{LabelId, LabelSet};
use ufet_embed::{LabelVectors, similarity};

use super::Report;
use crate::{Ontology, Result};

/// Adds, for each type, the `count` words of a vector file that are nearest to the mean of its
/// examples, or to its own words if none of its examples has a vector.
pub fn from_vectors(ontology: &mut Ontology, path: &Path, count: usize) -> Result<Report> {
    let types = ontology.labels().clone();
    let seeds = |id: LabelId| ontology.examples(id).iter().cloned().chain([types.words(id)]);
    let words = LabelSet::new(types.ids().flat_map(seeds))?;
    let vectors = LabelVectors::load(path, &words)?;
    let rows = similarity::normalised(vectors.matrix().to_owned());

    let (mut means, mut report) =
        (Array2::<f32>::zeros((types.len(), rows.ncols())), Report::default());
    for (id, mut mean) in types.ids().zip(means.rows_mut()) {
        for seeds in [ontology.examples(id), &[types.words(id)]] {
            if mean.iter().all(|&value| value == 0.0) {
                seeds
                    .iter()
                    .filter_map(|seed| words.id(seed))
                    .for_each(|seed| mean += &rows.row(seed.index()));
            }
        }
    }
    for (id, nearest) in types.ids().zip(ufet_embed::nearest_words(path, means.view(), count)?) {
        report.unmatched.extend(nearest.is_empty().then(|| types.name(id).into()));
        for (word, _) in nearest.iter().filter(|(word, _)| word.len() <= Ontology::MAX_EXAMPLE) {
            report.added += usize::from(ontology.add_example(id, word)?);
        }
    }
    Ok(report)
}
