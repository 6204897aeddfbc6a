//! One JSON line of a data set, in Choi's layout, FIGER's or ours.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::labels::distinct;
use crate::mention::check_copies;
use crate::output::Output;
use crate::{Domains, Error, Id, Mention, Result};

/// A mention as a file gives it, before it is numbered.
pub(crate) struct Entry {
    pub id: Option<Id>,
    pub mention: Mention,
    pub labels: Vec<String>,
}

impl Entry {
    pub fn new(id: Option<Id>, mention: Mention, given: &[impl AsRef<str>]) -> Self {
        Self { id, mention, labels: distinct(given.iter().map(AsRef::as_ref)) }
    }
}

#[derive(Deserialize)]
pub(crate) struct Record {
    id: Option<Id>,
    annot_id: Option<Id>,
    labels: Option<Vec<String>>,
    y_str: Option<Vec<String>>,
    text: Option<String>,
    start: Option<usize>,
    end: Option<usize>,
    left_context_token: Option<Vec<String>>,
    mention_span: Option<String>,
    right_context_token: Option<Vec<String>>,
    tokens: Option<Vec<String>>,
    mentions: Option<Vec<Span>>,
}

#[derive(Deserialize)]
struct Span {
    start: usize,
    end: usize,
    labels: Option<Vec<String>>,
}

impl Record {
    pub fn entries(self) -> Result<Vec<Entry>> {
        let mention = match self {
            Self { tokens: Some(tokens), mentions: Some(spans), .. } => {
                check_copies(spans.len(), size(&tokens))?;
                let entry = |span: Span| {
                    let mention = among_tokens(&tokens, span.start..span.end)?;
                    Ok(Entry::new(None, mention, &span.labels.unwrap_or_default()))
                };
                return spans.into_iter().map(entry).collect();
            }
            Self {
                left_context_token: Some(left),
                mention_span: Some(name),
                right_context_token: Some(right),
                ..
            } => Mention::from_parts(&join(&left), &join(name.split(' ')), &join(&right))?,
            Self { text: Some(text), start: Some(start), end: Some(end), .. } => {
                Mention::from_chars(text, start..end)?
            }
            _ => {
                return Err(Error::Invalid(
                    "expected the keys text, start and end; or left_context_token, mention_span \
                     and right_context_token; or tokens and mentions"
                        .into(),
                ));
            }
        };
        let labels = self.y_str.or(self.labels).unwrap_or_default();
        Ok(vec![Entry::new(self.annot_id.or(self.id), mention, &labels)])
    }
}

/// The bytes of tokens, with a space after each.
pub(crate) fn size(tokens: &[String]) -> usize {
    tokens.iter().map(|token| token.len() + 1).sum()
}

/// The mention at a range of tokens.
pub(crate) fn among_tokens(tokens: &[String], span: Range<usize>) -> Result<Mention> {
    let name = tokens.get(span.clone()).filter(|name| !name.is_empty()).ok_or_else(|| {
        Error::Invalid(format!("tokens {span:?} select no mention among {}", tokens.len()))
    })?;
    Mention::from_parts(&join(&tokens[..span.start]), &join(name), &join(&tokens[span.end..]))
}

/// Joins tokens by spaces, reading the Penn Treebank's escapes as brackets.
fn join(tokens: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for token in tokens {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(match token.as_ref() {
            "-LRB-" => "(",
            "-RRB-" => ")",
            "-LSB-" => "[",
            "-RSB-" => "]",
            "-LCB-" => "{",
            "-RCB-" => "}",
            plain => plain,
        });
    }
    text
}

/// Copies a training file, adding `domain:n` to each mention that has a member of domain `n`.
///
/// The file keeps its layout and its other keys. Earlier domain labels are replaced.
pub fn augment(input: &Path, domains: &Domains, output: &mut Output) -> Result<()> {
    let relabel = domains.relabeller();
    let (mut lines, json) = crate::dataset::open(input)?;
    if !json {
        return crate::bio::relabel(&mut lines, &relabel, output);
    }
    let extend = |list: Option<&mut Value>| {
        if let Some(Value::Array(list)) = list {
            let labels: Vec<&str> = list.iter().filter_map(Value::as_str).collect();
            *list = relabel(&labels).into_iter().map(Value::String).collect();
        }
    };
    while let Some(mut row) = lines.next_json::<Map<String, Value>>()? {
        lines.json::<Record>()?.entries().map_err(|cause| lines.error(cause))?;
        extend(row.get_mut("y_str"));
        extend(row.get_mut("labels"));
        for span in row.get_mut("mentions").and_then(Value::as_array_mut).into_iter().flatten() {
            extend(span.get_mut("labels"));
        }
        output.json_line(&row)?;
    }
    Ok(())
}
