//! The report of an evaluation.

use anyhow::Result;
use askama::Template;
use ufet::core::analysis::{Band, Point, StepEffect};
use ufet::core::metrics::{Evaluation, Prf};

#[derive(Template)]
#[template(path = "report.html")]
pub struct Report<'a> {
    pub system: String,
    pub scores: &'a Evaluation,
    pub curve: Vec<Point>,
    /// Where the labels' frequencies were counted.
    pub counted_in: String,
    pub bands: Vec<Band>,
    pub steps: Vec<StepEffect>,
}

impl Report<'_> {
    pub fn page(&self) -> Result<String> {
        Ok(self.render()?)
    }

    /// A point's place in a plot of 400 by 300.
    fn place(&self, recall: &f64, precision: &f64) -> String {
        format!("{:.1},{:.1}", 4.0 * recall, 300.0 - 3.0 * precision)
    }

    fn averages(&self) -> [(&str, Prf); 2] {
        [("Macro", self.scores.overall.macro_average), ("Micro", self.scores.overall.micro)]
    }

    fn commonest(&self, labels: &[(String, usize)]) -> String {
        Vec::from_iter(labels.iter().take(15).map(|(label, count)| format!("{label} {count}")))
            .join(", ")
    }

    fn total(&self, labels: &[(String, usize)]) -> usize {
        labels.iter().map(|(_, count)| count).sum()
    }
}
