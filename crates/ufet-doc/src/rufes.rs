//! RUFES files: a mention on each line, in eight tab-separated columns.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use ufet_core::Result;
use ufet_core::table::{self, Table};

/// How a mention refers to its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Kind {
    /// By name.
    #[serde(rename = "NAM")]
    Name,
    /// By a common noun.
    #[serde(rename = "NOM")]
    Nominal,
    /// By a pronoun.
    #[serde(rename = "PRO")]
    Pronoun,
}

impl Kind {
    /// Every kind, with its spelling in files.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Name, "NAM"), (Self::Nominal, "NOM"), (Self::Pronoun, "PRO")];
}

/// One mention.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The document's name.
    pub document: String,
    /// The mention's characters. The end is excluded here, and included in files.
    pub span: Range<usize>,
    /// Its entity, among those of the document.
    pub entity: String,
    /// Its dotted types, and every level above them.
    pub types: BTreeSet<String>,
    /// How it refers.
    pub kind: Kind,
    /// The system's confidence.
    pub confidence: f64,
}

fn place(text: &str) -> Option<(&str, Range<usize>)> {
    let (document, span) = text.rsplit_once(':')?;
    let (start, last) = span.split_once('-')?;
    let span = start.parse().ok()?..last.parse::<usize>().ok()?.checked_add(1)?;
    (!span.is_empty()).then_some((document, span))
}

/// A dotted type and every level above it.
pub(crate) fn levels(name: &str) -> impl Iterator<Item = String> {
    let ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]);
    ends.map(|end| name[..end].to_owned())
}

impl Row {
    fn parse(cells: &[String]) -> Result<Self, String> {
        let [_, _, _, at, entity, types, kind, confidence] = cells else {
            return Err(format!("expected 8 tab-separated columns, found {}", cells.len()));
        };
        let (document, span) =
            place(at).ok_or_else(|| format!("expected document:start-end, found {at:?}"))?;
        let known = Kind::ALL.iter().find(|(_, spelling)| spelling.eq_ignore_ascii_case(kind));
        let types = types.split(';').map(str::trim).filter(|name| !name.is_empty());
        Ok(Self {
            document: document.into(),
            span,
            entity: Some(entity.clone())
                .filter(|id| !id.is_empty())
                .ok_or("it has no entity id")?,
            types: types.flat_map(levels).collect(),
            kind: known.ok_or_else(|| format!("expected NAM, NOM or PRO, found {kind:?}"))?.0,
            confidence: table::number(confidence).ok_or_else(|| {
                format!("expected a confidence such as 0.9, found {confidence:?}")
            })?,
        })
    }

    /// Its document and span, as files spell them.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}-{}", self.document, self.span.start, self.span.end.saturating_sub(1))
    }

    /// The row as the line of the mention with this number and text.
    pub(crate) fn line(&self, run: &str, number: usize, text: &str) -> String {
        let Self { document, entity, types, kind, confidence, .. } = self;
        table::row([
            run,
            &format!("{document}-m{number}"),
            text,
            &self.place(),
            entity,
            &Vec::from_iter(types.iter().map(String::as_str)).join(";"),
            Kind::ALL[*kind as usize].1,
            // NIST's validator wants a confidence above 0.
            &format!("{:.3}", confidence.max(0.001)),
        ])
    }
}

/// Reads a file, which a spreadsheet may have saved with other separators and a header.
pub fn load(path: impl AsRef<Path>) -> Result<Vec<Row>> {
    let has_digit = |cell: &String| cell.contains(|c: char| c.is_ascii_digit());
    let is_header = |cells: &[String]| cells.len() == 8 && !cells[3..].iter().any(has_digit);
    Table::open(path.as_ref())?.parse(is_header, Row::parse)
}
