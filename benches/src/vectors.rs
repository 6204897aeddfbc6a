//! Label vectors out of a large text file.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use ufet::core::output::Output;
use ufet::embed::LabelVectors;

use crate::harness::{data, median_of_five, peer, row, ufet_labels};

const FILE: &str = "vectors.txt";
const ROWS: usize = 400_000;
const WIDTH: usize = 300;

#[derive(Deserialize)]
struct Timing {
    seconds: f64,
    sum: f64,
}

/// A file of GloVe's size and number format, with the labels spread through it.
fn generate(names: &[String]) -> Result<()> {
    let (mut rng, mut output) = (fastrand::Rng::with_seed(0), Output::create(Path::new(FILE))?);
    let numbers: Vec<String> =
        (0..10_000).map(|_| format!("{:.5}", rng.f32() * 2.0 - 1.0)).collect();
    output.line(format_args!("{ROWS} {WIDTH}"))?;
    let gap = ROWS / names.len();
    for at in 0..ROWS {
        let name = names.get(at / gap).filter(|_| at % gap == 0);
        let mut line = name.cloned().unwrap_or_else(|| format!("word{at}"));
        (0..WIDTH).try_for_each(|_| write!(line, " {}", numbers[rng.usize(..numbers.len())]))?;
        output.line(line)?;
    }
    Ok(output.commit()?)
}

pub fn run() -> Result<()> {
    let labels = ufet_labels()?;
    if !Path::new(FILE).exists() {
        generate(labels.names())?;
    }
    let (vectors, seconds) = median_of_five(|| Ok(LabelVectors::load(FILE, &labels)?))?;
    let theirs: Timing = peer("vectors.py", &[FILE, &data("ufet/types.txt")?.to_string_lossy()])?;
    let sum: f64 = vectors.matrix().iter().map(|&value| f64::from(value)).sum();
    ensure!((sum - theirs.sum).abs() < 1e-3, "the vectors differ: {sum} against {}", theirs.sum);
    row(
        "label vectors from 400,000 x 300 text",
        seconds,
        "s",
        Some(("gensim", theirs.seconds)),
        "the same sum",
    );
    Ok(())
}
