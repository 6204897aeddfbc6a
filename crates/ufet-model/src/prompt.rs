//! A mention as the encoder reads it:
//! `[CLS] left [open] mention [close] right [P1] mention [P2] [P3] [MASK] [SEP]`.

use tch::{Device, Tensor};
use ufet_core::Mention;

use crate::batch::Sequence;
use crate::layers::indices;
use crate::{Backbone, Result, embeddings};

/// The words whose embeddings the five prompt vectors start from.
const SEEDS: [&str; 5] = [" [", "]", ".", " is", " a"];
/// The most tokens in a sequence, and the most that the mention and its repeat take of them.
const MAX_TOKENS: usize = 128;
const MAX_MENTION: usize = 48;
const MAX_REPEAT: usize = 24;
/// More bytes than [`MAX_TOKENS`] tokens of prose ever span; text beyond them is not tokenised.
const REACH: usize = 1500;

pub(crate) struct Prompt {
    backbone: Backbone,
    start: u32,
    mask: u32,
    end: u32,
}

/// Whether prose writes this token with no space before it.
fn clings(token: &str) -> bool {
    const ENDINGS: [&str; 8] = ["'s", "n't", "'re", "'ve", "'m", "'ll", "'d", "’s"];
    token.chars().all(|c| ".,;:!?%)]".contains(c)) || ENDINGS.contains(&token)
}

/// Text spaced as prose is, so that tokenised data sets and users' sentences read alike.
/// `joined` says that no space is due before the first word.
fn tidy(text: &str, mut joined: bool) -> String {
    let mut output = String::with_capacity(text.len() + 1);
    for token in text.split_whitespace() {
        if !(joined || clings(token)) {
            output.push(' ');
        }
        output.push_str(if matches!(token, "``" | "''") { "\"" } else { token });
        joined = matches!(token, "(" | "[" | "$");
    }
    output
}

impl Prompt {
    pub fn new(backbone: &Backbone) -> Result<Self> {
        Ok(Self {
            start: backbone.special(["[CLS]", "<s>"])?,
            mask: backbone.special(["[MASK]", "<mask>"])?,
            end: backbone.special(["[SEP]", "</s>"])?,
            backbone: backbone.clone(),
        })
    }

    /// The prompt vectors before training.
    pub fn initial_vectors(&self) -> Result<Tensor> {
        let mut ids = Vec::new();
        for seed in SEEDS {
            ids.push(self.backbone.pieces(seed)?.last().copied().unwrap_or(self.mask) as usize);
        }
        Ok(embeddings::words(&self.backbone)?.f_index_select(0, &indices(ids, Device::Cpu)?)?)
    }

    fn limit(&self) -> usize {
        MAX_TOKENS.min(self.backbone.config.max_tokens())
    }

    /// `middle` in the mention's place, with as much context as there is room for, and then `tail`.
    fn in_context(&self, mention: &Mention, middle: &[u32], tail: &[u32]) -> Result<[Vec<u32>; 2]> {
        let left = mention.left().trim_end();
        let left = &left[left.ceil_char_boundary(left.len().saturating_sub(REACH))..];
        let left = self.backbone.pieces(&tidy(left, true))?;
        let right =
            self.pieces(mention.right(), mention.right().starts_with(char::is_whitespace))?;
        let room = self.limit() - middle.len() - tail.len() - 2;
        // Each side has half the room, and whatever the other side leaves.
        let before = left.len().min((room / 2).max(room.saturating_sub(right.len())));
        let after = right.len().min(room - before);
        let front = [&[self.start], &left[left.len() - before..]].concat();
        Ok([front, [middle, &right[..after], tail, &[self.end]].concat()])
    }

    /// The pieces of the start of `text`, which comes after a space if `spaced`.
    fn pieces(&self, text: &str, spaced: bool) -> Result<Vec<u32>> {
        let text = text.trim_start();
        self.backbone.pieces(&tidy(&text[..text.floor_char_boundary(REACH)], !spaced))
    }

    pub fn sequence(&self, mention: &Mention) -> Result<Sequence> {
        let name = self.pieces(mention.name(), true)?;
        let most = |cap: usize| &name[..name.len().min(cap * self.limit() / MAX_TOKENS)];
        let vocabulary = self.backbone.config.vocab_size as u32;
        let [open, close, p1, p2, p3] = std::array::from_fn(|at| vocabulary + at as u32);
        let marked = [&[open], most(MAX_MENTION), &[close]].concat();
        let question = [&[p1], most(MAX_REPEAT), &[p2, p3, self.mask]].concat();
        let ids = self.in_context(mention, &marked, &question)?.concat();
        Ok(Sequence { second: ids.len(), wanted: ids.len() - 2..ids.len() - 1, ids })
    }

    /// The context alone, with a mask in the mention's place.
    pub fn masked(&self, mention: &Mention) -> Result<Sequence> {
        let parts = self.in_context(mention, &[self.mask], &[])?;
        let (at, ids) = (parts[0].len(), parts.concat());
        Ok(Sequence { second: ids.len(), wanted: at..at + 1, ids })
    }
}

#[cfg(test)]
mod tests {
    use super::tidy;

    #[test]
    fn tokenised_text_reads_as_prose() {
        let tidied = tidy(" he did n't pay ( $ 5 ) ,\r\n  Bo 's dog .", false);
        assert_eq!(tidied, " he didn't pay ($5), Bo's dog.");
        assert_eq!(tidy(&tidied, false), tidied);
    }
}
