//! Set-up and developer commands: `cargo xtask --help`.

mod bench;
mod builtin;
mod checks;
mod fetch;
mod fuzz;
mod lab;
mod lexical;
mod mentions;
mod packages;
mod setup;
mod shell;
mod tables;
mod wordnet;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", version, about = "Set-up and developer commands for ufet")]
enum Task {
    /// Install libtorch, after which plain cargo commands work
    Setup,
    /// Set up, build target/release/ufet, and run it with these arguments
    #[command(disable_help_flag = true)]
    Run {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Set up and run the tests; with UFET_DATA, also those on public data and against Python
    Test {
        /// Run only the tests whose names hold this
        filter: Option<String>,
    },
    /// Test the pages in Chromium, and the Spark job on a local cluster
    Scenarios {
        /// Run only the tests whose names hold this
        filter: Option<String>,
    },
    /// Package every crate, and try the packages and a git URL as a new user would
    Packages,
    /// Fuzz the parsers; it needs cargo-fuzz
    Fuzz(fuzz::Args),
    /// Download the public data sets from their homes, for UFET_DATA
    Fetch(fetch::Args),
    /// Run rustfmt, clippy, rustdoc, ruff and mypy
    Lint,
    /// Time ufet beside its peers
    Bench(bench::Args),
    /// Check that CUDA agrees with the CPU, then time it beside PyTorch
    Cuda,
    /// Rerun the paper's tables, going on from where an earlier run stopped
    Tables(tables::Args),
    /// Train the built-in model anew
    Builtin(builtin::Args),
    /// Print data derived from WordNet
    #[command(subcommand)]
    Wordnet(lexical::Kind),
    /// Print unlabelled mentions for a teacher to score, from the corpora in UFET_DATA
    Mentions {
        /// How many
        count: usize,
    },
}

fn run(task: Task) -> Result<ExitCode> {
    let stdout = PathBuf::from("-");
    match task {
        Task::Setup => setup::libtorch().map(drop),
        Task::Run { arguments } => {
            let status = Command::new(shell::build_cli(false)?).args(arguments).status()?;
            return Ok(ExitCode::from(status.code().unwrap_or(1) as u8));
        }
        Task::Test { filter } => checks::test(filter.as_deref()),
        Task::Scenarios { filter } => checks::scenarios(filter.as_deref()),
        Task::Packages => packages::run(),
        Task::Fuzz(args) => args.run(),
        Task::Fetch(args) => args.run(),
        Task::Lint => checks::lint(),
        Task::Bench(args) => args.run(),
        Task::Cuda => checks::cuda(),
        Task::Tables(args) => args.run(),
        Task::Builtin(args) => args.run(),
        Task::Wordnet(kind) => kind.write(&stdout),
        Task::Mentions { count } => mentions::write(&shell::data()?, count, &stdout),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
