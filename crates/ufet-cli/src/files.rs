//! What the commands do alike with their files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use ufet::core::Id;
use ufet::core::output::Output;
use ufet::embed::LabelVectors;
use ufet::{LabelSet, Model, Ontology};

use crate::terminal::{warn_count, warn_of};

/// Refuses an output that is one of the inputs, or in an input folder, or holds an input.
pub fn protect<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Some(real) = fs::canonicalize(output).ok().filter(|real| real.is_file() || real.is_dir())
    else {
        return Ok(());
    };
    for input in inputs {
        let source = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        let clash =
            fs::canonicalize(source).is_ok_and(|i| i.starts_with(&real) || real.starts_with(i));
        ensure!(
            !clash,
            "writing {} would overwrite the input {}",
            output.display(),
            input.display()
        );
    }
    Ok(())
}

/// Where a path leads, whether or not a file is there yet.
pub fn place(path: &Path) -> PathBuf {
    let in_parent = || {
        Some(
            fs::canonicalize(std::path::absolute(path).ok()?.parent()?)
                .ok()?
                .join(path.file_name()?),
        )
    };
    fs::canonicalize(path).ok().or_else(in_parent).unwrap_or(path.into())
}

pub fn ontology(path: &Path) -> Result<Ontology> {
    let ontology = Ontology::load(path)?;
    warn_of(
        &format!("columns of {} that are not read", path.display()),
        ontology.ignored_columns(),
    );
    Ok(ontology)
}

/// Starts `output`, unless that would overwrite an input.
pub fn create<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Output> {
    protect(output, inputs)?;
    Ok(Output::create(output)?)
}

/// Fails now if [`create`] would, so that long work is not lost to a bad path.
pub fn check<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    // Opening a pipe and closing it again would end its reader.
    let is_stream = output.exists() && !output.is_file() && !output.is_dir();
    if is_stream { Ok(()) } else { create(output, inputs).map(drop) }
}

/// The model in a folder, or else the built-in one.
pub fn model(folder: Option<&Path>) -> Result<Model> {
    Ok(folder.map_or_else(Model::builtin, Model::load)?)
}

pub fn json_line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}

pub fn labels(path: &Path) -> Result<LabelSet> {
    let labels = LabelSet::load(path)?;
    warn_of(&format!("repeated labels in {}", path.display()), labels.repeats());
    Ok(labels)
}

pub fn vectors(path: &Path, labels: &LabelSet) -> Result<LabelVectors> {
    let vectors = LabelVectors::load(path, labels)?;
    let coverage = vectors.coverage();
    warn_count(
        "repeated words in the vector file, whose first copy is used",
        coverage.repeated_words,
    );
    warn_count("words in the vector file that are not UTF-8", coverage.undecodable_words);
    warn_of("labels with no vector", &coverage.missing);
    Ok(vectors)
}

/// One line of `type` or `post`.
#[derive(Serialize)]
pub struct Line<'a, T> {
    pub id: &'a Id,
    #[serde(flatten)]
    pub answer: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mention: Option<&'a str>,
}

/// The answer of `--top`.
#[derive(Serialize)]
pub struct Ranked<'a> {
    pub types: &'a [ufet::core::ScoredLabel],
}
