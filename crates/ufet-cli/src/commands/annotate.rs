use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use ufet::doc::Documents;

use super::Context;
use crate::annotating::Annotating;
use crate::terminal::warn_of;
use crate::{files, job, pages};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Format {
    /// A document's entities on each line
    Jsonl,
    /// RUFES: a mention on each line
    Tab,
    /// One page that needs no network
    Html,
}

#[derive(clap::Args)]
pub struct Args {
    /// Text, rsd or LTF files, JSON Lines of {"id", "text"}, or folders; - is standard input
    #[arg(required = true, value_name = "DOC")]
    documents: Vec<PathBuf>,
    /// What to write [default: by the ending of --out, or else jsonl]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Where to write
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
    /// The first column of a RUFES file
    #[arg(long, default_value = "ufet", value_name = "NAME")]
    run: String,
    #[command(flatten)]
    annotating: Annotating,
    #[command(flatten)]
    job: job::Flags,
}

/// Opens documents, and says which files of their folders are not among them.
pub fn documents(paths: &[PathBuf]) -> Result<Documents> {
    let documents = Documents::open(paths)?;
    let others =
        Vec::from_iter(documents.passed_over().iter().map(|path| path.display().to_string()));
    warn_of("files that are not named as documents, and are left out", &others);
    Ok(documents)
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let name = self.out.to_string_lossy().to_lowercase();
        let format = self.format.unwrap_or(match name.trim_end_matches(".gz").rsplit('.').next() {
            Some("tab" | "tsv") => Format::Tab,
            Some("html" | "htm") => Format::Html,
            _ => Format::Jsonl,
        });
        let documents = documents(&self.documents)?;
        let is_inside = |folder: &PathBuf| {
            folder.is_dir() && files::place(&self.out).starts_with(files::place(folder))
        };
        let would_be_read = Documents::takes(&self.out) && self.documents.iter().any(is_inside);
        ensure!(
            !would_be_read,
            "{} would be one of the documents; write it elsewhere",
            self.out.display()
        );
        let settings = (format, &self.run, &self.annotating);
        let mut job =
            self.job.start(&self.out, documents.files(), self.annotating.inputs(), settings)?;
        let mut intake = self.job.intake(documents, |_| true);
        let (head, tail) =
            if format == Format::Html { pages::document::frame()? } else { Default::default() };

        // In a RUFES file, the entities of two documents with one id would be mixed up.
        let (mut ids, mut repeated) = (HashSet::new(), None);
        let documents = intake.by_ref().take_while(|document| {
            repeated = (format == Format::Tab && !ids.insert(document.id.clone()))
                .then(|| document.id.clone());
            repeated.is_none()
        });
        job.frame(&head)?;
        let mut documents = job.catch_up(documents)?.peekable();
        if documents.peek().is_some() {
            let annotator = self.annotating.builder(context)?.build_with(&context.bars)?;
            for annotation in annotator.annotate_stream(documents, &context.bars) {
                let annotation = annotation?;
                let text = match format {
                    Format::Jsonl => files::json_line(&annotation)?,
                    Format::Tab => annotation.rufes(&self.run),
                    Format::Html => pages::document::article(&annotation)?,
                };
                job.write(&annotation.document, &text)?;
            }
        } else {
            drop(documents);
        }
        ensure!(
            repeated.is_none(),
            "two documents have the id {:?}; a RUFES file needs one each",
            repeated.unwrap_or_default()
        );
        job.frame(&tail)?;
        context.bars.clear();
        job.finish(intake)
    }
}
