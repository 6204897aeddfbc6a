//! Long jobs: going past bad records, and going on after a kill.

use std::fmt;
use std::hash::Hash;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ufet::core::output::Output;
use ufet::core::{Error, Journal};

use crate::files;
use crate::terminal::say;

/// The output is in place, but lacks something. It has an exit status of its own.
#[derive(Debug)]
pub struct Incomplete(pub String);

impl fmt::Display for Incomplete {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Incomplete {}

#[derive(clap::Args)]
#[command(next_help_heading = "Long jobs")]
pub struct Flags {
    /// List bad records and go on; the exit status is then 3
    #[arg(long)]
    skip_bad: bool,
    /// Keep finished records beside --out, and go on from those of a stopped run with this flag
    #[arg(long)]
    resume: bool,
}

/// The good records of a stream, up to the first bad one that may not be skipped.
pub struct Intake<I> {
    records: I,
    skippable: fn(&Error) -> bool,
    skipped: usize,
    fault: Option<Error>,
}

impl<T, I: Iterator<Item = Result<T, Error>>> Iterator for Intake<I> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        while self.fault.is_none() {
            match self.records.next()? {
                Ok(record) => return Some(record),
                Err(error) if (self.skippable)(&error) => {
                    say("skipped", error);
                    self.skipped += 1;
                }
                Err(error) => self.fault = Some(error),
            }
        }
        None
    }
}

/// The output, and its journal if it has one.
pub struct Job {
    path: PathBuf,
    output: Output,
    journal: Option<Journal>,
}

impl Flags {
    pub fn intake<I>(&self, records: I, is_bad_record: fn(&Error) -> bool) -> Intake<I> {
        let skippable = if self.skip_bad { is_bad_record } else { |_: &Error| false };
        Intake { records, skippable, skipped: 0, fault: None }
    }

    /// Starts `out`. The results depend on the `records`' files, on `others`, and on `settings`.
    pub fn start<'a>(
        &self,
        out: &Path,
        records: impl IntoIterator<Item = &'a PathBuf>,
        others: impl IntoIterator<Item = &'a PathBuf> + Clone,
        settings: impl fmt::Debug,
    ) -> Result<Job> {
        let output = files::create(out, records.into_iter().chain(others.clone()))?;
        let is_file = out != Path::new("-") && (out.is_file() || !out.exists());
        ensure!(is_file || !self.resume, "--resume needs a file as --out");
        let stamp =
            |path: &PathBuf| path.metadata().ok().map(|found| (found.len(), found.modified().ok()));
        let stamps = Vec::from_iter(others.into_iter().map(stamp));
        let settings = (env!("CARGO_PKG_VERSION"), format!("{settings:?}"), stamps);
        let journal = self.resume.then(|| Journal::open(out, settings)).transpose()?;
        Ok(Job { path: out.into(), output, journal })
    }
}

impl Job {
    /// Writes what is not any record's.
    pub fn frame(&mut self, text: &str) -> Result<()> {
        Ok(self.output.write_all(text.as_bytes()).map_err(Error::io(&self.path))?)
    }

    /// Writes what an earlier run finished, and returns the records that are left.
    pub fn catch_up<T: Hash, I: Iterator<Item = T>>(
        &mut self,
        mut records: I,
    ) -> Result<impl Iterator<Item = T> + use<T, I>> {
        let mut done = 0;
        let first = loop {
            let (record, journal) = (records.next(), self.journal.as_mut());
            let recalled =
                record.as_ref().zip(journal).map(|(record, journal)| journal.recall(record));
            let Some(text) = recalled.transpose()?.flatten() else { break record };
            self.frame(&text)?;
            done += 1;
        };
        if done > 0 {
            say("resumed", format_args!("{done} records were already done"));
        }
        Ok(first.into_iter().chain(records))
    }

    pub fn write(&mut self, record: impl Hash, text: &str) -> Result<()> {
        self.journal.as_mut().map(|journal| journal.keep(record, text)).transpose()?;
        self.frame(text)
    }

    /// Puts the output in place, unless the input broke off.
    pub fn finish<I>(self, intake: Intake<I>) -> Result<()> {
        intake.fault.map_or(Ok(()), Err)?;
        self.output.commit()?;
        self.journal.map(Journal::finish).transpose()?;
        ensure!(
            intake.skipped == 0,
            Incomplete(format!("bad records were skipped: {}", intake.skipped))
        );
        Ok(())
    }
}
