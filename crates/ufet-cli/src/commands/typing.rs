use std::path::PathBuf;

use anyhow::{Context as _, Result};
use ufet::core::{Error, Example, Examples, Id, Progress, ScoredLabel};
use ufet::{Mention, Typer};

use super::Context;
use crate::files::{self, Line, Ranked};
use crate::flags::Hardware;
use crate::job;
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
    #[command(flatten)]
    job: job::Flags,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let settings =
            (self.threshold, self.allow_none, self.plain, self.top, self.json, &self.hardware);
        let others = [&self.labels, &self.model].into_iter().flatten();
        let mut job = self.job.start(&self.out, &self.input, others, settings)?;
        let mut intake =
            self.job.intake(self.examples()?, |error| matches!(error, Error::Line { .. }));
        let typer = self.typer(context)?;

        let examples = job.catch_up(intake.by_ref())?.zip(1..).map(|(example, count)| {
            if self.input.is_some() {
                context.bars.report("typing mentions", count, 0);
            }
            example
        });
        match self.top {
            Some(count) => typer.rank_stream(examples, count).try_for_each(|ranked| {
                let (example, types) = ranked?;
                job.write(
                    &example,
                    &self.text(&example, Ranked { types: &types }, || types.clone())?,
                )
            }),
            None => typer.predict_stream(examples).try_for_each(|typed| {
                let (example, typing) = typed?;
                job.write(&example, &self.text(&example, &typing, || typing.scored())?)
            }),
        }?;
        context.bars.clear();
        job.finish(intake)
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
        let mut builder = Typer::builder(files::model(self.model.as_deref())?)
            .runtime(self.hardware.runtime(context))
            .allow_none(self.allow_none);
        if let Some(path) = &self.labels {
            builder = builder.labels(files::labels(path)?);
        }
        if let Some(threshold) = self.threshold {
            builder = builder.threshold(threshold);
        }
        Ok(if self.plain { builder.plain() } else { builder }.build_with(&context.bars)?)
    }

    /// One mention's output: a line of JSON, or a table.
    fn text(
        &self,
        example: &Example,
        answer: impl serde::Serialize,
        types: impl FnOnce() -> Vec<ScoredLabel>,
    ) -> Result<String> {
        let Example { id, mention, .. } = example;
        if self.input.is_some() || self.json {
            return files::json_line(&Line { id, answer, mention: Some(mention.name()) });
        }
        let sentence =
            plain(format_args!("{}[{}]{}", mention.left(), mention.name(), mention.right()));
        let types = types();
        let width = types.iter().map(|kept| kept.label.chars().count()).max().unwrap_or(0);
        let rows = types
            .iter()
            .map(|ScoredLabel { label, score }| format!("  {label:width$}  {score:.2}\n"));
        Ok(format!(
            "{sentence}\n{}",
            if types.is_empty() { "  (none of these)\n".into() } else { rows.collect::<String>() }
        ))
    }
}
