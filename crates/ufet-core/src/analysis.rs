//! A closer look at predictions: against another system's, by threshold, by how common the labels
//! are, and by the post-processing step that they came from. Figures are in percent.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::input::Lines;
use crate::metrics::{Measures, Prf, Tally, compared, ratio};
use crate::{Example, Id, Result, ScoredLabel, align};

/// How far one system is ahead of another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// On all mentions.
    pub difference: f64,
    /// The lower end of the 95% confidence interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// The first system's scores less the second's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "they are the measures of those names")]
pub struct Comparison {
    pub macro_f1: Difference,
    pub micro_f1: Difference,
    pub example_f1: Difference,
}

/// Compares two systems by a paired percentile bootstrap over mentions, of 2,000 seeded samples.
pub fn compare(gold: &[Example], systems: [&[Vec<ScoredLabel>]; 2]) -> Comparison {
    const SAMPLES: usize = 2000;
    let count = |example, types| {
        let [gold, predicted] = compared(example, types);
        (predicted.iter().filter(|label| gold.contains(label)).count(), gold.len(), predicted.len())
    };
    let rows = gold.iter().zip(systems[0].iter().zip(systems[1]));
    let counts =
        Vec::from_iter(rows.map(|(example, (a, b))| [count(example, a), count(example, b)]));
    let gaps = |rows: &mut dyn Iterator<Item = usize>| {
        let mut tallies = <[Tally; 2]>::default();
        for (tally, (right, gold, predicted)) in rows.flat_map(|row| (0..2).zip(counts[row])) {
            tallies[tally].add_counts(right, gold, predicted);
        }
        let figures = |m: Measures| [m.macro_average.f1, m.micro.f1, m.example_f1];
        let [a, b] = tallies.map(|tally| figures(tally.measures()));
        [0, 1, 2].map(|at| a[at] - b[at])
    };
    let (mut rng, all) = (Rng::with_seed(0), 0..counts.len());
    let samples = Vec::from_iter(
        (0..SAMPLES).map(|_| gaps(&mut all.clone().map(|_| rng.usize(all.clone())))),
    );
    let whole = gaps(&mut all.clone());
    let [macro_f1, micro_f1, example_f1] = [0, 1, 2].map(|at| {
        let mut values = Vec::from_iter(samples.iter().map(|sample| sample[at]));
        values.sort_by(f64::total_cmp);
        Difference {
            difference: whole[at],
            low: values[SAMPLES / 40],
            high: values[SAMPLES - 1 - SAMPLES / 40],
        }
    });
    Comparison { macro_f1, micro_f1, example_f1 }
}

/// The micro-averaged scores of some labels, from their right, gold and predicted counts.
fn micro([right, gold, predicted]: [usize; 3]) -> Prf {
    Prf::new(
        100.0 * ratio(right as f64, predicted as f64),
        100.0 * ratio(right as f64, gold as f64),
    )
}

/// A point of the precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// The least score that is predicted.
    pub threshold: f32,
    /// Micro-averaged.
    pub prf: Prf,
}

/// The curve that the listed scores give, at each hundredth from the highest down.
pub fn curve(gold: &[Example], scores: &[Vec<ScoredLabel>]) -> Vec<Point> {
    let (mut bins, mut due) = ([[0; 2]; 100], 0);
    for (example, types) in gold.iter().zip(scores) {
        let [gold, listed] = compared(example, types);
        due += gold.len();
        for entry in types.iter().filter(|entry| listed.contains(&entry.label)) {
            bins[((entry.score * 100.0) as usize).min(99)]
                [usize::from(gold.contains(&entry.label))] += 1;
        }
    }
    let filled = bins.into_iter().enumerate().rev().filter(|(_, bin)| *bin != [0, 0]);
    let points = filled.scan([0, due, 0], |counts, (at, [wrong, right])| {
        *counts = [counts[0] + right, due, counts[2] + right + wrong];
        Some(Point { threshold: at as f32 / 100.0, prf: micro(*counts) })
    });
    points.collect()
}

/// The labels of one range of frequencies.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    /// The range.
    pub name: &'static str,
    /// How often they are gold.
    pub gold: usize,
    /// Micro-averaged.
    pub prf: Prf,
}

/// The scores of the labels by how often `counted` has them.
pub fn by_frequency(
    gold: &[Example],
    predicted: &[Vec<ScoredLabel>],
    counted: impl IntoIterator<Item = Example>,
) -> Vec<Band> {
    const BANDS: [(usize, &str); 5] =
        [(0, "0"), (1, "1 to 4"), (5, "5 to 19"), (20, "20 to 99"), (100, "100 or more")];
    let mut seen = FxHashMap::<String, usize>::default();
    counted
        .into_iter()
        .flat_map(|example| example.labels)
        .for_each(|label| *seen.entry(label).or_default() += 1);
    let band = |label: &String| {
        BANDS.partition_point(|band| band.0 <= seen.get(label).copied().unwrap_or(0)) - 1
    };
    let mut counts = [[0; 3]; BANDS.len()];
    for (example, types) in gold.iter().zip(predicted) {
        let [gold, predicted] = compared(example, types);
        gold.iter().for_each(|label| counts[band(label)][1] += 1);
        for label in &predicted {
            counts[band(label)][0] += usize::from(gold.contains(label));
            counts[band(label)][2] += 1;
        }
    }
    let filled = BANDS.into_iter().zip(counts).filter(|(_, counts)| counts[1] > 0);
    filled.map(|((_, name), counts)| Band { name, gold: counts[1], prf: micro(counts) }).collect()
}

/// What one post-processing step added, or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepEffect {
    /// The `reason` that predictions give for it.
    pub reason: String,
    /// Whether these labels were added, and not removed.
    pub added: bool,
    /// The labels for which the gold agrees, the commonest first.
    pub right: Vec<(String, usize)>,
    /// Those for which it does not.
    pub wrong: Vec<(String, usize)>,
}

/// The steps that a predictions file names, each with the labels that it added or removed.
pub fn steps(gold: &[Example], predictions: &Path) -> Result<Vec<StepEffect>> {
    #[derive(Deserialize)]
    struct Verdict {
        label: String,
        reason: Option<String>,
    }
    #[derive(Deserialize)]
    struct Row {
        id: Option<Id>,
        types: Vec<Verdict>,
        #[serde(default)]
        removed: Vec<Verdict>,
    }
    let (mut lines, mut rows) = (Lines::open(predictions)?, Vec::new());
    while let Some(Row { id, types, removed }) = lines.next_json()? {
        rows.push((id, [(true, types), (false, removed)]));
    }
    let mut effects = BTreeMap::<_, [BTreeMap<String, usize>; 2]>::new();
    for (example, row) in gold.iter().zip(align(gold, rows)?) {
        for (added, verdicts) in row {
            for (label, reason) in verdicts.into_iter().filter_map(|v| Some((v.label, v.reason?))) {
                let wrong = example.labels.contains(&label) != added;
                *effects.entry((reason, added)).or_default()[usize::from(wrong)]
                    .entry(label)
                    .or_default() += 1;
            }
        }
    }
    let effect = |((reason, added), tallies): (_, [BTreeMap<_, usize>; 2])| {
        let [right, wrong] = tallies.map(|tally| {
            let mut labels = Vec::from_iter(tally);
            labels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            labels
        });
        StepEffect { reason, added, right, wrong }
    };
    Ok(effects.into_iter().map(effect).collect())
}
