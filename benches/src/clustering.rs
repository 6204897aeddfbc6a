//! Affinity propagation on MiniLM vectors.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use ufet::LabelSet;
use ufet::cluster::{Clustering, Points, Preference, Settings, cluster};
use ufet::embed::LabelVectors;

use crate::harness::{cli, data, median_of_five, peak_megabytes, peer, row, timed};

#[derive(Deserialize)]
struct Timing {
    seconds: f64,
    megabytes: f64,
    net: Vec<f64>,
}

fn vectors(labels: &Path, file: &str) -> Result<LabelVectors> {
    if !Path::new(file).exists() {
        let mut embed = cli()?;
        embed
            .args(["embed", "--encoder", ufet::DEFAULT_ENCODER, "--out", file, "--labels"])
            .arg(labels);
        ensure!(embed.status()?.success(), "embedding failed");
    }
    Ok(LabelVectors::load(file, &LabelSet::load(labels)?)?)
}

/// Our rows beside scikit-learn's. Memory is the peak above that of the started process.
fn compare(
    job: &str,
    mode: &str,
    ours: impl Fn(&LabelVectors) -> Result<Vec<Clustering>>,
) -> Result<()> {
    let started = peak_megabytes()?;
    let vectors = vectors(&data("ufet/types.txt")?, "labels.npy")?;
    let (levels, seconds) = median_of_five(|| ours(&vectors))?;
    let megabytes = peak_megabytes()? - started;
    let theirs: Timing = peer("clustering.py", &["labels.npy", mode])?;
    let share =
        |(ours, theirs): (&Clustering, &f64)| 1.0 + (ours.net_similarity - theirs) / theirs.abs();
    let least = levels.iter().zip(&theirs.net).map(share).fold(f64::MAX, f64::min);
    ensure!(least > 0.99, "our net similarity is only {least} of the peer's");
    let check = format!("net similarity at least {least:.5} of its");
    row(job, seconds, "s", Some(("scikit-learn", theirs.seconds)), &check);
    row("its memory", megabytes, "MB", Some(("scikit-learn", theirs.megabytes)), "");
    Ok(())
}

fn five_levels(vectors: &LabelVectors) -> Result<Vec<Clustering>> {
    Ok(cluster(&Points::cosine(vectors.matrix().to_owned())?, &Settings::default(), &())?)
}

pub fn levels() -> Result<()> {
    compare("five levels, 10,331 x 384", "levels", five_levels)
}

pub fn median() -> Result<()> {
    let mut settings = Settings::at([0.0]);
    settings.levels[0].preference = Preference::Median;
    compare("median preference, 10,331 x 384", "median", |vectors| {
        Ok(cluster(&Points::euclidean(vectors.matrix().to_owned())?, &settings, &())?)
    })
}

pub fn nouns() -> Result<()> {
    let started = peak_megabytes()?;
    let vectors = vectors(Path::new("nouns.txt"), "nouns.npy")?;
    let (levels, seconds) = timed(|| five_levels(&vectors))?;
    let counts: Vec<_> = levels.iter().map(|level| level.clusters().len()).collect();
    ensure!(counts.is_sorted(), "a higher preference should give more clusters");
    row(
        "five levels, 100,000 nouns",
        seconds,
        "s",
        None,
        &format!("{} to {} clusters", counts[0], counts[4]),
    );
    row("its memory", peak_megabytes()? - started, "MB", None, "");
    Ok(())
}
