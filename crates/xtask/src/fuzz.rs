//! Fuzzes the parsers, by the targets of `tests/fuzz`.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, cache, root};

const TARGETS: [&str; 4] = ["records", "tables", "vectors", "documents"];

#[derive(clap::Args)]
pub struct Args {
    /// Which targets [default: all]
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,
    /// The time for each
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

impl Args {
    /// Needs cargo-fuzz. What fails is left in `tests/fuzz/seeds`, where the tests run it.
    pub fn run(self) -> Result<()> {
        let folder = root().join("tests/fuzz");
        for target in TARGETS
            .into_iter()
            .filter(|name| self.targets.is_empty() || self.targets.iter().any(|t| t == name))
        {
            let (corpus, seeds) =
                (cache().join("fuzz/corpus").join(target), folder.join("seeds").join(target));
            fs::create_dir_all(&corpus)?;
            // The parsers have no unsafe code, and with no sanitiser the stable toolchain will do.
            let mut fuzz = Command::new("cargo");
            fuzz.current_dir(&folder).args([
                "fuzz",
                "run",
                "--sanitizer=none",
                "--fuzz-dir=.",
                "--target-dir",
            ]);
            fuzz.arg(cache().join("fuzz/target")).arg(target).args([&corpus, &seeds]).arg("--");
            fuzz.arg(format!("-artifact_prefix={}/", seeds.display()));
            fuzz.args([
                &format!("-max_total_time={}", self.seconds),
                "-timeout=10",
                "-print_final_stats=1",
            ])
            .run()?;
        }
        Ok(())
    }
}
