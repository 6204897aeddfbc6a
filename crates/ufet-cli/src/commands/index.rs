use std::path::PathBuf;

use anyhow::Result;
use ufet::doc::rufes;

use super::Context;
use super::annotate::documents;
use crate::annotating::Annotating;
use crate::files;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the index
    #[arg(long, value_name = "FILE", requires = "ontology")]
    out: PathBuf,
    /// Fit the distance cut to these documents [default: a built-in sample]
    #[arg(long, value_name = "DOC", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// A RUFES file for some of them, to fit each type's own cut to
    #[arg(long, value_name = "FILE", requires = "corpus")]
    gold: Option<PathBuf>,
    #[command(flatten)]
    annotating: Annotating,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let corpus = documents(&self.corpus)?;
        files::check(&self.out, self.annotating.inputs().chain(corpus.files()).chain(&self.gold))?;
        let corpus: Vec<_> = corpus.collect::<Result<_, _>>()?;
        let gold = self.gold.as_ref().map(rufes::load).transpose()?.unwrap_or_default();
        let index = self.annotating.builder(context)?.build_index(&corpus, &gold, &context.bars)?;
        index.save(&self.out)?;
        let (examples, own) =
            (index.examples().count(), index.cuts().map_or(0, |cuts| cuts.types.len()));
        say("saved", format_args!("{examples} examples; {own} types have a cut of their own"));
        Ok(())
    }
}
