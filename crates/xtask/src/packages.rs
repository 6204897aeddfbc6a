//! Tries the crates as a new user would: outside the checkout, from packages and from a git URL.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::setup;
use crate::shell::{Run, cache, cargo, release, root};

const UNPUBLISHED: &str =
    "--exclude xtask --exclude ufet-benches --exclude ufet-examples --exclude ufet-tests";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where a new user's cargo finds our crates.
struct Origin {
    name: &'static str,
    /// What stands in a dependency's braces.
    dependency: String,
    /// Cargo's configuration.
    config: String,
    /// The arguments of `cargo install`.
    install: Vec<String>,
}

/// Unpacks the packages into `folder`, where they stand in for the registry's copies.
fn packaged(folder: &Path) -> Result<Origin> {
    let mut config = String::from("[patch.crates-io]\n");
    for entry in fs::read_dir(root().join("crates"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name != "xtask" {
            let package = fs::File::open(
                release().with_file_name("package").join(format!("{name}-{VERSION}.crate")),
            )?;
            ensure!(package.metadata()?.len() < 10 << 20, "{name} is over the registry's 10 MiB");
            tar::Archive::new(ufet_core::input::decode(Box::new(package))?).unpack(folder)?;
            let path = folder.join(format!("{name}-{VERSION}"));
            ensure!(path.join("README.md").is_file(), "{name} has no README");
            config += &format!("{name} = {{ path = {path:?} }}\n");
        }
    }
    let install =
        vec!["--path".into(), folder.join(format!("ufet-cli-{VERSION}")).display().to_string()];
    Ok(Origin { name: "packages", dependency: format!("version = {VERSION:?}"), config, install })
}

/// The checkout's last commit.
fn git() -> Origin {
    let url = format!("file://{}", root().display());
    let install = vec!["--git".into(), url.clone(), "ufet-cli".into()];
    Origin { name: "git", dependency: format!("git = {url:?}"), config: String::new(), install }
}

impl Origin {
    /// Cargo in `folder`, with none of the checkout's settings.
    fn cargo(&self, folder: &Path, arguments: &str) -> Result<Command> {
        fs::create_dir_all(folder.join(".cargo"))?;
        fs::write(folder.join(".cargo/config.toml"), &self.config)?;
        let mut command = cargo(arguments);
        command
            .current_dir(folder)
            .env_remove("LD_LIBRARY_PATH")
            .env("CARGO_TARGET_DIR", cache().join("new-user"));
        Ok(command)
    }

    /// A new crate whose program is one of our examples.
    fn program(&self, folder: &Path, example: &str, sections: &[(&str, &str)]) -> Result<Command> {
        let mut manifest = String::from("[package]\nname = \"new\"\nedition = \"2024\"\n");
        for (section, name) in sections {
            manifest += &format!("[{section}]\n{name} = {{ {} }}\n", self.dependency);
        }
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(root().join(example), folder.join("src/main.rs"))?;
        self.cargo(folder, "run --quiet --release")
    }

    fn check(&self, scratch: &Path) -> Result<()> {
        let (folder, libtorch) = (scratch.join(self.name), setup::libtorch()?);
        let example = "crates/ufet-post/examples/improve_scores.rs";
        let mut post =
            self.program(&folder.join("post"), example, &[("dependencies", "ufet-post")])?;
        let start = Instant::now();
        post.env_remove("LIBTORCH").env("CARGO_TARGET_DIR", folder.join("fresh")).read()?;
        println!("{}: ufet-post built from nothing and ran in {:.0?}", self.name, start.elapsed());

        let sections = [("dependencies", "ufet"), ("build-dependencies", "ufet-link")];
        let mut typer =
            self.program(&folder.join("typer"), "examples/type_sentence.rs", &sections)?;
        fs::write(folder.join("typer/build.rs"), "fn main() { ufet_link::libtorch() }")?;
        ensure!(
            typer.env("LIBTORCH", &libtorch).read()?.contains("athlete"),
            "the new crate typed wrongly"
        );
        println!("{}: a new crate typed a sentence", self.name);

        let mut install =
            self.cargo(&folder, "install --quiet --config .cargo/config.toml --root .")?;
        install.args(&self.install).env("LIBTORCH", &libtorch).run()?;
        let mut ufet = Command::new(folder.join("bin/ufet"));
        ufet.current_dir("/").env_remove("LD_LIBRARY_PATH").env_remove("LIBTORCH");
        ensure!(
            ufet.args(["type", "[She] scored twice."]).read()?.contains("person"),
            "the installed binary typed wrongly"
        );
        println!("{}: the installed binary typed a sentence", self.name);
        Ok(())
    }
}

pub fn run() -> Result<()> {
    setup::libtorch()?;
    let scratch = tempfile::tempdir()?;
    cargo(&format!("package --quiet --allow-dirty --workspace {UNPUBLISHED}")).run()?;
    let mut doc =
        cargo(&format!("doc --quiet --no-deps --workspace {UNPUBLISHED} --features ufet/doc-only"));
    doc.env("LIBTORCH", scratch.path().join("nowhere")).env("RUSTDOCFLAGS", "-D warnings").run()?;
    println!("every crate is packaged, and documented without libtorch");
    [packaged(scratch.path())?, git()].iter().try_for_each(|origin| origin.check(scratch.path()))
}
