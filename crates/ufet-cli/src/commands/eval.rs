use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ufet::core::metrics::{Evaluation, Measures, evaluate};
use ufet::core::output::Output;
use ufet::core::{Example, Examples, Predictions, ScoredLabel, align};

use crate::files;
use crate::terminal::{warn_count, warn_of};

#[derive(clap::Args)]
pub struct Args {
    /// The mentions with their gold labels
    #[arg(long, value_name = "FILE")]
    gold: PathBuf,
    /// The predictions, as `ufet type` and `ufet post` write them
    #[arg(long, value_name = "FILE")]
    pred: PathBuf,
    /// The label list, for the breakdown by granularity
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Score only the labels of the list, in the gold and the predictions alike
    #[arg(long, requires = "labels")]
    listed_only: bool,
    /// Write JSON, and not a table
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let labels = self.labels.as_deref().map(files::labels).transpose()?;
        let mut gold = Examples::load(&self.gold)?;
        let rows = Predictions::open(&self.pred)?.map(|row| row.map(|row| (row.id, row.types)));
        let mut predicted = align(&gold, rows.collect::<Result<_, _>>()?).with_context(|| {
            format!("{} does not line up with {}", self.pred.display(), self.gold.display())
        })?;
        if let Some(labels) = labels.as_ref().filter(|_| self.listed_only) {
            gold.iter_mut().for_each(|example| example.labels.retain(|l| labels.id(l).is_some()));
            predicted.iter_mut().for_each(|types| types.retain(|t| labels.id(&t.label).is_some()));
        }
        warn_of(
            "gold labels that are predicted only in another letter case",
            respelt(&gold, &predicted),
        );
        let scores =
            evaluate(gold.iter().zip(predicted.iter().map(Vec::as_slice)), labels.as_ref());
        warn_count("mentions with no gold label", scores.unlabelled_mentions);
        warn_count("gold labels that are not in the list", scores.unlisted_gold_labels);

        let mut output = Output::create(Path::new("-"))?;
        if self.json { output.json_line(&scores) } else { table(&mut output, &scores) }?;
        Ok(output.commit()?)
    }
}

/// Labels are compared exactly, so these count as misses.
fn respelt<'a>(gold: &'a [Example], predicted: &[Vec<ScoredLabel>]) -> BTreeSet<&'a String> {
    let exact: HashSet<&String> = predicted.iter().flatten().map(|entry| &entry.label).collect();
    let folded: HashSet<String> = exact.iter().map(|label| label.to_lowercase()).collect();
    let labels = gold.iter().flat_map(|example| &example.labels);
    labels
        .filter(|label| !exact.contains(label) && folded.contains(&label.to_lowercase()))
        .collect()
}

fn table(output: &mut Output, scores: &Evaluation) -> ufet::core::Result<()> {
    output.line(
        "             macro-P  macro-R macro-F1  micro-P  micro-R micro-F1 example-F1  strict",
    )?;
    let parts = scores.breakdown.iter().flat_map(|parts| {
        [("general", &parts.general), ("fine", &parts.fine), ("ultra-fine", &parts.ultra_fine)]
    });
    for (name, measures) in [("all", &scores.overall)].into_iter().chain(parts) {
        let Measures { macro_average, micro, example_f1, strict } = measures;
        let [first, second] = [macro_average, micro]
            .map(|prf| format!("{:9.2}{:9.2}{:9.2}", prf.precision, prf.recall, prf.f1));
        output.line(format_args!("{name:11}{first}{second}{example_f1:11.2}{strict:8.2}"))?;
    }
    let Evaluation { mentions, mrr, calibration_error, .. } = scores;
    output.line(format_args!(
        "{mentions} mentions; MRR {mrr:.2}; calibration error {calibration_error:.2}"
    ))
}
