//! Sets up the comparison with peers, which `benches/` holds.

use std::process::Command;

use anyhow::Result;

use crate::lexical::Kind;
use crate::setup;
use crate::shell::{Run, cache, cargo, data, release, root};

#[derive(clap::Args)]
pub struct Args {
    /// Which of training, typing, start, levels, median, nouns, vectors, nli, post, annotate, search,
    /// serve and growth [default: all]
    jobs: Vec<String>,
    /// cpu or cuda
    #[arg(long, default_value = "cpu")]
    device: String,
}

impl Args {
    pub fn cuda() -> Self {
        Self { jobs: vec!["training".into(), "typing".into()], device: "cuda".into() }
    }

    pub fn run(self) -> Result<()> {
        let (data, work) = (data()?, cache().join("bench"));
        setup::libtorch()?;
        cargo("build --release --workspace --bins").run()?;
        std::fs::create_dir_all(&work)?;
        if !work.join("nouns.txt").exists() {
            Kind::Nouns { count: 100_000 }.write(&work.join("nouns.txt"))?;
        }
        let mut compare = Command::new(release().join("compare"));
        compare.env("UFET_DATA", data).env("UFET_PYTHON", setup::python()?);
        compare.env("UFET_PEERS", root().join("benches/peers")).current_dir(work);
        // A forced kernel would hold NumPy back.
        compare.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        compare.arg(self.device).args(self.jobs).run()
    }
}
