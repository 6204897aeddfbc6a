use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;
use ufet_core::{Domains, Example};

use crate::{Error, Result, pairs};

/// Unordered pairs of different labels that might be neighbours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidates(BTreeSet<(String, String)>);

/// Every two of `names`, the lesser first.
fn pairs_of<S: AsRef<str>>(names: &[S]) -> impl Iterator<Item = (&str, &str)> {
    let names = names.iter().map(AsRef::as_ref);
    names.clone().flat_map(move |a| names.clone().filter(move |b| a < *b).map(move |b| (a, b)))
}

impl Candidates {
    /// The most pairs that domains may hold.
    pub const MAX_PAIRS: usize = 20_000_000;

    /// The given pairs, each once.
    pub fn new<S: AsRef<str>>(pairs: impl IntoIterator<Item = (S, S)>) -> Self {
        let ordered = |(a, b): (S, S)| {
            let (a, b) = (a.as_ref(), b.as_ref());
            (a != b).then(|| (a.min(b).into(), a.max(b).into()))
        };
        Self(pairs.into_iter().filter_map(ordered).collect())
    }

    /// Every pair that shares a domain.
    pub fn from_domains(domains: &Domains) -> Result<Self> {
        match domains.members().iter().map(|d| d.len() * d.len().saturating_sub(1) / 2).sum() {
            count if count > Self::MAX_PAIRS => Err(Error::TooManyPairs(count)),
            _ => Ok(Self::new(domains.members().iter().flat_map(|members| pairs_of(members)))),
        }
    }

    /// Reads JSON Lines with `a` and `b`, or two tab-separated columns.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(pairs::read(path.as_ref(), false)?.into_iter().map(|row| (row.a, row.b))))
    }

    /// Drops the pairs that `example` has together, as they cannot exclude each other.
    ///
    /// Pass training examples only.
    pub fn veto(&mut self, example: &Example) {
        for (a, b) in pairs_of(&example.labels) {
            self.0.remove(&(a.into(), b.into()));
        }
    }

    /// Keeps the pairs whose labels both stand in one of `lists`.
    pub fn keep_together<S: AsRef<str>>(&mut self, lists: &[Vec<S>]) {
        let together: FxHashSet<_> = lists.iter().flat_map(|list| pairs_of(list)).collect();
        self.0.retain(|(a, b)| together.contains(&(a, b)));
    }

    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The pairs, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(a, b)| (a.as_str(), b.as_str()))
    }
}
