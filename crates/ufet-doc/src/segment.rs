//! Cuts a text into sentences and words, as English treebanks do.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::lexicon::among;
use crate::{Sentence, Word};

/// The most words of a sentence. Longer ones are cut, after a comma or the like if there is one.
pub const MAX_WORDS: usize = 100;

const ABBREVIATIONS: &str = "mr mrs ms mlle mme messrs dr prof st mt ft gen gov sen rep rev lt col \
    capt sgt jr sr inc corp co ltd bros dept ave blvd rd vs etc al fig vol pp jan feb aug sept oct \
    nov dec";
const CLITICS: [&str; 7] = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];
/// After a stop that belongs to an abbreviation, only these show that a sentence begins.
const OPENERS: &str = "the he she it they we in but this that there however";
/// The usual lengths of a wrapped line, for a text that shows no other sign of being wrapped.
const WRAPPED: Range<usize> = 60..81;

fn clitic_length(word: &str) -> Option<usize> {
    let (lower, curly) = (word.replace('’', "'").to_ascii_lowercase(), word.contains('’'));
    let clitic = CLITICS.iter().find(|c| lower.len() > c.len() && lower.ends_with(*c))?;
    let length = clitic.len() + if curly { '’'.len_utf8() - 1 } else { 0 };
    word.is_char_boundary(word.len().checked_sub(length)?).then_some(length)
}

fn is_abbreviation(word: &str) -> bool {
    let short = |part: &str| part.len() <= 2 && part.chars().all(|c| c.is_ascii_alphabetic());
    let initial = word.len() == 1 && word != "I" && word.starts_with(char::is_uppercase);
    initial || among(word, ABBREVIATIONS) || (word.contains('.') && word.split('.').all(short))
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_seen = |c: char| !(c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let parts = text.split_word_bound_indices().filter(move |(_, part)| part.starts_with(is_seen));
    let mut parts = parts.peekable();
    let cut = move || {
        let (start, word) = parts.next()?;
        let end = start + word.len();
        let owns = |next: &(usize, &str)| *next == (end, ".") && is_abbreviation(word);
        Some(match (parts.next_if(owns), clitic_length(word)) {
            (Some(_), _) => [start..end + 1, 0..0],
            (None, Some(length)) => [start..end - length, end - length..end],
            (None, None) => [start..end, 0..0],
        })
    };
    std::iter::from_fn(cut).flatten().filter(|word| !word.is_empty())
}

fn line_ends(gap: &str) -> usize {
    gap.matches(['\n', '\r', '\u{c}', '\u{2029}']).count() - gap.matches("\r\n").count()
}

/// The lengths of a line that may end in the middle of a sentence.
fn wrapped_lengths(text: &str) -> Range<usize> {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let run_on = lines.clone().skip(1).filter(|line| line.starts_with(char::is_lowercase));
    if 4 * run_on.count() >= lines.count() { 25..200 } else { WRAPPED }
}

/// The sentences of a text, with their words not yet tagged.
///
/// ```
/// let text = "Dr. Okafor's plane left the U.S. on time. It didn't land.";
/// let sentences: Vec<_> = ufet_doc::segment(text).collect();
/// assert_eq!(sentences.len(), 2);
/// assert_eq!(sentences[1].spaced_words(), [" It", " did", "n't", " land", "."]);
/// ```
pub fn segment(text: &str) -> impl Iterator<Item = Sentence<'_>> {
    let (mut spans, mut line_start, mut opens_next) = (words(text).peekable(), 0, true);
    let (mut held, wrapping) = (Vec::<Word>::new(), wrapped_lengths(text));
    std::iter::from_fn(move || {
        let (opens_paragraph, mut stopped) = (std::mem::take(&mut opens_next), false);
        while let Some(span) = spans.next() {
            let word = &text[span.clone()];
            held.push(Word { span: span.clone(), ..Word::default() });
            stopped = word.starts_with(['.', '!', '?', '…', '。'])
                || (stopped && word.starts_with(['"', '\'', '”', '’', ')', ']']));
            let Some(next) = spans.peek() else { break };
            let (gap, following) = (&text[span.end..next.start], &text[next.clone()]);
            let goes_on = following.starts_with(char::is_lowercase);
            if line_ends(gap) > 0 {
                let line = &text[std::mem::replace(&mut line_start, next.start)..span.end];
                let wrapped = goes_on || (wrapping.contains(&line.chars().count()) && !stopped);
                opens_next = line_ends(gap) > 1 || !wrapped;
            }
            let ended = stopped || (word.ends_with('.') && among(following, OPENERS));
            if opens_next || (ended && !gap.is_empty() && !goes_on) {
                break;
            } else if held.len() == MAX_WORDS {
                let pause = |word: &Word| [",", ";", ":"].contains(&&text[word.span.clone()]);
                let last = held.iter().rposition(pause).filter(|&at| at > MAX_WORDS / 2);
                let words = held.drain(..last.map_or(MAX_WORDS, |at| at + 1)).collect();
                return Some(Sentence { text, words, opens_paragraph });
            }
        }
        let words = std::mem::take(&mut held);
        (!words.is_empty()).then_some(Sentence { text, words, opens_paragraph })
    })
}
