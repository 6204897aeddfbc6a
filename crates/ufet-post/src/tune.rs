//! Fits the settings to a dev set, by example-F1, which unlike macro-F1 cannot be gamed.

use serde::{Deserialize, Serialize};
use ufet_core::metrics::{Measures, Tally};
use ufet_core::saved::Saved;
use ufet_core::{DomainId, Example, LabelId, Scores};

use crate::rescore::{Design, SLACKS, best_count};
use crate::{Decision, Error, Missing, PostProcessor, Result, Settings};

/// The labels and domains of a mention that tuning looks at.
const SHORTLIST: usize = 100;
/// The dev mentions that the rescorer needs, and its least gain in example-F1 on unseen ones.
const RESCORER_MENTIONS: usize = 200;
const RESCORER_GAIN: f64 = 0.3;

/// Which steps tuning may switch on. The default is all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steps {
    /// Calibrated rescoring, with sets chosen by expected F1.
    pub rescore: bool,
    /// Missing labels.
    pub missing: bool,
    /// Neighbour removal.
    pub neighbours: bool,
}

impl Steps {
    /// The threshold alone.
    pub const NONE: Self = Self { rescore: false, missing: false, neighbours: false };
}

impl Default for Steps {
    fn default() -> Self {
        Self { rescore: true, missing: true, neighbours: true }
    }
}

/// One step's trial on the dev set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Which step.
    pub name: String,
    /// Whether it helped, and so was switched on.
    pub used: bool,
    /// The dev scores at its best setting, on top of the earlier steps in use. The rescorer's are
    /// cross-validated.
    pub dev: Measures,
}

/// The result of tuning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// Each step that was tried, starting with the threshold.
    pub steps: Vec<Step>,
    /// The best settings.
    pub settings: Settings,
}

impl Saved for Tuning {
    const KIND: &'static str = "settings";
    const VERSION: u32 = 1;
}

impl Tuning {
    /// The dev scores of the best settings.
    pub fn dev(&self) -> Measures {
        self.steps.iter().rfind(|step| step.used).map(|step| step.dev).unwrap_or_default()
    }

    /// Notes a trial, and says whether it helped by more than `margin`.
    fn trial(&mut self, name: &str, dev: Measures, margin: f64) -> bool {
        let used = self.steps.is_empty() || dev.example_f1 > self.dev().example_f1 + margin;
        self.steps.push(Step { name: name.into(), used, dev });
        used
    }
}

struct Row<'a> {
    scores: &'a Scores<'a>,
    gold: Vec<LabelId>,
    /// Counts the gold labels outside the set too.
    gold_count: usize,
}

/// The best of `options`. A tie goes to the middle of the tied, which is furthest from worse ones.
fn best<T: Copy>(
    options: impl Iterator<Item = T>,
    measure: impl Fn(T) -> Measures,
) -> (T, Measures) {
    let mut tried: Vec<_> = options.map(|option| (option, measure(option))).collect();
    let top = tried.iter().map(|(_, dev)| dev.example_f1).fold(0.0, f64::max);
    tried.retain(|(_, dev)| dev.example_f1 >= top);
    tried[tried.len() / 2]
}

impl PostProcessor {
    /// A copy of `scores` that is small enough to keep for a whole dev set, and tunes the same.
    pub fn shortlist(&self, scores: &Scores) -> Scores<'static> {
        let domains = scores.best_domains(SHORTLIST, 0.1);
        let members = domains.iter().filter_map(|&(domain, _)| self.members.best(domain, scores));
        scores.shortlist(SHORTLIST, members.map(|(label, _)| label))
    }

    /// Tunes the threshold and then each of `steps`, leaving off any that does not help.
    pub fn tune(&self, gold: &[Example], scores: &[Scores], steps: Steps) -> Result<Tuning> {
        let row = |(example, scores): (&Example, _)| Row {
            scores,
            gold: example.labels.iter().filter_map(|name| self.labels.id(name)).collect(),
            gold_count: example.labels.iter().filter(|l| DomainId::parse(l).is_none()).count(),
        };
        let rows: Vec<Row> =
            gold.iter().zip(scores).map(row).filter(|r| r.gold_count > 0).collect();
        if rows.iter().all(|row| row.gold.is_empty()) {
            return Err(Error::NoGold);
        }
        let measure = |settings: &Settings, select: &dyn Fn(usize) -> Decision| {
            let mut tally = Tally::default();
            for (at, row) in rows.iter().enumerate() {
                let types = self.finish(select(at), row.scores, settings).types;
                let right = types.iter().filter(|kept| row.gold.contains(&kept.label)).count();
                tally.add_counts(right, row.gold_count, types.len());
            }
            tally.measures()
        };

        let (threshold, dev) = best((1..100).map(|percent| percent as f32 / 100.0), |threshold| {
            let plain = Settings::plain(threshold);
            measure(&plain, &|at| self.select(rows[at].scores, &plain, None))
        });
        let plain = Settings::plain(threshold);
        let mut tuning = Tuning { steps: Vec::new(), settings: plain.clone() };
        tuning.trial("threshold", dev, 0.0);
        let mut selected: Vec<_> =
            rows.iter().map(|r| self.select(r.scores, &plain, None)).collect();

        if steps.rescore && rows.len() >= RESCORER_MENTIONS {
            let design = Design::new(rows.iter().map(|r| (self.candidates(r.scores), &r.gold[..])));
            let unseen = design.cross_validate();
            let select = |at: usize, slack| {
                let chosen = &unseen[at][..best_count(&unseen[at], slack)];
                self.select(rows[at].scores, &plain, Some(chosen))
            };
            let (slack, dev) = best(SLACKS.into_iter(), |s| measure(&plain, &|at| select(at, s)));
            if tuning.trial("rescoring", dev, RESCORER_GAIN) {
                tuning.settings.rescorer = Some(design.rescorer(&self.labels, slack));
                selected = (0..rows.len()).map(|at| select(at, slack)).collect();
            }
        }
        let later = |missing, neighbour_level| {
            measure(&Settings { missing, neighbour_level, ..plain.clone() }, &|at| {
                selected[at].clone()
            })
        };
        if steps.missing && rows.iter().any(|row| !row.scores.best_domains(1, 0.0).is_empty()) {
            let options = (2..10).flat_map(|tenths| {
                let domain_threshold = tenths as f32 / 10.0;
                [0.0, 0.25, 0.5, 0.75]
                    .map(|share| Missing { domain_threshold, member_floor: share * threshold })
            });
            let (missing, dev) = best(options, |missing| later(Some(missing), None));
            tuning.settings.missing = tuning.trial("missing labels", dev, 0.0).then_some(missing);
        }
        if steps.neighbours && !self.conflicts.is_empty() {
            let levels = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999];
            let (level, dev) =
                best(levels.into_iter(), |l| later(tuning.settings.missing, Some(l)));
            tuning.settings.neighbour_level = tuning.trial("neighbours", dev, 0.0).then_some(level);
        }
        Ok(tuning)
    }
}
