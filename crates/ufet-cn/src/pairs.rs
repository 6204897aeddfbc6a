//! Files of label pairs: JSON Lines with `a`, `b` and perhaps `score`, or a table.

use std::path::Path;

use serde::Deserialize;
use ufet_core::input::{self, Lines};
use ufet_core::table::{self, Table};

use crate::error::probability;
use crate::{Edge, Result};

#[derive(Deserialize)]
pub(crate) struct Row {
    pub a: String,
    pub b: String,
    pub score: Option<f32>,
}

/// Reads JSON Lines with `a`, `b` and `score`, or those three as the columns of a table.
pub fn load_scored(path: impl AsRef<Path>) -> Result<Vec<Edge>> {
    let scored = |Row { a, b, score }| Some(Edge { a, b, score: score? });
    Ok(read(path.as_ref(), true)?.into_iter().filter_map(scored).collect())
}

/// Reads every row; if `scored`, each must have a score.
pub(crate) fn read(path: &Path, scored: bool) -> Result<Vec<Row>> {
    let checked = |row: Row| match row.score.filter(|_| scored).map(probability) {
        None if scored => Err("expected a score after the pair".into()),
        Some(Err(cause)) => Err(cause.to_string()),
        _ => Ok(row),
    };
    let (head, bytes) = input::peek(input::open(path)?, 256).map_err(ufet_core::Error::io(path))?;
    if head.trim_ascii_start().starts_with(b"{") {
        let (mut lines, mut rows) = (Lines::new(path, bytes), Vec::new());
        while let Some(row) = lines.next_json()? {
            rows.push(checked(row).map_err(|cause| lines.error(cause))?);
        }
        return Ok(rows);
    }
    let is_header =
        |cells: &[String]| matches!(cells, [_, _, last] if last.eq_ignore_ascii_case("score"));
    Ok(Table::new(path, bytes)?.parse(is_header, |cells| {
        let [a, b, rest @ ..] = cells else {
            return Err("expected two labels with a tab between them".into());
        };
        let score = rest.first().and_then(|score| table::number(score));
        checked(Row { a: a.clone(), b: b.clone(), score: score.map(|score| score as f32) })
    })?)
}
