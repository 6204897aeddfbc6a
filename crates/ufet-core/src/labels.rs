use std::borrow::Cow;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::input::{Lines, cell};
use crate::output::Output;
use crate::phrase::{phrase, split_last, words};
use crate::{DomainId, Error, Result};

/// Whether a label's note is a definition. Up to four words are a phrase.
pub fn is_definition(note: &str) -> bool {
    note.split_whitespace().count() > 4
}

/// A label's position in its [`LabelSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(pub u32);

impl LabelId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An ordered set of labels: flat, or a hierarchy spelt `/a/b` or `A.B`.
#[derive(Clone, Debug, Default)]
pub struct LabelSet {
    names: Vec<String>,
    ids: FxHashMap<String, LabelId>,
    parents: Vec<Option<LabelId>>,
    phrases: Vec<String>,
    notes: Vec<String>,
    repeats: Vec<String>,
    /// Whether every dot or slash between two words parts levels.
    nested: bool,
}

/// A name as it is compared: composed and decomposed accents are the same.
pub(crate) fn canonical(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}

/// A line's label, and what follows it after a tab or `<sep>`, which may be nothing.
pub fn split_note(line: &str) -> (&str, &str) {
    // A column saved from a spreadsheet may be trailed by empty cells.
    let [name, note] = <[&str; 2]>::from(
        line.split_once('\t').or_else(|| line.split_once("<sep>")).unwrap_or((line, "")),
    )
    .map(|text| cell(text.trim_end_matches([',', ';', '\t', ' '])));
    (name, note)
}

/// The names in their compared form, without blanks and repeats.
pub(crate) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let is_new = |name: &Cow<'a, str>| !name.is_empty() && seen.insert(name.clone());
    names.map(canonical).filter(is_new).map(String::from).collect()
}

impl LabelSet {
    /// The most labels that a set holds.
    pub const MAX_LABELS: usize = 2_000_000;
    /// The longest label, in bytes.
    pub const MAX_NAME: usize = 500;

    /// Makes a set in the given order. Blank names are skipped, and a repeat keeps its first place.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut set = Self::default();
        for name in names {
            set.push(name.as_ref(), "")?;
        }
        set.finish()
    }

    /// Makes a set from an ontology's names, each with a phrase or "". Here `a/b` and `a.b` are
    /// always two levels, which in a plain list they may not be.
    pub fn nested<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut set = Self { nested: true, ..Self::default() };
        for (name, phrase) in entries {
            set.push(name, phrase)?;
        }
        set.finish()
    }

    /// The id of `name`, which is added at the end, with no parent, if the set lacks it.
    pub fn add(&mut self, name: &str) -> Result<LabelId> {
        if self.id(name).is_none() {
            self.push(name, "")?;
            self.parents.resize(self.len(), None);
            self.phrases.resize(self.len(), phrase(name));
        }
        self.id(name).ok_or_else(|| Error::Invalid("a label is blank".into()))
    }

    /// Reads a file of one label a line.
    ///
    /// After a tab, a label may have a note: a phrase of up to four words, which the model reads in
    /// place of its name, or a longer definition, which joins the name in its vector.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut lines = Lines::open(path.as_ref())?;
        let mut set = Self::default();
        while lines.advance_to_content()? {
            if lines.text()?.starts_with(['{', '[']) {
                return Err(lines.error("expected one label on each line, found JSON"));
            }
            let (name, note) = split_note(lines.text()?);
            set.push(name, note).map_err(|cause| lines.error(cause))?;
        }
        set.finish().map_err(|cause| Error::file(lines.path(), cause))
    }

    /// Replaces the file at `path` with one that [`Self::load`] reads back as this set.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut output = Output::create(path.as_ref())?;
        for (name, note) in self.names.iter().zip(&self.notes) {
            let plain = split_note(name).0 == name && !name.starts_with(['{', '[']);
            let quote = if plain { "" } else { "\"" };
            output.line(format!("{quote}{name}{quote}\t{note}").trim_end())?;
        }
        output.commit()
    }

    fn push(&mut self, name: &str, note: &str) -> Result<()> {
        let name = canonical(name);
        let fault = if name.is_empty() {
            return Ok(());
        } else if self.ids.contains_key(&*name) {
            self.repeats.push(name.into());
            return Ok(());
        } else if name.len() > Self::MAX_NAME {
            format!("a label is over the limit of {} bytes", Self::MAX_NAME)
        } else if self.len() == Self::MAX_LABELS {
            format!("there are over {} labels", Self::MAX_LABELS)
        } else if name.contains(char::is_control) || note.contains(char::is_control) {
            format!("{name:?} has a control character or too many tabs; give one label a line")
        } else if !note.is_empty() && !note.contains(char::is_alphabetic) {
            format!("expected a phrase or a definition after {name:?}, found {note:?}")
        } else if DomainId::parse(&name).is_some() {
            format!("the label {name:?} is spelt like a domain; rename it")
        } else {
            self.ids.insert(name.to_string(), LabelId(self.len() as u32));
            self.names.push(name.into());
            self.notes.push(note.into());
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }

    fn finish(mut self) -> Result<Self> {
        if self.is_empty() {
            return Err(Error::Invalid("there are no labels".into()));
        }
        self.parents = self.names.iter().map(|name| self.find_parent(name)).collect();
        let leaves: Vec<String> = self.ids().map(|id| self.words(id)).collect();
        let mut uses = FxHashMap::<&str, usize>::default();
        leaves.iter().for_each(|leaf| *uses.entry(leaf).or_default() += 1);
        // `/location/transit` and `/organization/transit` must not read the same.
        let distinct = |(leaf, parent): (&String, &Option<LabelId>)| match parent {
            Some(parent) if uses[&**leaf] > 1 && leaves[parent.index()] != *leaf => {
                format!("{leaf} {}", leaves[parent.index()])
            }
            _ => leaf.clone(),
        };
        self.phrases = leaves.iter().zip(&self.parents).map(distinct).collect();
        Ok(self)
    }

    /// The nearest name above `name` that the set holds.
    fn find_parent(&self, name: &str) -> Option<LabelId> {
        let cuts = name.rmatch_indices(self.separator(name)).filter(|&(at, _)| at + 1 < name.len());
        cuts.into_iter().find_map(|(at, _)| self.ids.get(&name[..at]).copied())
    }

    fn separator(&self, name: &str) -> char {
        if name.starts_with('/') || (self.nested && name.contains('/')) { '/' } else { '.' }
    }

    /// A label's own words. Its phrase adds its parent's, where another label has the same.
    pub fn words(&self, id: LabelId) -> String {
        let (name, note) = (self.name(id), &self.notes[id.index()]);
        if !note.is_empty() && self.definition(id).is_none() {
            return words(note);
        }
        match name.rsplit_once(self.separator(name)) {
            Some((_, last)) if self.nested && last.starts_with(char::is_alphabetic) => words(last),
            // A listed parent shows that a lower-case dotted name is a hierarchy too.
            Some((_, last)) if self.parent(id).is_some() && split_last(name).is_none() => {
                words(last)
            }
            _ => phrase(name),
        }
    }

    /// A CRC-32 of the names and notes, in order.
    pub fn checksum(&self) -> u32 {
        let mut crc = flate2::Crc::new();
        for (name, note) in self.names.iter().zip(&self.notes) {
            crc.update(format!("{name}\t{note}\n").as_bytes());
        }
        crc.sum()
    }

    /// The number of labels.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none, which only the default set is.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Every label's id, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = LabelId> + use<> {
        (0..self.len() as u32).map(LabelId)
    }

    /// The id of `name`, if it is in the set.
    pub fn id(&self, name: &str) -> Option<LabelId> {
        self.ids.get(name).or_else(|| self.ids.get(&*canonical(name))).copied()
    }

    /// The name of one of this set's ids.
    pub fn name(&self, id: LabelId) -> &str {
        &self.names[id.index()]
    }

    /// Every name, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The words that each label stands for, in order.
    pub fn phrases(&self) -> &[String] {
        &self.phrases
    }

    /// The label's definition, if its file gave one.
    pub fn definition(&self, id: LabelId) -> Option<&str> {
        Some(&*self.notes[id.index()]).filter(|note| is_definition(note))
    }

    /// Whether a third of the labels, at least, have a parent.
    pub fn is_hierarchy(&self) -> bool {
        3 * self.parents.iter().flatten().count() >= self.len()
    }

    /// The nearest label above `id` in the hierarchy.
    pub fn parent(&self, id: LabelId) -> Option<LabelId> {
        self.parents[id.index()]
    }

    /// `id` and then each label above it.
    pub fn lineage(&self, id: LabelId) -> impl Iterator<Item = LabelId> + Clone {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// The names that were given again after their first place.
    pub fn repeats(&self) -> &[String] {
        &self.repeats
    }
}
