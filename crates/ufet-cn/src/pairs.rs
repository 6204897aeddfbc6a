//! Files of label pairs: JSON Lines with `a`, `b` and perhaps `score`, or tab-separated columns.

use std::path::Path;

use serde::Deserialize;
use ufet_core::input::{Lines, cell};

use crate::error::probability;
use crate::{Edge, Result};

#[derive(Deserialize)]
pub(crate) struct Row {
    pub a: String,
    pub b: String,
    pub score: Option<f32>,
}

/// Reads JSON Lines with `a`, `b` and `score`, or those three as tab-separated columns.
pub fn load_scored(path: impl AsRef<Path>) -> Result<Vec<Edge>> {
    let scored = |Row { a, b, score }| Some(Edge { a, b, score: score? });
    Ok(read(path.as_ref(), true)?.into_iter().filter_map(scored).collect())
}

/// Reads every row; if `scored`, each must have a score.
pub(crate) fn read(path: &Path, scored: bool) -> Result<Vec<Row>> {
    let (mut lines, mut rows) = (Lines::open(path)?, Vec::new());
    while lines.advance_to_content()? {
        let text = lines.text()?;
        let row = match text.split('\t').map(cell).collect::<Vec<_>>()[..] {
            _ if text.starts_with('{') => lines.json()?,
            [_, _, last] if rows.is_empty() && last.eq_ignore_ascii_case("score") => continue,
            [a, b, ref rest @ ..] => {
                let score = rest.first().and_then(|score| score.parse().ok());
                Row { a: a.into(), b: b.into(), score }
            }
            _ => return Err(lines.error("expected two labels with a tab between them").into()),
        };
        if scored {
            let score = row.score.ok_or_else(|| lines.error("expected a score after the pair"))?;
            probability(score).map_err(|cause| lines.error(cause))?;
        }
        rows.push(row);
    }
    Ok(rows)
}
