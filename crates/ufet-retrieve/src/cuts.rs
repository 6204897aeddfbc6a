use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Ontology, Result, Vote};

/// The fewest votes that a type's own cut is fitted to.
const FEWEST: usize = 20;

/// The distances beyond which a mention is dropped. They are fitted once, so that one document's
/// result does not depend on the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cuts {
    /// A corpus's mean distance to the nearest example.
    pub mean: f32,
    /// What takes its place for some types, and for those under them.
    pub types: BTreeMap<String, f32>,
}

impl Cuts {
    /// The paper's cut: the mean distance of the votes on a corpus.
    pub fn from_corpus(votes: &[Vote]) -> Result<Self> {
        if votes.is_empty() {
            return Err(Error::Invalid("the corpus has no mentions".into()));
        }
        let sum: f64 = votes.iter().map(|vote| f64::from(vote.distance)).sum();
        Ok(Self { mean: (sum / votes.len() as f64) as f32, types: BTreeMap::new() })
    }

    /// Gives each type that has enough votes the cut that keeps the most right votes less wrong ones.
    pub fn fit_types(
        &mut self,
        ontology: &Ontology,
        judged: impl IntoIterator<Item = (Vote, bool)>,
    ) {
        let mut by_type = BTreeMap::<_, Vec<_>>::new();
        for (vote, right) in judged {
            for id in ontology.labels().lineage(vote.label) {
                by_type.entry(id).or_default().push((vote.distance, right));
            }
        }
        for (id, mut votes) in by_type.into_iter().filter(|(_, votes)| votes.len() >= FEWEST) {
            votes.sort_by(|a, b| a.0.total_cmp(&b.0));
            let gains = votes.iter().scan(0, |gain, &(distance, right)| {
                *gain += if right { 1 } else { -1 };
                Some((*gain, distance))
            });
            let best = gains.filter(|&(gain, _)| gain > 0).max_by_key(|&(gain, _)| gain);
            self.types.insert(ontology.labels().name(id).into(), best.map_or(0.0, |best| best.1));
        }
    }

    /// The cut of the first of a type's names, from its own upwards, that has one.
    pub(crate) fn of<'a>(&self, mut lineage: impl Iterator<Item = &'a str>) -> f32 {
        lineage.find_map(|name| self.types.get(name)).copied().unwrap_or(self.mean)
    }
}
