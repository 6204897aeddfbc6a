//! Tests and lints.

use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, cargo, data, release, root};
use crate::{bench, setup};

/// One profile and one set of features for everything, since libtorch's bindings are slow to build.
const EVERYTHING: &str =
    "--release --locked --workspace --features ufet-cli/linalg,ufet-tests/linalg";

fn cargo_test() -> Result<Command> {
    setup::libtorch()?;
    setup::openblas()?;
    Ok(cargo(&format!("test {EVERYTHING} --no-fail-fast")))
}

pub fn test(filter: Option<&str>) -> Result<()> {
    let mut test = cargo_test()?;
    test.arg("--").args(filter);
    if std::env::var_os("UFET_DATA").is_some() {
        test.env("UFET_DATA", data()?).env("UFET_PYTHON", setup::python()?);
        test.args(["--include-ignored", "--skip", "on_a_gpu"]);
    }
    test.run()
}

pub fn scenarios(filter: Option<&str>) -> Result<()> {
    // Built as the tests build it, so that nothing is compiled twice.
    cargo_test()?.args(["--no-run", "--test", "help"]).run()?;
    let mut python = Command::new(setup::scenario_python()?);
    python.current_dir(root()).env("UFET_BIN", release().join("ufet"));
    python.args(["-m", "unittest", "discover", "-v", "-s", "tests/scenarios"]);
    python.args(filter.map(|filter| format!("-k{filter}"))).run()
}

pub fn cuda() -> Result<()> {
    cargo_test()?.args(["--", "--ignored", "on_a_gpu"]).run()?;
    bench::Args::cuda().run()
}

pub fn lint() -> Result<()> {
    setup::libtorch()?;
    setup::openblas()?;
    cargo("fmt --all --check").run()?;
    cargo("fmt --check --manifest-path tests/fuzz/Cargo.toml").run()?;
    cargo(&format!("clippy {EVERYTHING} --all-targets -- -D warnings")).run()?;
    cargo(&format!("doc {EVERYTHING} --no-deps")).env("RUSTDOCFLAGS", "-D warnings").run()?;
    for tool in [
        "ruff check",
        "ruff format --check",
        "mypy --strict --follow-imports=skip --ignore-missing-imports benches/peers examples/spark",
    ] {
        Command::new(setup::python()?).current_dir(root()).arg("-m").args(tool.split(' ')).run()?;
    }
    Ok(())
}
