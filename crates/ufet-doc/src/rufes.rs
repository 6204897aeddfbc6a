//! RUFES files: a mention on each line, in eight tab-separated columns.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use ufet_core::Result;
use ufet_core::input::{Lines, cell};

/// How a mention refers to its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

fn row(line: &str) -> Result<Row, String> {
    let cells: Vec<&str> = line.split('\t').map(cell).collect();
    let [_, _, _, at, entity, types, kind, confidence] = cells[..] else {
        return Err(format!("expected 8 tab-separated columns, found {}", cells.len()));
    };
    let (document, span) =
        place(at).ok_or_else(|| format!("expected document:start-end, found {at:?}"))?;
    let known = Kind::ALL.iter().find(|(_, spelling)| spelling.eq_ignore_ascii_case(kind));
    let levels = |name: &str| {
        let ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]);
        ends.map(|end| name[..end].to_owned()).collect::<Vec<_>>()
    };
    Ok(Row {
        document: document.into(),
        span,
        entity: entity.into(),
        types: types
            .split(';')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .flat_map(levels)
            .collect(),
        kind: known.ok_or_else(|| format!("expected NAM, NOM or PRO, found {kind:?}"))?.0,
        confidence: (confidence.parse().ok().filter(|value: &f64| value.is_finite()))
            .ok_or_else(|| format!("expected a confidence such as 0.9, found {confidence:?}"))?,
    })
}

/// Reads a file.
pub fn load(path: impl AsRef<Path>) -> Result<Vec<Row>> {
    let (mut lines, mut rows) = (Lines::open(path.as_ref())?, Vec::new());
    while lines.advance_to_content()? {
        rows.push(row(lines.text()?).map_err(|cause| lines.error(cause))?);
    }
    Ok(rows)
}
