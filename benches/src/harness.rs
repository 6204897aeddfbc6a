//! What the jobs share: inputs, clocks, peers and rows.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use ufet::LabelSet;

pub fn data(file: &str) -> Result<PathBuf> {
    Ok(Path::new(&env::var("UFET_DATA")?).join(file))
}

pub fn ufet_labels() -> Result<LabelSet> {
    Ok(LabelSet::load(data("ufet/types.txt")?)?)
}

/// The `ufet` binary that was built beside this one.
pub fn cli() -> Result<Command> {
    let mut command = Command::new(env::current_exe()?.with_file_name("ufet"));
    command.arg("--quiet");
    Ok(command)
}

/// The result of `work`, and its seconds.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// The last result of five runs, and their median seconds.
pub fn median_of_five<T>(work: impl Fn() -> Result<T>) -> Result<(T, f64)> {
    let mut runs = (0..5).map(|_| timed(&work)).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(runs.swap_remove(2))
}

/// This process's peak resident megabytes so far.
pub fn peak_megabytes() -> Result<f64> {
    peak_megabytes_of(std::process::id())
}

pub fn peak_megabytes_of(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1.024e-3)
}

/// Runs a script of `peers/`, and reads the JSON on its last line.
pub fn peer<T: DeserializeOwned>(script: &str, arguments: &[&str]) -> Result<T> {
    let mut python = Command::new(env::var("UFET_PYTHON")?);
    python.arg(Path::new(&env::var("UFET_PEERS")?).join(script)).args(arguments);
    let output = python.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the peer {script} failed");
    Ok(serde_json::from_str(String::from_utf8(output.stdout)?.lines().last().unwrap_or_default())?)
}

pub fn write_json(path: &str, value: &impl serde::Serialize) -> Result<()> {
    Ok(fs::write(path, serde_json::to_vec(value)?)?)
}

/// Prints a row. The figures are rates, unless `unit` is seconds or megabytes.
pub fn row(job: &str, ours: f64, unit: &str, peer: Option<(&str, f64)>, check: &str) {
    let show = |value: f64| format!("{value:.*} {unit}", if value < 10.0 { 2 } else { 0 });
    let beside = peer.map_or("| |".into(), |(name, theirs)| {
        let ratio = if unit.ends_with("/s") { ours / theirs } else { theirs / ours };
        format!("{name} | {} | {ratio:.*}x", show(theirs), if ratio < 10.0 { 2 } else { 0 })
    });
    println!("| {job} | {} | {beside} | {check} |", show(ours));
}
