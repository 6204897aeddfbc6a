use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use ufet::core::analysis::{self, Comparison, Difference};
use ufet::core::metrics::{Evaluation, Measures, evaluate};
use ufet::core::output::Output;
use ufet::core::{Example, Examples, Predictions, ScoredLabel, align};

use crate::files;
use crate::pages::report::Report;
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
    /// Another system's predictions: says how far --pred is ahead, with a 95% bootstrap interval
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Write JSON, and not a table
    #[arg(long)]
    json: bool,
    /// Also write a report, as one page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Count the report's label frequencies in this file [default: --gold]
    #[arg(long, value_name = "FILE", requires = "html")]
    train: Option<PathBuf>,
    /// Draw the report's curve from these longer lists, from --top [default: --pred]
    #[arg(long, value_name = "FILE", requires = "html")]
    scores: Option<PathBuf>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    scores: &'a Evaluation,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Comparison>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let optional =
            [&self.labels, &self.against, &self.train, &self.scores].into_iter().flatten();
        let page = self
            .html
            .as_ref()
            .map(|path| files::create(path, optional.chain([&self.gold, &self.pred])))
            .transpose()?;
        ensure!(page.is_none() || self.pred.is_file(), "a report reads --pred twice; give a file");
        let labels = self.labels.as_deref().map(files::labels).transpose()?;
        let counts = |label: &str| {
            !self.listed_only || labels.as_ref().is_some_and(|all| all.id(label).is_some())
        };
        let mut gold = Examples::load(&self.gold)?;
        gold.iter_mut().for_each(|example| example.labels.retain(|label| counts(label)));
        let read = |path: &PathBuf| {
            let rows = Predictions::open(path)?.map(|row| row.map(|row| (row.id, row.types)));
            let mut rows = align(&gold, rows.collect::<Result<_, _>>()?).with_context(|| {
                format!("{} does not line up with {}", path.display(), self.gold.display())
            })?;
            rows.iter_mut().for_each(|types| types.retain(|entry| counts(&entry.label)));
            anyhow::Ok(rows)
        };
        let predicted = read(&self.pred)?;
        warn_of(
            "gold labels that are predicted only in another letter case",
            respelt(&gold, &predicted),
        );
        let scores =
            &evaluate(gold.iter().zip(predicted.iter().map(Vec::as_slice)), labels.as_ref());
        warn_count("mentions with no gold label", scores.unlabelled_mentions);
        warn_count("gold labels that are not in the list", scores.unlisted_gold_labels);
        let rival = self.against.as_ref().map(read).transpose()?;
        let outcome = Outcome {
            scores,
            against: rival.map(|rival| analysis::compare(&gold, [&predicted, &rival])),
        };

        if let Some(mut page) = page {
            let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into();
            let counted = self
                .train
                .as_ref()
                .map(Examples::load)
                .transpose()?
                .unwrap_or_else(|| gold.clone());
            let report = Report {
                system: name(&self.pred),
                scores,
                curve: analysis::curve(
                    &gold,
                    self.scores.as_ref().map(read).transpose()?.as_ref().unwrap_or(&predicted),
                ),
                counted_in: name(self.train.as_ref().unwrap_or(&self.gold)),
                bands: analysis::by_frequency(&gold, &predicted, counted),
                steps: analysis::steps(&gold, &self.pred)?,
            };
            page.line(report.page()?)?;
            page.commit()?;
        }
        let mut output = Output::create(Path::new("-"))?;
        if self.json { output.json_line(&outcome) } else { table(&mut output, &outcome) }?;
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

fn table(output: &mut Output, Outcome { scores, against }: &Outcome) -> ufet::core::Result<()> {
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
    ))?;
    let gaps = against.iter().flat_map(|c| {
        [("macro-F1", c.macro_f1), ("micro-F1", c.micro_f1), ("example-F1", c.example_f1)]
    });
    for (name, Difference { difference, low, high }) in gaps {
        output.line(format_args!(
            "{name:11}{difference:+9.2} against the other; 95% interval {low:+.2} to {high:+.2}"
        ))?;
    }
    Ok(())
}
