use std::path::Path;

use rustc_hash::FxHashMap;
use ufet_core::{Progress, phrase};

use crate::error::probability;
use crate::{Result, load_scored};

/// Any failure of an [`Nli`] source.
pub type NliError = Box<dyn std::error::Error + Send + Sync>;

/// A source of natural language inference scores.
pub trait Nli {
    /// For each pair of labels, the probability that [`sentence`] of the first contradicts
    /// [`sentence`] of the second.
    fn contradiction(
        &self,
        pairs: &[(&str, &str)],
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, NliError>;
}

/// The sentence that stands for a label.
pub fn sentence(label: &str) -> String {
    format!("The category is {}", phrase(label))
}

/// Scores that were computed elsewhere. A pair given one way round stands for both, and a pair
/// that is not given scores 0, unless none of those asked for is.
#[derive(Clone, Debug, Default)]
pub struct ScoreTable(FxHashMap<(String, String), f32>);

impl ScoreTable {
    /// A table of premise labels, hypothesis labels and their contradiction scores.
    pub fn new<S: Into<String>>(rows: impl IntoIterator<Item = (S, S, f32)>) -> Result<Self> {
        let entry = |(a, b, score): (S, S, f32)| Ok(((a.into(), b.into()), probability(score)?));
        rows.into_iter().map(entry).collect::<Result<_>>().map(Self)
    }

    /// Reads a file as [`load_scored`] does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(load_scored(path)?.into_iter().map(|row| (row.a, row.b, row.score)))
    }
}

impl Nli for ScoreTable {
    fn contradiction(
        &self,
        pairs: &[(&str, &str)],
        _: &dyn Progress,
    ) -> Result<Vec<f32>, NliError> {
        let get = |a: &str, b: &str| self.0.get(&(a.into(), b.into())).copied();
        let scores: Vec<_> = pairs.iter().map(|&(a, b)| get(a, b).or_else(|| get(b, a))).collect();
        match pairs.first().filter(|_| scores.iter().all(Option::is_none)) {
            Some(pair) => {
                Err(format!("the NLI scores hold none of the pairs, such as {pair:?}").into())
            }
            None => Ok(scores.into_iter().map(Option::unwrap_or_default).collect()),
        }
    }
}
