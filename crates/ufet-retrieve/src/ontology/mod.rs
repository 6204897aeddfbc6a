//! The types that a document's entities may have.

mod header;
mod rows;
mod workbook;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use ufet_core::table::{self, Table};
use ufet_core::{Class, LabelId, LabelSet, Mention, input, phrase};

use self::rows::Entry;
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
struct Details {
    phrase: String,
    definition: String,
    examples: Vec<String>,
    known: HashSet<String>,
}

/// Dotted or slashed types, each perhaps with a phrase, a definition and examples.
#[derive(Clone, Debug)]
pub struct Ontology {
    labels: LabelSet,
    details: Vec<Details>,
    ignored: Vec<String>,
}

/// Whether the last level of a name is a code, such as T042 or WMD, and not words.
fn is_code(name: &str) -> bool {
    let last = name.rsplit(['.', '/']).next().unwrap_or(name);
    !last.contains(char::is_lowercase)
        && phrase(last) == last.to_lowercase()
        && (last.len() <= 4 || last.contains(char::is_numeric))
}

/// The words that a definition starts with: "city" of "A city or town".
fn opening_words(definition: &str) -> String {
    const STOPS: &str = "of or and that which who with for in used such to";
    let clause =
        definition.split([',', ';', ':', '(', '.']).next().unwrap_or_default().to_lowercase();
    let words =
        clause.split_whitespace().skip_while(|word| ["a", "an", "the", "any"].contains(word));
    Vec::from_iter(words.take_while(|word| !STOPS.split(' ').any(|stop| stop == *word)).take(4))
        .join(" ")
}

impl Ontology {
    /// The longest example, in bytes.
    pub const MAX_EXAMPLE: usize = 500;

    /// An ontology of bare names.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let entry = |name: String| Entry { name, ..Entry::default() };
        Self::from_entries(names.into_iter().map(Into::into).map(entry).collect())
    }

    /// Reads a list of types, or a table of them in CSV, TSV or xlsx.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut rows) = (path.as_ref(), Vec::new());
        let (head, bytes) =
            input::peek(input::open(path)?, 4).map_err(ufet_core::Error::io(path))?;
        if head == b"PK\x03\x04" {
            rows = workbook::read(path, bytes)?;
        } else if head == [0xd0, 0xcf, 0x11, 0xe0] {
            return Err(
                ufet_core::Error::file(path, "this is an .xls workbook; save it as .xlsx").into()
            );
        } else {
            let mut table = Table::new(path, bytes)?.with_long_cells();
            while let Some(cells) = table.next_row()? {
                rows.push((table.line(), cells));
            }
        }
        let (entries, ignored) =
            rows::read(rows).map_err(|(line, cause)| ufet_core::Error::line(path, line, cause))?;
        let ontology =
            Self::from_entries(entries).map_err(|cause| ufet_core::Error::file(path, cause))?;
        Ok(Self { ignored, ..ontology })
    }

    fn from_entries(entries: Vec<Entry>) -> Result<Self> {
        if let Some(odd) = entries.iter().find(|entry| !entry.name.contains(char::is_alphabetic)) {
            return Err(Error::Invalid(format!(
                "expected the name of a type, found {:?}",
                odd.name
            )));
        }
        let defined = entries
            .iter()
            .rev()
            .filter(|entry| !entry.definition.is_empty() && is_code(&entry.name));
        let phrased = entries.iter().rev().filter(|entry| !entry.phrase.is_empty());
        let mut phrases: HashMap<_, _> =
            defined.map(|entry| (&entry.name, opening_words(&entry.definition))).collect();
        phrases.extend(phrased.map(|entry| (&entry.name, entry.phrase.clone())));
        let named =
            entries.iter().map(|e| (&*e.name, phrases.get(&e.name).map_or("", |words| words)));
        let labels = LabelSet::nested(named)?;
        let mut this =
            Self { details: vec![Details::default(); labels.len()], labels, ignored: Vec::new() };
        for Entry { name, phrase, definition, examples } in entries {
            let Some(id) = this.labels.id(&name) else { continue };
            let details = &mut this.details[id.index()];
            for (kept, given) in
                [(&mut details.phrase, phrase), (&mut details.definition, definition)]
            {
                if kept.is_empty() {
                    *kept = given;
                }
            }
            for example in examples {
                this.add_example(id, &example)?;
            }
        }
        Ok(this)
    }

    /// Replaces the file at `path` with a table that [`Self::load`] reads back, an example a row.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut rows = vec![["type", "phrase", "definition", "example"]];
        for (name, Details { phrase, definition, examples, .. }) in
            self.labels.names().iter().zip(&self.details)
        {
            rows.push([name, phrase, definition, examples.first().map_or("", |first| first)]);
            rows.extend(examples.iter().skip(1).map(|example| [name, "", "", example]));
        }
        Ok(table::write(path.as_ref(), rows)?)
    }

    /// The types.
    pub fn labels(&self) -> &LabelSet {
        &self.labels
    }

    /// The headings of its file's columns that were not read.
    pub fn ignored_columns(&self) -> &[String] {
        &self.ignored
    }

    /// A type's definition, or "". It gives the words of a type that is named by a code.
    pub fn definition(&self, id: LabelId) -> &str {
        &self.details[id.index()].definition
    }

    /// A type's examples.
    pub fn examples(&self, id: LabelId) -> &[String] {
        &self.details[id.index()].examples
    }

    /// Adds an example, and says whether it is new to its type.
    pub fn add_example(&mut self, id: LabelId, example: &str) -> Result<bool> {
        if example.len() > Self::MAX_EXAMPLE {
            let (name, most) = (self.labels.name(id), Self::MAX_EXAMPLE);
            return Err(Error::Invalid(format!("an example of {name} is over {most} bytes")));
        }
        let Details { examples, known, .. } = &mut self.details[id.index()];
        let example = example.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_new = example.contains(char::is_alphanumeric) && known.insert(example.clone());
        examples.extend(is_new.then_some(example));
        Ok(is_new)
    }

    /// The top-level type that `id` is under, or is.
    pub fn branch(&self, id: LabelId) -> LabelId {
        self.labels.lineage(id).last().unwrap_or(id)
    }

    /// The class that all entities of a type belong to, if its first level says.
    pub fn class(&self, id: LabelId) -> Option<Class> {
        let first = self.labels.name(id).trim_start_matches('/').split(['.', '/']).next()?;
        Class::containing(first)
    }

    /// An example in the sentence that its vector is taken from.
    ///
    /// ```
    /// let ontology = ufet_retrieve::Ontology::new(["APP", "APP.SocialMedia"])?;
    /// let id = ontology.labels().id("APP.SocialMedia").unwrap();
    /// let mention = ontology.template(id, "Mastodon")?;
    /// assert_eq!(mention.text(), "Mastodon is a social media which is an application.");
    /// # Ok::<(), ufet_retrieve::Error>(())
    /// ```
    pub fn template(&self, id: LabelId, example: &str) -> Result<Mention> {
        let level = |id| {
            let words = self.labels.words(id);
            let article = if words.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
            format!("is {article} {words}")
        };
        let levels: Vec<_> = self.labels.lineage(id).map(level).collect();
        Ok(Mention::from_parts("", example, &(levels.join(" which ") + "."))?)
    }
}
