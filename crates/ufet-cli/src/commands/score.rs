use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ufet::core::output::Output;
use ufet::doc::rufes::{self, Kind, Row};
use ufet::doc::{Details, Report, details, score};

use crate::terminal::warn_of;

#[derive(clap::Args)]
pub struct Args {
    /// The gold mentions, as a RUFES tab file
    #[arg(long, value_name = "FILE")]
    gold: PathBuf,
    /// The system's
    #[arg(long, value_name = "FILE")]
    system: PathBuf,
    /// Write JSON, and not a table
    #[arg(long)]
    json: bool,
    /// Add each measure's counts, and each entity's and mention's type scores
    #[arg(long, requires = "json")]
    details: bool,
}

#[derive(serde::Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    details: Option<Details>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (gold, system) = (rufes::load(&self.gold)?, rufes::load(&self.system)?);
        ensure!(!gold.is_empty(), "{} has no mentions", self.gold.display());
        let documents =
            |rows: &[Row]| BTreeSet::from_iter(rows.iter().map(|row| row.document.clone()));
        let types =
            |rows: &[Row]| BTreeSet::from_iter(rows.iter().flat_map(|row| row.types.clone()));
        warn_of(
            "the system's documents that the gold lacks",
            documents(&system).difference(&documents(&gold)),
        );
        if types(&gold).is_disjoint(&types(&system)) {
            warn_of("the files share no type; the system's are", &types(&system));
        }
        let report = score(&gold, &system);
        let whole =
            Whole { report: &report, details: self.details.then(|| details(&gold, &system)) };
        let mut output = Output::create(Path::new("-"))?;
        if self.json { output.json_line(&whole) } else { table(&mut output, &report) }?;
        Ok(output.commit()?)
    }
}

fn table(output: &mut Output, report: &Report) -> ufet::core::Result<()> {
    output.line(format_args!("{:26}      P      R     F1 NAM F1 NOM F1 PRO F1", ""))?;
    for (at, (name, prf)) in report.overall.named().into_iter().enumerate() {
        let kinds = Kind::ALL.map(|(kind, _)| report.by_kind[&kind].named()[at].1.f1);
        let figures = [prf.precision, prf.recall, prf.f1].into_iter().chain(kinds);
        output.line(format_args!(
            "{name:26}{}",
            figures.map(|f| format!("{f:7.3}")).collect::<String>()
        ))?;
    }
    output.line(format_args!("\n{:26}     V1     V2     V3", ""))?;
    for (name, types) in
        [("cluster_types", &report.cluster_types), ("mention_types", &report.mention_types)]
    {
        output.line(format_args!("{name:26}{:7.4}{:7.4}{:7.4}", types.v1, types.v2, types.v3))?;
    }
    Ok(())
}
