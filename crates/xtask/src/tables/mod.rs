//! The paper's tables and our own, for whatever data is present.

mod beyond;
mod documents;
mod paper;
mod system;
mod tries;

use anyhow::Result;
use clap::ValueEnum;

use crate::lab::{Lab, Options};

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// UFET, by backbone
    #[value(name = "1")]
    Backbones,
    /// OntoNotes and FIGER
    #[value(name = "2")]
    FineGrained,
    /// Each step's share, over three seeds
    #[value(name = "3")]
    Ablation,
    /// By label vectors
    #[value(name = "4")]
    Vectors,
    /// Other uses of prior knowledge, on dev
    Tries,
    /// The fine-tuned neighbour model
    Nli,
    /// The built-in model, the best recipe, and another model's scores
    Best,
    /// Training on small samples of OntoNotes and FIGER
    Samples,
    /// Whole documents, on GUM
    Documents,
}

#[derive(clap::Args)]
pub struct Args {
    /// Which tables [default: all]
    tables: Vec<Table>,
    /// Run nothing, and print what earlier runs left
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut lab = Lab::new(&self.options)?;
        lab.active = !self.report;
        for table in if self.tables.is_empty() { Table::value_variants() } else { &self.tables } {
            match table {
                Table::Backbones => paper::backbones(&lab),
                Table::FineGrained => paper::fine_grained(&lab),
                Table::Ablation => paper::ablation(&lab),
                Table::Vectors => paper::vectors(&lab),
                Table::Tries => tries::table(&lab),
                Table::Nli => tries::nli(&lab)?,
                Table::Best => beyond::table(&lab),
                Table::Samples => beyond::samples(&lab),
                Table::Documents => documents::table(&lab)?,
            }
        }
        Ok(())
    }
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row, or why its cells could not be had.
fn row(start: &str, cells: Result<Vec<f64>>) {
    let shown = |cells: Vec<f64>| {
        cells.iter().map(|cell| format!("{cell:.2}")).collect::<Vec<_>>().join(" | ")
    };
    println!("| {start} | {} |", cells.map_or_else(|why| why.to_string(), shown));
}
