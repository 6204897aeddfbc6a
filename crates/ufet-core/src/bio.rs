//! BIO columns: a token and its tag on each line, and a blank line after each sentence.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Result;
use crate::input::Lines;
use crate::mention::check_copies;
use crate::output::Output;
use crate::record::{Entry, among_tokens, size};

/// The most tokens between blank lines; each mention holds a copy of its sentence.
const MAX_SENTENCE: usize = 20_000;

struct Row<'a> {
    token: &'a str,
    /// The tag's letter and its comma-separated labels; none for `O`.
    tag: Option<(&'a str, &'a str)>,
}

/// The current line; none if it ends a sentence.
fn row(lines: &Lines) -> Result<Option<Row<'_>>> {
    let mut fields = lines.text()?.split_ascii_whitespace();
    let Some(token) = fields.next().filter(|&token| token != "-DOCSTART-") else {
        return Ok(None);
    };
    match fields.next_back().map(|tag| tag.split_once('-').unwrap_or((tag, ""))) {
        Some(("O", "")) => Ok(Some(Row { token, tag: None })),
        tag @ Some(("B" | "I" | "E" | "S" | "L" | "U", _)) => Ok(Some(Row { token, tag })),
        _ => Err(lines
            .error("expected a JSON object, or BIO columns: a token, then O, B-label or I-label")),
    }
}

/// A tag's labels, which files list in any order.
fn set(labels: &str) -> BTreeSet<&str> {
    labels.split(',').collect()
}

/// The mentions of the next sentence; none at the end of the file.
pub(crate) fn sentence(lines: &mut Lines) -> Result<Option<Vec<Entry>>> {
    if !lines.advance_to_content()? {
        return Ok(None);
    }
    let mut tokens = Vec::new();
    let mut spans: Vec<(Range<usize>, String)> = Vec::new();
    while let Some(Row { token, tag }) = row(lines)? {
        let at = tokens.len();
        if at == MAX_SENTENCE {
            return Err(lines.error(format!(
                "a sentence has over {MAX_SENTENCE} tokens; put a blank line after each"
            )));
        }
        tokens.push(token.to_owned());
        match (tag, spans.last_mut()) {
            (Some(("I" | "E" | "L", labels)), Some((span, open)))
                if span.end == at && (labels.is_empty() || set(open) == set(labels)) =>
            {
                span.end += 1;
            }
            (Some((_, labels)), _) => spans.push((at..at + 1, labels.into())),
            (None, _) => {}
        }
        if !lines.advance()? {
            break;
        }
    }
    check_copies(spans.len(), size(&tokens)).map_err(|cause| lines.error(cause))?;
    let entry = |(span, labels): (Range<usize>, String)| {
        let mention = among_tokens(&tokens, span).map_err(|cause| lines.error(cause))?;
        Ok(Entry::new(None, mention, &labels.split(',').collect::<Vec<_>>()))
    };
    spans.into_iter().map(entry).collect::<Result<_>>().map(Some)
}

/// Passes over the rest of a sentence.
pub(crate) fn skip_sentence(lines: &mut Lines) -> Result<()> {
    while !lines.bytes().is_empty() && lines.advance()? {}
    Ok(())
}

/// Copies the file with each tag's labels passed through `change`.
pub(crate) fn relabel(
    lines: &mut Lines,
    change: &impl Fn(&[&str]) -> Vec<String>,
    output: &mut Output,
) -> Result<()> {
    while lines.advance()? {
        let text = lines.text()?;
        let labels = row(lines)?.and_then(|row| row.tag).map_or("", |(_, labels)| labels);
        let changed = change(&labels.split(',').collect::<Vec<_>>()).join(",");
        output.line(format_args!("{}{changed}", &text[..text.len() - labels.len()]))?;
    }
    Ok(())
}
