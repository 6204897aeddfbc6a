//! The names, nominals and pronouns of a tagged sentence.

use std::collections::HashSet;
use std::ops::Range;

use crate::Sentence;
use crate::lexicon::{Pronoun, among};
use crate::rufes::Kind;

/// The relations of the words that make up a noun phrase.
const IN_PHRASE: &str = "compound flat amod nummod goeswith det nmod acl";
/// How far a phrase reaches from its head, in words.
const REACH: usize = 8;

/// Words that may refer to an entity. Ranges count the words of its sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// How it refers.
    pub kind: Kind,
    /// Its head word.
    pub head: usize,
    /// What is marked: a name whole, and anything else by its head.
    pub words: Range<usize>,
    /// Its noun phrase, which is what a typer is shown.
    pub phrase: Range<usize>,
    /// Whether it only qualifies another noun, as in "team leader". Such a word refers only if its
    /// entity is also mentioned elsewhere.
    pub modifier: bool,
}

impl Candidate {
    pub(crate) fn name(head: usize, words: Range<usize>, modifier: bool) -> Self {
        Self { kind: Kind::Name, head, phrase: words.clone(), words, modifier }
    }
}

impl Sentence<'_> {
    /// The unbroken run of words around `head` that hang on it through a dependent that `keep`s.
    fn subtree(&self, head: usize, keep: impl Fn(usize) -> bool) -> Range<usize> {
        let inside = |at: &usize| {
            self.ancestors(*at).find(|&up| self.words[up].head == Some(head)).is_some_and(&keep)
        };
        let before = (0..head).rev().take(REACH).take_while(inside).count();
        let after = (head + 1..self.words.len()).take(REACH).take_while(inside).count();
        self.trimmed(head, head - before..head + after + 1)
    }

    /// `words` without the punctuation and function words at its edges.
    fn trimmed(&self, head: usize, words: Range<usize>) -> Range<usize> {
        let solid = |at: &usize| *at == head || !among(self.relation(*at), "punct case cc mark");
        words.clone().find(solid).unwrap_or(head)..words.clone().rfind(solid).unwrap_or(head) + 1
    }

    fn kind(&self, at: usize) -> Option<Kind> {
        let (tag, relation, word) = (&*self.words[at].tag, self.relation(at), self.word(at));
        let argument = among(relation, "nsubj obj iobj obl nmod");
        match Pronoun::parse(word) {
            _ if among(relation, "expl flat fixed goeswith") => None,
            _ if !word.contains(char::is_alphanumeric) || tag.starts_with("NNP") => None,
            Some(Pronoun::There) => (tag == "RB").then_some(Kind::Nominal),
            Some(Pronoun::Someone) => Some(Kind::Pronoun),
            Some(_) if tag.starts_with("PRP") => Some(Kind::Pronoun),
            _ if tag.starts_with("NN") => Some(Kind::Nominal),
            _ if argument && among(word, "those") => Some(Kind::Pronoun),
            _ => (argument && among(word, "one many most few")).then_some(Kind::Nominal),
        }
    }

    /// Everything that may refer to an entity, in the order of the head words.
    pub fn candidates(&self) -> Vec<Candidate> {
        let names = self.names();
        let other = |head: usize| {
            let kind =
                self.kind(head).filter(|_| !names.iter().any(|name| name.words.contains(&head)))?;
            let in_phrase = |at| among(self.relation(at), IN_PHRASE) || self.word(at) == "-";
            let phrase =
                if kind == Kind::Nominal { self.subtree(head, in_phrase) } else { head..head + 1 };
            let modifier = among(self.relation(head), "compound amod") || self.is_hyphen(head + 1);
            let prefixed = head > 1
                && self.is_hyphen(head - 1)
                && among(self.word(head - 2), "co ex vice anti non");
            let words = head - 2 * usize::from(prefixed)..head + 1;
            Some(Candidate { kind, head, words, phrase, modifier })
        };
        let mut all = Vec::from_iter((0..self.words.len()).filter_map(other));
        // Under odd heads, two names inside a name may come out with the same words.
        let mut seen = HashSet::new();
        all.extend(names.into_iter().filter(|name| seen.insert(name.words.clone())));
        all.sort_by_key(|candidate| candidate.head);
        all
    }

    /// As [`Self::candidates`], where another tagger has found these runs of words to be names.
    pub fn candidates_with(&self, names: &[Range<usize>]) -> Vec<Candidate> {
        let overlaps = |c: &Candidate| {
            names.iter().any(|name| name.start < c.words.end && c.words.start < name.end)
        };
        let name = |words: &Range<usize>| {
            let head = self.head_of(words.clone());
            Candidate::name(head, words.clone(), self.words[head].tag.starts_with("JJ"))
        };
        let mut all = Vec::from_iter(
            self.candidates().into_iter().filter(|c| !overlaps(c)).chain(names.iter().map(name)),
        );
        all.sort_by_key(|candidate| candidate.head);
        all
    }
}
