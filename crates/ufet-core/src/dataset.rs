use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::input::{self, Lines};
use crate::record::{Entry, Record};
use crate::{Error, Id, Mention, Result, bio};

/// A mention with its gold labels, which may be none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
/// After an [`Error::Line`] the stream goes on with the next record. The bad one takes a position.
pub struct Examples {
    lines: Lines,
    json: bool,
    pending: std::vec::IntoIter<Entry>,
    count: usize,
}

/// A file's lines, and whether any of the first is meant as JSON.
pub(crate) fn open(path: &Path) -> Result<(Lines, bool)> {
    let (head, bytes) = input::peek(input::open(path)?, 1 << 16).map_err(Error::io(path))?;
    let lines = head.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let is_json = |line: &[u8]| {
        let tagged = line.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        matches!(line[0], b'{' | b'[') && !matches!(tagged, [b'O'] | [b'A'..=b'Z', b'-', ..])
    };
    let json = lines.filter(|line| !line.is_empty()).take(5).any(is_json);
    Ok((Lines::new(path, bytes), json))
}

impl Examples {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (lines, json) = open(path.as_ref())?;
        Ok(Self { lines, json, pending: Vec::new().into_iter(), count: 0 })
    }

    /// Reads a whole file.
    pub fn load(path: impl AsRef<Path>) -> Result<Vec<Example>> {
        Self::open(path)?.collect()
    }

    fn next_record(&mut self) -> Result<Option<Vec<Entry>>> {
        if !self.json {
            let sentence = bio::sentence(&mut self.lines);
            return sentence.or_else(|fault| bio::skip_sentence(&mut self.lines).and(Err(fault)));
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
                Err(error) => {
                    self.count += 1;
                    return Some(Err(error));
                }
            }
        }
    }
}
