//! Batches as plain data: sequences laid end to end, capped by tokens.

use std::cmp::Reverse;
use std::ops::Range;

use tokenizers::Encoding;

use crate::{Backbone, Error, Result};

/// One input of the encoder.
pub(crate) struct Sequence {
    /// Ids past the vocabulary are prompt vectors.
    pub ids: Vec<u32>,
    /// Where the second text of a pair starts.
    pub second: usize,
    /// The tokens whose last hidden states are wanted.
    pub wanted: Range<usize>,
}

impl Sequence {
    /// Every token of `encoding`, cut to `limit` with its closing token kept.
    pub fn whole(encoding: &Encoding, limit: usize) -> Self {
        let mut ids = encoding.get_ids().to_vec();
        if ids.len() > limit {
            ids.drain(limit - 1..ids.len() - 1);
        }
        let second = encoding.get_type_ids().iter().take_while(|&&id| id == 0).count();
        Self { second, wanted: 0..ids.len(), ids }
    }

    /// A sentence given as words, and the place of each word's first piece. Long words are cut,
    /// so that every word has one.
    pub fn of_words(backbone: &Backbone, words: &[String]) -> Result<(Self, Vec<usize>)> {
        const MAX_PIECES: usize = 8;
        let room = backbone.config.max_tokens() - 2;
        if !(1..=room).contains(&words.len()) {
            return Err(Error::Invalid(format!("a sentence must have from 1 to {room} words")));
        }
        let (mut ids, mut firsts) = (vec![backbone.special(["[CLS]", "<s>"])?], Vec::new());
        for word in words {
            firsts.push(ids.len());
            let pieces = backbone.pieces(&word[..word.floor_char_boundary(16 * MAX_PIECES)])?;
            if pieces.is_empty() {
                ids.push(backbone.special(["[UNK]", "<unk>"])?);
            }
            ids.extend(pieces.iter().take(MAX_PIECES.min(room / words.len())));
        }
        ids.push(backbone.special(["[SEP]", "</s>"])?);
        Ok((Self { second: ids.len(), wanted: 0..ids.len(), ids }, firsts))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Token {
    pub id: u32,
    pub position: usize,
    pub second: bool,
    /// The sequence's number from 1, or 0 in a gap.
    pub owner: usize,
}

pub(crate) struct Batch {
    pub tokens: Vec<Token>,
    /// No sequence crosses a multiple of this.
    pub width: usize,
    /// Each sequence's tokens, and its wanted ones.
    pub spans: Vec<(Range<usize>, Range<usize>)>,
}

/// The starts of sequences fitted, longest first, into rows of `width`, and the tokens in all.
fn fit(sequences: &[&Sequence], width: usize) -> (Vec<usize>, usize) {
    let mut order: Vec<usize> = (0..sequences.len()).collect();
    order.sort_by_key(|&index| Reverse(sequences[index].ids.len()));
    let (mut starts, mut used) = (vec![0; sequences.len()], Vec::new());
    for index in order {
        let length = sequences[index].ids.len();
        let row = used.iter().position(|used| used + length <= width).unwrap_or(used.len());
        used.resize(used.len().max(row + 1), 0);
        starts[index] = row * width + used[row];
        used[row] += length;
    }
    (starts, used.len() * width)
}

impl Batch {
    /// One row with no gaps, for kernels that walk each sequence.
    pub fn flat(sequences: &[&Sequence]) -> Self {
        let lengths = sequences.iter().map(|sequence| sequence.ids.len());
        let starts = lengths.clone().scan(0, |end, n| Some(std::mem::replace(end, *end + n)));
        let total = lengths.sum();
        Self::placed(sequences, total, (starts.collect(), total))
    }

    /// Rows of equal width that several sequences share, for libtorch's batched attention.
    pub fn grid(sequences: &[&Sequence]) -> Self {
        /// The row width at which attention costs a token as much as the rest of the layer.
        const BREAK_EVEN: usize = 1500;
        let longest = sequences.iter().map(|sequence| sequence.ids.len()).max().unwrap_or(1);
        // Round widths keep the shapes few, and libtorch compiles a kernel for each shape.
        let widths = (longest.next_multiple_of(8)..=2 * longest).step_by(8).chain([longest]);
        let cost = |&width: &usize| fit(sequences, width).1 * (BREAK_EVEN + width);
        let width = widths.min_by_key(cost).unwrap_or(longest);
        Self::placed(sequences, width, fit(sequences, width))
    }

    fn placed(sequences: &[&Sequence], width: usize, (starts, total): (Vec<usize>, usize)) -> Self {
        let mut batch = Self { tokens: vec![Token::default(); total], width, spans: Vec::new() };
        for ((sequence, start), owner) in sequences.iter().zip(starts).zip(1..) {
            for (position, &id) in sequence.ids.iter().enumerate() {
                let second = position >= sequence.second;
                batch.tokens[start + position] = Token { id, position, second, owner };
            }
            let wanted = start + sequence.wanted.start..start + sequence.wanted.end;
            batch.spans.push((start..start + sequence.ids.len(), wanted));
        }
        batch
    }

    /// The places of the wanted tokens, in the order of the sequences.
    pub fn wanted(&self) -> impl Iterator<Item = usize> {
        self.spans.iter().flat_map(|(_, wanted)| wanted.clone())
    }
}

/// Groups the sequences' indices, longest first, into at most `count` batches of about equal tokens.
pub(crate) fn plan(sequences: &[Sequence], count: usize) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..sequences.len()).collect();
    order.sort_by_key(|&index| Reverse(sequences[index].ids.len()));
    let total: usize = sequences.iter().map(|sequence| sequence.ids.len()).sum();
    let (mut batches, mut before) = (vec![Vec::new(); count.max(1)], 0);
    for index in order {
        let length = sequences[index].ids.len();
        batches[(before + length / 2) * count / total].push(index);
        before += length;
    }
    batches.retain(|batch| !batch.is_empty());
    batches
}
