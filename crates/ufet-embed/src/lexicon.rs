//! The words that labels need, and their vectors as a file goes by.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::source::Sink;

/// A spelling with its accents composed and its words joined by spaces.
fn spelling(word: &str) -> String {
    let joined = word.trim_matches(['_', '-']).replace(['_', '-'], " ");
    if joined.is_empty() {
        word.into()
    } else if joined.is_ascii() {
        joined
    } else {
        joined.nfc().collect()
    }
}

#[derive(Default)]
pub(crate) struct Lexicon {
    /// For each wanted word in lower case, the spellings that were found, in the file's order.
    wanted: FxHashMap<String, Vec<(String, Vec<f32>)>>,
    seen: FxHashSet<u64>,
    pub repeated: usize,
    pub undecodable: usize,
    pub dimensions: usize,
}

/// How a label got its vector.
pub(crate) enum Found {
    Whole(Vec<f32>),
    FromWords(Vec<f32>),
}

impl Lexicon {
    /// Asks for a label's name, its phrase and each of its words.
    pub fn want(&mut self, name: &str, phrase: &str) {
        let phrase = spelling(phrase);
        for word in
            [&spelling(name), &phrase].map(String::as_str).into_iter().chain(phrase.split(' '))
        {
            self.wanted.entry(word.to_lowercase()).or_default();
        }
    }

    /// The vector of this very spelling, or else in lower case, or else in any letter case.
    fn get(&self, word: &str) -> Option<&Vec<f32>> {
        let (word, lower) = (spelling(word), spelling(word).to_lowercase());
        let found = self.wanted.get(&lower)?;
        let spelt = |wanted: &str| found.iter().find(|(spelling, _)| spelling == wanted);
        spelt(&word).or_else(|| spelt(&lower)).or(found.first()).map(|(_, vector)| vector)
    }

    pub fn find(&self, name: &str, phrase: &str) -> Option<Found> {
        if let Some(vector) = self.get(name).or_else(|| self.get(phrase)) {
            return Some(Found::Whole(vector.clone()));
        }
        let words: Vec<_> = spelling(phrase).split(' ').filter_map(|word| self.get(word)).collect();
        let mean = |at: usize| words.iter().map(|word| word[at] / words.len() as f32).sum();
        (!words.is_empty()).then(|| Found::FromWords((0..self.dimensions).map(mean).collect()))
    }
}

impl Sink for Lexicon {
    fn set_dimensions(&mut self, dimensions: usize) {
        self.dimensions = dimensions;
    }

    fn offer<E>(
        &mut self,
        word: &[u8],
        vector: impl FnOnce() -> Result<Vec<f32>, E>,
    ) -> Result<(), E> {
        if !self.seen.insert(FxBuildHasher.hash_one(word)) {
            self.repeated += 1;
        }
        let Ok(word) = str::from_utf8(word) else {
            self.undecodable += 1;
            return Ok(());
        };
        // Numberbatch's other languages keep their prefix, and so match nothing.
        let word = spelling(word.strip_prefix("/c/en/").unwrap_or(word));
        if let Some(found) = self.wanted.get_mut(&word.to_lowercase())
            && found.iter().all(|(earlier, _)| *earlier != word)
        {
            found.push((word, vector()?));
        }
        Ok(())
    }
}
