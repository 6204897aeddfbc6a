//! Times ufet beside its peers, on the same input in the same run, and prints a Markdown table.
//!
//! `cargo xtask bench` sets up what it needs, and runs it in a folder of its own. Loading a model
//! and starting a process are left out on both sides, except where a row is about them.

mod clustering;
mod documents;
mod growth;
mod harness;
mod nli;
mod post;
mod serve;
mod training;
mod typing;
mod vectors;

use std::process::Command;

use anyhow::{Result, bail, ensure};

/// The allocator of the `ufet` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const JOBS: [&str; 13] = [
    "training", "typing", "start", "levels", "median", "nouns", "vectors", "nli", "post",
    "annotate", "search", "serve", "growth",
];

fn run(job: &str, device: ufet::Device) -> Result<()> {
    match job {
        "training" => training::run(device),
        "typing" => typing::run(device),
        "start" => typing::start(),
        "levels" => clustering::levels(),
        "median" => clustering::median(),
        "nouns" => clustering::nouns(),
        "vectors" => vectors::run(),
        "nli" => nli::run(),
        "post" => post::run(),
        "annotate" => documents::annotate(),
        "search" => documents::search(),
        "serve" => serve::run(),
        "growth" => growth::run(),
        _ => bail!("there is no job {job:?}, only {JOBS:?}"),
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (device, jobs) = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--alone", device, job] => return run(job, device.parse()?),
        [device] => (*device, JOBS.to_vec()),
        [device, jobs @ ..] => (*device, jobs.to_vec()),
        [] => bail!("run this with `cargo xtask bench`"),
    };
    println!("| Job | ufet | Peer | Its figure | Ratio | Check |\n|---|---|---|---|---|---|");
    // A process for each job, so that its peak memory is its own.
    for job in jobs {
        let status =
            Command::new(std::env::current_exe()?).args(["--alone", device, job]).status()?;
        ensure!(status.success(), "the job {job} failed");
    }
    Ok(())
}
