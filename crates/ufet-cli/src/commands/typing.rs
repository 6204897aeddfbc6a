use std::path::PathBuf;

use anyhow::{Context as _, Result};
use ufet::core::output::Output;
use ufet::core::{Example, Examples, Id, Progress, ScoredLabel};
use ufet::{Mention, Model, Typer};

use super::Context;
use crate::files::{self, Line, Ranked};
use crate::flags::Hardware;
use crate::terminal::plain;

#[derive(clap::Args)]
pub struct Args {
    /// Sentences with their mentions in [square brackets]; write \[ and \] for plain ones
    #[arg(required_unless_present = "input", conflicts_with = "input")]
    text: Vec<String>,
    /// Mentions as JSON Lines (Choi's, FIGER's or ours) or BIO columns; - is standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Where to write
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
    /// A folder from `ufet train` [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Answer with these labels, one a line; they need no training
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Select labels by this threshold, in place of the tuned rule
    #[arg(long, value_name = "T")]
    threshold: Option<f32>,
    /// Answer with no label when none reaches the threshold
    #[arg(long)]
    allow_none: bool,
    /// Use the model's own scores and the threshold, with no further step
    #[arg(long)]
    plain: bool,
    /// List the N best labels with no selection; with --plain, the input of `ufet post`
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Write JSON Lines for TEXT too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let inputs = [&self.input, &self.labels, &self.model].into_iter().flatten();
        let mut output = files::create(&self.out, inputs)?;
        let examples = self.examples()?;
        let typer = self.typer(context)?;

        // The mentions before a broken line are still answered.
        let mut fault = Ok(());
        let examples = examples.map_while(|example| example.map_err(|e| fault = Err(e)).ok());
        let examples = examples.zip(1..).map(|(example, count)| {
            if self.input.is_some() {
                context.bars.report("typing mentions", count, 0);
            }
            example
        });
        match self.top {
            Some(count) => typer.rank_stream(examples, count).try_for_each(|ranked| {
                let (example, types) = ranked?;
                self.write(&mut output, &example, Ranked { types: &types }, || types.clone())
            }),
            None => typer.predict_stream(examples).try_for_each(|typed| {
                let (example, typing) = typed?;
                self.write(&mut output, &example, &typing, || typing.scored())
            }),
        }?;
        fault?;
        Ok(output.commit()?)
    }

    fn examples(&self) -> Result<Box<dyn Iterator<Item = ufet::core::Result<Example>>>> {
        if let Some(path) = &self.input {
            return Ok(Box::new(Examples::open(path)?));
        }
        let mut mentions = Vec::new();
        for text in &self.text {
            mentions.extend(Mention::all_marked(text).with_context(|| format!("in {text:.60?}"))?);
        }
        let example = |(at, mention): (usize, _)| {
            Ok(Example { id: Id(at.to_string()), mention, labels: vec![] })
        };
        Ok(Box::new(mentions.into_iter().enumerate().map(example)))
    }

    fn typer(&self, context: &Context) -> Result<Typer> {
        let mut builder =
            Typer::builder(self.model.as_ref().map_or_else(Model::builtin, Model::load)?)
                .device(self.hardware.device)
                .precision(self.hardware.precision)
                .threads(context.threads.map_or(0, usize::from))
                .allow_none(self.allow_none);
        if let Some(path) = &self.labels {
            builder = builder.labels(files::labels(path)?);
        }
        if let Some(threshold) = self.threshold {
            builder = builder.threshold(threshold);
        }
        Ok(if self.plain { builder.plain() } else { builder }.build_with(&context.bars)?)
    }

    fn write(
        &self,
        output: &mut Output,
        example: &Example,
        answer: impl serde::Serialize,
        types: impl FnOnce() -> Vec<ScoredLabel>,
    ) -> Result<()> {
        let Example { id, mention, .. } = example;
        if self.input.is_some() || self.json {
            return Ok(output.json_line(&Line { id, answer, mention: Some(mention.name()) })?);
        }
        output.line(plain(format_args!(
            "{}[{}]{}",
            mention.left(),
            mention.name(),
            mention.right()
        )))?;
        let types = types();
        let width = types.iter().map(|kept| kept.label.chars().count()).max().unwrap_or(0);
        for ScoredLabel { label, score } in &types {
            output.line(format_args!("  {label:width$}  {score:.2}"))?;
        }
        if types.is_empty() {
            output.line("  (none of these)")?;
        }
        Ok(())
    }
}
