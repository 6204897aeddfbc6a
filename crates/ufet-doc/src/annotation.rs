//! A document's entities, and the forms that they are written in.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::json;
use ufet_core::ScoredLabel;

use crate::Document;
use crate::rufes::{self, Kind, Row};

/// One place where an entity is mentioned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Its bytes in the text: a name whole, and anything else by its head word.
    pub span: Range<usize>,
    /// How it refers.
    pub kind: Kind,
}

/// Something that a text talks about.
#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    /// Its mentions, in the order of the text; at least one.
    pub mentions: Vec<Reference>,
    /// Its types, most confident first, with each parent before its children.
    pub types: Vec<ScoredLabel>,
}

impl Entity {
    /// What best names it in `text`: its first name, or else its first noun or pronoun.
    pub fn name<'a>(&self, text: &'a str) -> &'a str {
        let best = self.mentions.iter().min_by_key(|mention| mention.kind);
        best.map_or("", |mention| &text[mention.span.clone()])
    }
}

/// A document with its entities, in the order of their first mentions.
///
/// As JSON it is `{"id", "entities": [{"id", "name", "types", "mentions": [{"start", "end",
/// "text", "kind"}]}]}`, with offsets in characters.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// The document.
    pub document: Document,
    /// Its entities. The one at position 0 has the id `e1`.
    pub entities: Vec<Entity>,
}

impl Annotation {
    /// A function from a mention's bytes to its characters.
    pub fn characters(&self) -> impl Fn(&Reference) -> Range<usize> {
        let mentions = self.entities.iter().flat_map(|entity| &entity.mentions);
        let edges: BTreeSet<_> = mentions.flat_map(|m| [m.span.start, m.span.end]).collect();
        let counted = edges.into_iter().scan((0, 0), |last, byte| {
            *last = (byte, last.1 + self.document.text[last.0..byte].chars().count());
            Some(*last)
        });
        let places: BTreeMap<_, _> = counted.collect();
        move |mention| places[&mention.span.start]..places[&mention.span.end]
    }

    /// Each mention as a row, with its text, in the order of the document.
    pub fn rows(&self) -> Vec<(Row, &str)> {
        let (characters, mut rows) = (self.characters(), Vec::new());
        for (entity, number) in self.entities.iter().zip(1..) {
            for mention in &entity.mentions {
                let row = Row {
                    document: self.document.id.clone(),
                    span: characters(mention),
                    entity: format!("e{number}"),
                    types: entity.types.iter().flat_map(|t| rufes::levels(&t.label)).collect(),
                    kind: mention.kind,
                    confidence: entity.types.first().map_or(0.0, |best| best.score.into()),
                };
                rows.push((row, &self.document.text[mention.span.clone()]));
            }
        }
        rows.sort_by_key(|(row, _)| (row.span.start, row.span.end));
        rows
    }

    /// The lines of a RUFES file, under the name of this `run`.
    pub fn rufes(&self, run: &str) -> String {
        let line = |((row, text), number): ((Row, &str), usize)| row.line(run, number, text) + "\n";
        self.rows().into_iter().zip(1..).map(line).collect()
    }
}

impl Serialize for Annotation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Named<'a> {
            id: String,
            name: &'a str,
            types: &'a [ScoredLabel],
            mentions: Vec<serde_json::Value>,
        }
        #[derive(Serialize)]
        struct Whole<'a> {
            id: &'a str,
            entities: Vec<Named<'a>>,
        }
        let (Document { id, text }, characters) = (&self.document, self.characters());
        let mention = |mention: &Reference| {
            let (Range { start, end }, text) = (characters(mention), &text[mention.span.clone()]);
            json!({ "start": start, "end": end, "text": text, "kind": mention.kind })
        };
        let entities = self.entities.iter().zip(1..).map(|(entity, number)| Named {
            id: format!("e{number}"),
            name: entity.name(text),
            types: &entity.types,
            mentions: entity.mentions.iter().map(mention).collect(),
        });
        Whole { id, entities: entities.collect() }.serialize(serializer)
    }
}
