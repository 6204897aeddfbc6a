//! The measures of entity typing, in percent.
//!
//! ```
//! use ufet_core::metrics::Tally;
//!
//! let mut tally = Tally::default();
//! tally.add(&["a", "b"], &["a"]);
//! tally.add(&["c"], &[]);
//! tally.add(&["a"], &["a", "b", "c", "d"]);
//! let measures = tally.measures();
//! assert_eq!((measures.macro_average.precision, measures.macro_average.recall), (62.5, 50.0));
//! ```

use serde::{Deserialize, Serialize};

use crate::labels::distinct;
use crate::{DomainId, Example, LabelSet, ScoredLabel};

/// Precision, recall and their harmonic mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prf {
    /// The share of what is predicted that is right.
    pub precision: f64,
    /// The share of the gold that is predicted.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

/// `part` over `whole`, or 0 if there is no whole.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 && part != 0.0 { part / whole } else { 0.0 }
}

fn percent(part: f64, whole: usize) -> f64 {
    100.0 * ratio(part, whole as f64)
}

impl Prf {
    /// Computes the mean.
    pub fn new(precision: f64, recall: f64) -> Self {
        Self { precision, recall, f1: ratio(2.0 * precision * recall, precision + recall) }
    }
}

/// How well predicted label sets match the gold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// Precision over the mentions with a prediction, and recall over those with gold labels.
    #[serde(rename = "macro")]
    pub macro_average: Prf,
    /// Over all labels of all mentions.
    pub micro: Prf,
    /// The mean of each mention's F1, over the mentions with a gold or a predicted label.
    pub example_f1: f64,
    /// The share of those mentions whose sets are exactly right.
    pub strict: f64,
}

/// Running sums, a mention at a time.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    precision: f64,
    recall: f64,
    f1: f64,
    with_prediction: usize,
    with_gold: usize,
    with_either: usize,
    exact: usize,
    right: usize,
    predicted: usize,
    gold: usize,
}

impl Tally {
    /// Adds a mention; neither list may repeat a label.
    pub fn add<T: PartialEq>(&mut self, gold: &[T], predicted: &[T]) {
        let right = predicted.iter().filter(|label| gold.contains(label)).count();
        self.add_counts(right, gold.len(), predicted.len());
    }

    /// Adds a mention by its numbers of right, gold and predicted labels.
    pub fn add_counts(&mut self, right: usize, gold: usize, predicted: usize) {
        if gold + predicted == 0 {
            return;
        }
        self.precision += ratio(right as f64, predicted as f64);
        self.recall += ratio(right as f64, gold as f64);
        self.f1 += ratio(2.0 * right as f64, (gold + predicted) as f64);
        self.with_prediction += usize::from(predicted > 0);
        self.with_gold += usize::from(gold > 0);
        self.with_either += 1;
        self.exact += usize::from(right == gold && right == predicted);
        self.right += right;
        self.predicted += predicted;
        self.gold += gold;
    }

    /// The measures so far; zeros where there is nothing to measure.
    pub fn measures(&self) -> Measures {
        let right = self.right as f64;
        Measures {
            macro_average: Prf::new(
                percent(self.precision, self.with_prediction),
                percent(self.recall, self.with_gold),
            ),
            micro: Prf::new(percent(right, self.predicted), percent(right, self.gold)),
            example_f1: percent(self.f1, self.with_either),
            strict: percent(self.exact as f64, self.with_either),
        }
    }
}

/// The measures within each granularity.
///
/// In UFET's list these are its first 9 labels, the next 121 and the rest. In a hierarchy they
/// are the first level, the second and all below.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Breakdown {
    /// The broadest labels.
    pub general: Measures,
    /// The middle.
    pub fine: Measures,
    /// The narrowest.
    pub ultra_fine: Measures,
}

/// Each label's granularity, from 0 to 2, if the set has any.
fn granularities(labels: &LabelSet) -> Option<Vec<usize>> {
    const UFET_GENERAL: &str = "person group organization location entity time object event place";
    const UFET_FINE_END: usize = 130;
    let general = UFET_GENERAL.split(' ');
    if labels.len() > UFET_FINE_END && labels.names()[..9].iter().eq(general) {
        let grain = |at| usize::from(at >= 9) + usize::from(at >= UFET_FINE_END);
        return Some((0..labels.len()).map(grain).collect());
    }
    let depths: Vec<_> = labels.ids().map(|id| labels.lineage(id).take(3).count() - 1).collect();
    depths.iter().any(|&depth| depth > 0).then_some(depths)
}

/// Everything that is measured of one system on one data set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// Over all labels.
    #[serde(flatten)]
    pub overall: Measures,
    /// The mean reciprocal rank of a mention's gold labels; one that is not listed counts 0.
    pub mrr: f64,
    /// The expected calibration error of the listed scores above 0.1, in bins of 0.1.
    pub calibration_error: f64,
    /// The number of mentions.
    pub mentions: usize,
    /// The mentions with no gold label.
    pub unlabelled_mentions: usize,
    /// The gold labels outside the label set, which still count against recall.
    pub unlisted_gold_labels: usize,
    /// By granularity, if the label set has one.
    #[serde(flatten)]
    pub breakdown: Option<Breakdown>,
}

fn is_plain(name: &&str) -> bool {
    DomainId::parse(name).is_none()
}

/// A mention's gold labels, and its predicted ones, best first. Domains are not among them.
pub(crate) fn compared(example: &Example, types: &[ScoredLabel]) -> [Vec<String>; 2] {
    let mut ranked = Vec::from_iter(types);
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    let gold = distinct(example.labels.iter().map(String::as_str).filter(is_plain));
    [gold, distinct(ranked.iter().map(|entry| &*entry.label).filter(is_plain))]
}

/// Scores each mention's predicted labels against the gold. Domain labels are passed over.
pub fn evaluate<'a>(
    pairs: impl IntoIterator<Item = (&'a Example, &'a [ScoredLabel])>,
    labels: Option<&LabelSet>,
) -> Evaluation {
    let grains = labels.and_then(granularities);
    let grain = |name: &str| Some(grains.as_ref()?[labels?.id(name)?.index()]);
    let (mut overall, mut by_grain) = (Tally::default(), <[Tally; 3]>::default());
    let (mut mentions, mut unlisted_gold_labels, mut reciprocal) = (0, 0, 0.0);
    // For each bin, how far the scores run above the truth, and how many there are.
    let mut bins = [(0.0, 0); 10];
    for (example, types) in pairs {
        let sides = compared(example, types);
        let [gold, predicted] =
            sides.each_ref().map(|names| Vec::from_iter(names.iter().map(String::as_str)));
        overall.add(&gold, &predicted);
        for (level, tally) in by_grain.iter_mut().enumerate().filter(|_| grains.is_some()) {
            let [gold, predicted] = [&gold, &predicted].map(|names| -> Vec<&str> {
                names.iter().copied().filter(|name| grain(name) == Some(level)).collect()
            });
            tally.add(&gold, &predicted);
        }
        let ranks = gold.iter().filter_map(|name| predicted.iter().position(|p| p == name));
        reciprocal += ratio(ranks.map(|at| 1.0 / (at + 1) as f64).sum(), gold.len() as f64);
        for entry in types.iter().filter(|entry| entry.score > 0.1 && is_plain(&&*entry.label)) {
            let (excess, count) = &mut bins[((entry.score * 10.0) as usize).min(9)];
            *excess += f64::from(entry.score) - f64::from(gold.contains(&&*entry.label));
            *count += 1;
        }
        mentions += 1;
        unlisted_gold_labels +=
            labels.map_or(0, |set| gold.iter().filter(|name| set.id(name).is_none()).count());
    }
    let [general, fine, ultra_fine] = by_grain.map(|tally| tally.measures());
    Evaluation {
        overall: overall.measures(),
        mrr: percent(reciprocal, overall.with_gold),
        calibration_error: percent(
            bins.iter().map(|bin| bin.0.abs()).sum(),
            bins.iter().map(|bin| bin.1).sum(),
        ),
        mentions,
        unlabelled_mentions: mentions - overall.with_gold,
        unlisted_gold_labels,
        breakdown: grains.map(|_| Breakdown { general, fine, ultra_fine }),
    }
}
