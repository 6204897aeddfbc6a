use std::ops::Range;

use crate::{Error, Result};

/// A span of a text whose types are wanted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    text: String,
    span: Range<usize>,
}

impl Mention {
    /// The longest mention, in bytes. Its context may be of any length.
    pub const MAX_NAME: usize = 1 << 16;

    /// The mention at a range of bytes.
    pub fn new(text: impl Into<String>, span: Range<usize>) -> Result<Self> {
        let text = text.into();
        let fault = match text.get(span.clone()) {
            Some(name) if name.len() > Self::MAX_NAME => {
                format!("is over the limit of {} bytes", Self::MAX_NAME)
            }
            Some(name) if !name.trim().is_empty() => return Ok(Self { text, span }),
            Some(_) => "is empty".into(),
            None if span.start > span.end => "starts after its end".into(),
            None if span.end > text.len() => format!("ends past the text's {} bytes", text.len()),
            None => "cuts through a character; offsets here count bytes".into(),
        };
        Err(Error::Invalid(format!("the mention at bytes {span:?} {fault}")))
    }

    /// The mention at a range of characters, as files give it.
    pub fn from_chars(text: impl Into<String>, span: Range<usize>) -> Result<Self> {
        let text = text.into();
        let byte = |index| text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(index);
        match (byte(span.start), byte(span.end)) {
            (Some(start), Some(end)) if start < end => Self::new(text, start..end),
            _ => Err(Error::Invalid(format!(
                "start {} and end {} select no mention in a text of {} characters",
                span.start,
                span.end,
                text.chars().count()
            ))),
        }
    }

    /// The mention between two runs of context, joined by spaces.
    pub fn from_parts(left: &str, name: &str, right: &str) -> Result<Self> {
        let gap = |context: &str| if context.is_empty() { "" } else { " " };
        let start = left.len() + gap(left).len();
        Self::new([left, gap(left), name, gap(right), right].concat(), start..start + name.len())
    }

    /// The one mention of a text that marks it with square brackets.
    pub fn from_marked(marked: &str) -> Result<Self> {
        let all = Self::all_marked(marked)?;
        let count = all.len();
        let [only] = all.try_into().map_err(|_| {
            Error::Invalid(format!("expected one mention in [brackets], found {count}"))
        })?;
        Ok(only)
    }

    /// Every mention that a text marks with square brackets, in order of their starts.
    ///
    /// Mentions may nest. `\[` and `\]` stand for plain brackets.
    pub fn all_marked(marked: &str) -> Result<Vec<Self>> {
        let unpaired = || {
            Error::Invalid(
                r"a square bracket has no partner; write \[ or \] for a plain one".into(),
            )
        };
        let (mut text, mut open, mut spans) = (String::new(), Vec::new(), Vec::new());
        let mut chars = marked.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => text.push(chars.next_if(|c| matches!(c, '[' | ']')).unwrap_or(c)),
                '[' => open.push(text.len()),
                ']' => spans.push(open.pop().ok_or_else(unpaired)?..text.len()),
                _ => text.push(c),
            }
        }
        if !open.is_empty() {
            return Err(unpaired());
        }
        if spans.is_empty() {
            return Err(Error::Invalid(
                "no mention is marked; put it in square brackets: \"[She] scored twice.\"".into(),
            ));
        }
        check_copies(spans.len(), text.len())?;
        spans.sort_by_key(|span| span.start);
        spans.into_iter().map(|span| Self::new(&text, span)).collect()
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The mention's bytes in [`Self::text`].
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The mention's own words.
    pub fn name(&self) -> &str {
        &self.text[self.span()]
    }

    /// The text before the mention.
    pub fn left(&self) -> &str {
        &self.text[..self.span.start]
    }

    /// The text after the mention.
    pub fn right(&self) -> &str {
        &self.text[self.span.end..]
    }
}

/// Refuses a text whose mentions, each with its own copy of it, would fill the memory.
pub(crate) fn check_copies(mentions: usize, bytes: usize) -> Result<()> {
    const MAX_COPIES: usize = 1 << 30;
    if mentions.saturating_mul(bytes) <= MAX_COPIES {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{mentions} mentions in a text of {bytes} bytes are over the limit; give a sentence at a time"
    )))
}

impl AsRef<Mention> for Mention {
    fn as_ref(&self) -> &Mention {
        self
    }
}
