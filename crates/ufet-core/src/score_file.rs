use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::input::{self, Lines};
use crate::{DomainId, Error, Id, LabelSet, Prediction, Result, Scores, npy};

enum Source {
    Json(Lines),
    Matrix(npy::Rows),
}

/// Streams any model's scores: JSON Lines, or a `.npy` with a column for each label and domain.
pub struct ScoreFile<'a> {
    path: PathBuf,
    source: Source,
    labels: &'a LabelSet,
    domains: usize,
    rows: usize,
    unknown: BTreeSet<String>,
}

impl<'a> ScoreFile<'a> {
    /// Opens a file, or standard input for `-`. With no `domains`, their scores are passed over.
    pub fn open(path: impl AsRef<Path>, labels: &'a LabelSet, domains: usize) -> Result<Self> {
        let path = path.as_ref();
        let (head, bytes) = input::peek(input::open(path)?, 6).map_err(Error::io(path))?;
        let source = if head == npy::MAGIC {
            let rows = npy::Rows::new(path, bytes)?;
            let (found, count) = (rows.shape().1, labels.len());
            if found != count && found != count + domains {
                let cause = format!(
                    "the matrix has {found} columns, for {count} labels and {domains} domains"
                );
                return Err(Error::file(path, cause));
            }
            Source::Matrix(rows)
        } else {
            Source::Json(Lines::new(path, bytes))
        };
        Ok(Self { path: path.into(), source, labels, domains, rows: 0, unknown: BTreeSet::new() })
    }

    /// The scored labels met so far that are not in the label set, and were passed over.
    pub fn unknown_labels(&self) -> &BTreeSet<String> {
        &self.unknown
    }

    fn resolve(&mut self, row: Prediction) -> Result<(Option<Id>, Scores<'static>)> {
        let (mut labels, mut domains, mut stranger) = (Vec::new(), Vec::new(), None);
        for entry in row.types {
            match (self.labels.id(&entry.label), DomainId::parse(&entry.label)) {
                (Some(id), _) => labels.push((id, entry.score)),
                (_, Some(id)) if id.index() < self.domains => domains.push((id, entry.score)),
                (_, Some(_)) if self.domains == 0 => {}
                (_, Some(id)) => {
                    let count = self.domains;
                    return Err(Error::Invalid(format!("{id} is scored, of {count} domains")));
                }
                (None, None) => {
                    stranger.get_or_insert_with(|| entry.label.clone());
                    self.unknown.insert(entry.label);
                }
            }
        }
        if let Some(label) = stranger.filter(|_| labels.is_empty()) {
            let cause = format!("no scored label, such as {label:?}, is in the label list");
            return Err(Error::Invalid(cause));
        }
        Ok((row.id, Scores::sparse(labels, domains)?))
    }

    fn read(&mut self) -> Result<Option<(Option<Id>, Scores<'static>)>> {
        self.rows += 1;
        match &mut self.source {
            Source::Json(lines) => {
                let (row, line) = (lines.next_json()?, lines.number());
                let resolved = row.map(|row| self.resolve(row)).transpose();
                resolved.map_err(|cause| Error::line(&self.path, line, cause))
            }
            Source::Matrix(rows) => {
                let Some(mut labels) = rows.next().transpose()? else { return Ok(None) };
                let domains = labels.split_off(self.labels.len());
                let scores = Scores::dense(labels, domains)
                    .map_err(|e| Error::file(&self.path, format!("row {}: {e}", self.rows)))?;
                Ok(Some((None, scores)))
            }
        }
    }
}

impl Iterator for ScoreFile<'_> {
    type Item = Result<(Option<Id>, Scores<'static>)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
