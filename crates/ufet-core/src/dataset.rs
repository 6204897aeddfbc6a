use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::input::Lines;
use crate::record::{Entry, Record};
use crate::{Id, Mention, Result, bio};

/// A mention with its gold labels, which may be none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// The id that the file gives, or else the mention's position in it, from 0.
    pub id: Id,
    /// The mention.
    pub mention: Mention,
    /// Its labels, each once.
    pub labels: Vec<String>,
}

/// Writes our own layout, which [`Examples`] reads back.
impl Serialize for Example {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { id, mention, labels } = self;
        let start = mention.left().chars().count();
        let end = start + mention.name().chars().count();
        json!({ "id": id, "text": mention.text(), "start": start, "end": end, "labels": labels })
            .serialize(serializer)
    }
}

impl AsRef<Mention> for Example {
    fn as_ref(&self) -> &Mention {
        &self.mention
    }
}

/// Streams the examples of a file in Choi's, FIGER's or our JSON Lines, or in BIO columns.
///
/// After an [`Error::Line`](crate::Error::Line) the stream goes on with the next line.
pub struct Examples {
    lines: Lines,
    json: bool,
    pending: std::vec::IntoIter<Entry>,
    count: usize,
}

/// Whether the first line with content is meant as JSON. The cursor stays before it.
pub(crate) fn holds_json(lines: &mut Lines) -> Result<bool> {
    if !lines.advance_to_content()? {
        return Ok(true);
    }
    lines.hold();
    let line = lines.bytes();
    let tagged_bracket = line.ends_with(b"\tO") || line.ends_with(b" O");
    Ok(matches!(line[0], b'{' | b'[') && !tagged_bracket)
}

impl Examples {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut lines = Lines::open(path.as_ref())?;
        let json = holds_json(&mut lines)?;
        Ok(Self { lines, json, pending: Vec::new().into_iter(), count: 0 })
    }

    /// Reads a whole file.
    pub fn load(path: impl AsRef<Path>) -> Result<Vec<Example>> {
        Self::open(path)?.collect()
    }

    fn next_record(&mut self) -> Result<Option<Vec<Entry>>> {
        if !self.json {
            return bio::sentence(&mut self.lines);
        }
        let record = self.lines.next_json::<Record>()?;
        record.map(Record::entries).transpose().map_err(|cause| self.lines.error(cause))
    }
}

impl Iterator for Examples {
    type Item = Result<Example>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(Entry { id, mention, labels }) = self.pending.next() {
                let id = id.unwrap_or_else(|| Id(self.count.to_string()));
                self.count += 1;
                return Some(Ok(Example { id, mention, labels }));
            }
            match self.next_record().transpose()? {
                Ok(entries) => self.pending = entries.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
