//! Places, and the running of other programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::setup;

/// The workspace. Cargo gives it at run time, which stays right when a target folder is shared.
pub fn root() -> PathBuf {
    let here = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&here).ancestors().nth(2).unwrap_or(Path::new(".")).into()
}

/// Where libtorch, Python peers and results of long runs are kept.
pub fn cache() -> PathBuf {
    let home = || env::home_dir().unwrap_or_default().join(".cache");
    let default = || env::var_os("XDG_CACHE_HOME").map_or_else(home, PathBuf::from).join("ufet");
    env::var_os("UFET_CACHE").map_or_else(default, PathBuf::from)
}

/// The folder of public data sets.
pub fn data() -> Result<PathBuf> {
    let given =
        env::var_os("UFET_DATA").context("set UFET_DATA; docs/development.md has its layout")?;
    std::fs::canonicalize(&given).with_context(|| format!("UFET_DATA is {}", given.display()))
}

pub trait Run {
    /// Runs to a successful end.
    fn run(&mut self) -> Result<()>;
    /// Runs to a successful end, and returns the standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output =
            output.with_context(|| format!("cannot run {}", self.get_program().display()))?;
        ensure!(output.status.success(), "{self:?} failed: {}", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// A cargo command in the workspace.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // `cargo run` describes xtask in these. Build scripts watch some, and would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command.current_dir(root()).args(arguments.split(' '));
    command
}

/// The folder of release builds.
pub fn release() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join("release")
}

/// Builds the `ufet` binary, and returns its path. `UFET_BIN` names one to use instead.
pub fn build_cli(linalg: bool) -> Result<PathBuf> {
    if let Some(path) = env::var_os("UFET_BIN") {
        return Ok(path.into());
    }
    setup::libtorch()?;
    // The whole workspace resolves features as other commands do, so nothing is built twice.
    let mut build = cargo("build --release --workspace --bin ufet");
    if linalg {
        setup::openblas()?;
        build.args(["--features", "ufet-cli/linalg"]);
    }
    build.run()?;
    Ok(release().join("ufet"))
}
