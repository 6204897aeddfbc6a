//! Runs of the `ufet` binary whose results are kept, so that a long series can stop and go on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use ufet_core::output;

use crate::shell::{Run, build_cli, cache, data};

#[derive(clap::Args)]
pub struct Options {
    /// Where results are kept; what is there is not made again [default: in the cache]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// The most threads of each run
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub struct Lab {
    pub work: PathBuf,
    pub data: PathBuf,
    /// Whether to make what is missing, or only to read what is there.
    pub active: bool,
    ufet: PathBuf,
    threads: Option<usize>,
}

impl Lab {
    pub fn new(options: &Options) -> Result<Self> {
        let work = options.work.clone().unwrap_or_else(|| cache().join("runs"));
        fs::create_dir_all(&work)?;
        let (work, ufet) = (work.canonicalize()?, build_cli(false)?);
        Ok(Self { work, data: data()?, active: true, ufet, threads: options.threads })
    }

    /// A command line of `ufet`, run in the work folder. `@` stands for the data folder.
    fn command(&self, line: &str) -> Result<Command> {
        let binary = if line.contains("--lle") { build_cli(true)? } else { self.ufet.clone() };
        let mut command = Command::new(binary);
        let resolve =
            |word: &str| word.strip_prefix('@').map_or(word.into(), |file| self.data.join(file));
        command.current_dir(&self.work).args(line.split_whitespace().map(resolve));
        command.args(self.threads.map(|threads| format!("--threads={threads}")));
        Ok(command)
    }

    /// Fails unless the data folder has `file`.
    pub fn needs(&self, file: &str) -> Result<()> {
        anyhow::ensure!(self.data.join(file).exists(), "needs {file}");
        Ok(())
    }

    /// Calls `make` with the path of `name`, unless it is there.
    pub fn ensure(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let path = self.work.join(name);
        if path.exists() {
            return Ok(());
        }
        anyhow::ensure!(self.active, "not run");
        eprintln!("making {name}");
        make(&path)
    }

    /// Runs `line` with `--out name`, unless that is there.
    pub fn make(&self, name: &str, line: &str) -> Result<()> {
        self.ensure(name, |path| self.command(line)?.arg("--out").arg(path).run())
    }

    /// What `line` prints, kept as `name`.
    pub fn printed(&self, name: &str, line: &str) -> Result<String> {
        self.ensure(name, |path| Ok(output::write(path, self.command(line)?.read()?.as_bytes())?))?;
        Ok(fs::read_to_string(self.work.join(name))?)
    }

    /// `ufet eval` of a predictions file, kept as `name`.
    pub fn eval(&self, name: &str, predictions: &str, gold: &str) -> Result<Value> {
        let line = format!("eval --json --pred {predictions} --gold {gold}");
        Ok(serde_json::from_str(&self.printed(name, &line)?)?)
    }
}
