use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::{DomainId, Error, LabelId, Result};

/// A model's probabilities for one mention, dense or sparse.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores<'a> {
    labels: Row<'a>,
    domains: Row<'a>,
}

#[derive(Clone, Debug, PartialEq)]
enum Row<'a> {
    Dense(Cow<'a, [f32]>),
    /// Best first, and each position once.
    Sparse(Vec<(u32, f32)>),
}

fn check(scores: impl Iterator<Item = f32> + Clone) -> Result<()> {
    let wrong = |score: &f32| !((*score >= 0.0) & (*score <= 1.0));
    // The fold has no early exit, so that it compiles to vector instructions.
    if !scores.clone().fold(false, |any, score| any | wrong(&score)) {
        return Ok(());
    }
    Err(Error::Invalid(match scores.into_iter().find(wrong) {
        Some(score) if !score.is_nan() => {
            format!("the score {score} is not a probability; if these are logits, apply a sigmoid")
        }
        _ => "a score is NaN".into(),
    }))
}

/// Best first; ties go to the earlier position.
fn by_rank(a: &(u32, f32), b: &(u32, f32)) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

impl Row<'_> {
    fn sparse(mut entries: Vec<(u32, f32)>) -> Result<Self> {
        check(entries.iter().map(|entry| entry.1))?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(by_rank(a, b)));
        entries.dedup_by_key(|entry| entry.0);
        entries.sort_unstable_by(by_rank);
        Ok(Self::Sparse(entries))
    }

    /// Up to `count` of the best entries that score at least `floor`, best first.
    fn best(&self, count: usize, mut floor: f32) -> Vec<(u32, f32)> {
        const BLOCK: usize = 32;
        let values = match self {
            Self::Dense(values) => values,
            Self::Sparse(entries) => {
                return entries.iter().take(count).take_while(|e| e.1 >= floor).copied().collect();
            }
        };
        let mut kept = Vec::new();
        for (block, start) in values.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            if block.iter().fold(false, |any, &value| any | (value >= floor)) {
                kept.extend((start..).zip(block.iter().copied()).filter(|entry| entry.1 >= floor));
                if kept.len() / 2 > count {
                    floor = kept.select_nth_unstable_by(count, by_rank).1.1.next_up();
                    kept.truncate(count);
                }
            }
        }
        kept.sort_unstable_by(by_rank);
        kept.truncate(count);
        kept
    }

    fn get(&self, at: u32) -> Option<f32> {
        match self {
            Self::Dense(values) => values.get(at as usize).copied(),
            Self::Sparse(entries) => entries.iter().find(|entry| entry.0 == at).map(|e| e.1),
        }
    }
}

impl<'a> Scores<'a> {
    /// A score for every label, in order, and likewise for the domains, which may be none.
    pub fn dense(
        labels: impl Into<Cow<'a, [f32]>>,
        domains: impl Into<Cow<'a, [f32]>>,
    ) -> Result<Self> {
        let (labels, domains) = (labels.into(), domains.into());
        check(labels.iter().copied())?;
        check(domains.iter().copied())?;
        Ok(Self { labels: Row::Dense(labels), domains: Row::Dense(domains) })
    }

    /// Scores for some labels and some domains, in any order. A repeat keeps its best score.
    pub fn sparse(
        labels: impl IntoIterator<Item = (LabelId, f32)>,
        domains: impl IntoIterator<Item = (DomainId, f32)>,
    ) -> Result<Self> {
        Ok(Self {
            labels: Row::sparse(labels.into_iter().map(|(id, score)| (id.0, score)).collect())?,
            domains: Row::sparse(domains.into_iter().map(|(id, score)| (id.0, score)).collect())?,
        })
    }

    /// The mean of several models' scores, as an ensemble. What a model does not list counts 0.
    pub fn mean(all: &[Self]) -> Self {
        let mean = |row: for<'s> fn(&'s Self) -> &'s Row<'a>| {
            let mut sums = FxHashMap::<u32, f32>::default();
            for (at, score) in all.iter().flat_map(|scores| row(scores).best(usize::MAX, 0.0)) {
                *sums.entry(at).or_default() += score;
            }
            let mut means: Vec<_> =
                sums.into_iter().map(|(at, s)| (at, s / all.len() as f32)).collect();
            means.sort_unstable_by(by_rank);
            Row::Sparse(means)
        };
        Self { labels: mean(|scores| &scores.labels), domains: mean(|scores| &scores.domains) }
    }

    /// A small copy: the best `count` labels and domains, and the labels of `also`.
    pub fn shortlist(
        &self,
        count: usize,
        also: impl IntoIterator<Item = LabelId>,
    ) -> Scores<'static> {
        let mut labels = self.labels.best(count, 0.0);
        labels.extend(also.into_iter().filter_map(|id| Some((id.0, self.label(id)?))));
        labels.sort_unstable_by(by_rank);
        labels.dedup();
        Scores { labels: Row::Sparse(labels), domains: Row::Sparse(self.domains.best(count, 0.0)) }
    }

    /// Up to `count` of the best labels that score at least `floor`, best first.
    pub fn best_labels(&self, count: usize, floor: f32) -> Vec<(LabelId, f32)> {
        self.labels.best(count, floor).into_iter().map(|(at, s)| (LabelId(at), s)).collect()
    }

    /// Up to `count` of the best domains that score at least `floor`, best first.
    pub fn best_domains(&self, count: usize, floor: f32) -> Vec<(DomainId, f32)> {
        self.domains.best(count, floor).into_iter().map(|(at, s)| (DomainId(at), s)).collect()
    }

    /// The score of one label, if the model gave it one.
    pub fn label(&self, id: LabelId) -> Option<f32> {
        self.labels.get(id.0)
    }
}
