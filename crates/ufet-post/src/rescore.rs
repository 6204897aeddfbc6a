//! Calibrated scores from a mention's own best scores, and the set with the best expected F1.
//!
//! A logistic model judges each candidate by the shape of the scores, by the label, and by the
//! labels that score beside it. That last part is where entailment (athlete raises person) and
//! exclusion are learned.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use ufet_core::{LabelId, LabelSet};

use crate::logistic::{self, Sample, sigmoid};

/// The best labels of a mention that are looked at.
pub(crate) const CANDIDATES: usize = 30;
/// The score from which a label is context for the others.
const CONTEXT: f32 = 0.1;
/// The share of the dev set's likely labels that a label set must hold for the fit to carry over.
const COVERAGE: f32 = 0.8;
/// The values that the expected-F1 rule's slack is chosen from.
pub(crate) const SLACKS: [f32; 6] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Feature<L> {
    Shape(u8),
    /// The candidate is this label.
    Label(L),
    /// This label scores beside the candidate.
    Context(L),
    /// The candidate is the first, and the second scores beside it.
    Pair(L, L),
}

impl<L> Feature<L> {
    fn try_map<'a, M>(&'a self, map: impl Fn(&'a L) -> Option<M>) -> Option<Feature<M>> {
        Some(match self {
            Self::Shape(index) => Feature::Shape(*index),
            Self::Label(label) => Feature::Label(map(label)?),
            Self::Context(label) => Feature::Context(map(label)?),
            Self::Pair(label, context) => Feature::Pair(map(label)?, map(context)?),
        })
    }
}

/// Shows `visit` each candidate's features. The factors set how far the prior lets each kind move.
fn features(candidates: &[(LabelId, f32)], mut visit: impl FnMut(usize, Feature<LabelId>, f32)) {
    let logit = |score: f32| {
        let score = score.clamp(1e-4, 1.0 - 1e-4);
        (score / (1.0 - score)).ln()
    };
    let mut rest: f32 = candidates.iter().map(|candidate| candidate.1).sum();
    let (mass, top) = ((rest + 1e-3).ln() - 1.5, candidates.first().map_or(0.0, |c| logit(c.1)));
    for (at, &(label, score)) in candidates.iter().enumerate() {
        rest -= score;
        let (own, rank) = (logit(score), ((at + 1) as f32).ln() - 2.0);
        let shape =
            [2.0, own / 2.0, score, own.max(0.0) / 2.0, mass, mass * own / 2.0, rank, top / 5.0];
        for (index, value) in (0..).zip(shape.into_iter().chain([(rest + 0.1).ln()])) {
            visit(at, Feature::Shape(index), value);
        }
        visit(at, Feature::Label(label), 0.3);
        for &(other, weight) in candidates.iter().take_while(|other| other.1 > CONTEXT) {
            if other != label {
                visit(at, Feature::Context(other), 0.15 * weight);
                visit(at, Feature::Pair(label, other), 0.3 * weight);
            }
        }
    }
}

/// A rescoring model, as it is saved: by label names, so that it carries over to other label sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rescorer {
    /// Stands for the gold labels beyond the candidates; the more, the larger the sets.
    slack: f32,
    /// How often each label was likely on the dev set.
    seen: BTreeMap<String, u32>,
    weights: Vec<(Feature<String>, f32)>,
}

impl Rescorer {
    /// The model over `labels`, unless they lack too much of what it has seen.
    pub(crate) fn resolve(&self, labels: &LabelSet) -> Option<Fitted> {
        let known = self.seen.iter().filter(|(name, _)| labels.id(name).is_some());
        let total: f32 = self.seen.values().map(|&count| count as f32).sum();
        let weight = |(feature, weight): &(Feature<String>, f32)| {
            Some((feature.try_map(|name| labels.id(name))?, *weight))
        };
        (known.map(|(_, &count)| count as f32).sum::<f32>() >= COVERAGE * total).then(|| Fitted {
            slack: self.slack,
            weights: self.weights.iter().filter_map(weight).collect(),
        })
    }
}

/// A rescoring model over one label set.
#[derive(Clone)]
pub(crate) struct Fitted {
    slack: f32,
    weights: FxHashMap<Feature<LabelId>, f32>,
}

impl Fitted {
    /// Replaces the scores, and ranks the candidates again.
    pub fn rescore(&self, candidates: &mut [(LabelId, f32)]) {
        let mut logits = [0.0; CANDIDATES];
        features(candidates, |at, feature, value| {
            logits[at] += self.weights.get(&feature).map_or(0.0, |weight| weight * value);
        });
        rerank(candidates, logits);
    }

    pub fn choose(&self, mut candidates: Vec<(LabelId, f32)>) -> Vec<(LabelId, f32)> {
        self.rescore(&mut candidates);
        candidates.truncate(best_count(&candidates, self.slack));
        candidates
    }
}

fn rerank(candidates: &mut [(LabelId, f32)], logits: impl IntoIterator<Item = f32>) {
    candidates.iter_mut().zip(logits).for_each(|(candidate, logit)| candidate.1 = sigmoid(logit));
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
}

/// How many of the ranked candidates give the best expected F1.
pub(crate) fn best_count(ranked: &[(LabelId, f32)], slack: f32) -> usize {
    let gold = ranked.iter().map(|candidate| candidate.1).sum::<f32>() + slack;
    let (mut right, mut best) = (0.0, (f32::MIN, 0));
    for (count, (_, score)) in (1..).zip(ranked) {
        right += score;
        if right / (count as f32 + gold) > best.0 {
            best = (right / (count as f32 + gold), count);
        }
    }
    best.1
}

/// A dev set, laid out for fitting.
pub(crate) struct Design {
    candidates: Vec<Vec<(LabelId, f32)>>,
    samples: Vec<Vec<Sample>>,
    columns: FxHashMap<Feature<LabelId>, u32>,
}

impl Design {
    pub fn new<'a>(rows: impl Iterator<Item = (Vec<(LabelId, f32)>, &'a [LabelId])>) -> Self {
        let mut design =
            Self { candidates: vec![], samples: vec![], columns: FxHashMap::default() };
        for (candidates, gold) in rows {
            let mut samples: Vec<Sample> =
                candidates.iter().map(|c| (vec![], gold.contains(&c.0))).collect();
            features(&candidates, |at, feature, value| {
                let next = design.columns.len() as u32;
                samples[at].0.push((*design.columns.entry(feature).or_insert(next), value));
            });
            design.candidates.push(candidates);
            design.samples.push(samples);
        }
        design
    }

    fn fit(&self, include: impl Fn(usize) -> bool) -> Vec<f32> {
        let rows = self.samples.iter().enumerate().filter(|&(row, _)| include(row));
        logistic::fit(
            &rows.flat_map(|(_, samples)| samples).collect::<Vec<_>>(),
            self.columns.len(),
        )
    }

    /// Each mention's candidates, rescored by a model that has not seen it.
    pub fn cross_validate(&self) -> Vec<Vec<(LabelId, f32)>> {
        const FOLDS: usize = 5;
        // Unbroken stretches, since neighbouring mentions often share a sentence.
        let fold = |row: usize| row * FOLDS / self.samples.len();
        let models: Vec<_> = (0..FOLDS).map(|held| self.fit(|row| fold(row) != held)).collect();
        let mut rescored = self.candidates.clone();
        for (row, (candidates, samples)) in rescored.iter_mut().zip(&self.samples).enumerate() {
            rerank(candidates, samples.iter().map(|s| logistic::logit(&models[fold(row)], &s.0)));
        }
        rescored
    }

    /// The model fitted to every mention.
    pub fn rescorer(&self, labels: &LabelSet, slack: f32) -> Rescorer {
        let fitted = self.fit(|_| true);
        let weight = |(feature, &column): (&Feature<LabelId>, &u32)| {
            let weight = fitted[column as usize];
            // Most pairs are seen once and move nothing; leaving them out keeps the file small.
            let matters = weight.abs() > 0.1 || matches!(feature, Feature::Shape(_));
            let named = feature.try_map(|&id| matters.then(|| labels.name(id).to_owned()))?;
            Some((named, (weight * 1e3).round() / 1e3))
        };
        let mut weights: Vec<_> = self.columns.iter().filter_map(weight).collect();
        weights.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut seen = BTreeMap::new();
        for &(id, _) in self.candidates.iter().flatten().filter(|candidate| candidate.1 > CONTEXT) {
            *seen.entry(labels.name(id).to_owned()).or_default() += 1;
        }
        Rescorer { slack, seen, weights }
    }
}
