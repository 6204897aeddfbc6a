use std::ops::Range;

/// A word, and what a tagger says of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its Penn Treebank tag, such as `NNP`.
    pub tag: String,
    /// Its Universal Dependencies relation to its head, such as `nmod:poss`.
    pub relation: String,
    /// The word of the sentence that it depends on.
    pub head: Option<usize>,
}

/// A run of the words of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence<'a> {
    /// The whole text.
    pub text: &'a str,
    /// At least one word.
    pub words: Vec<Word>,
    /// Whether it is the first of its paragraph.
    pub opens_paragraph: bool,
}

impl<'a> Sentence<'a> {
    /// The spelling of one word.
    pub fn word(&self, at: usize) -> &'a str {
        &self.text[self.words[at].span.clone()]
    }

    /// The bytes of a run of words.
    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    /// The bytes of the whole sentence.
    pub fn span(&self) -> Range<usize> {
        self.bytes(0..self.words.len())
    }

    /// Its words as an encoder reads them: each with a space in front unless it touches the last.
    pub fn spaced_words(&self) -> Vec<String> {
        let touches =
            |at: usize| at > 0 && self.words[at - 1].span.end == self.words[at].span.start;
        let spaced = |at| [if touches(at) { "" } else { " " }, self.word(at)].concat();
        (0..self.words.len()).map(spaced).collect()
    }

    /// Whether a hyphen at `at` joins the words on both sides.
    pub(crate) fn is_hyphen(&self, at: usize) -> bool {
        let around = self.words.get(at.wrapping_sub(1)).zip(self.words.get(at + 1));
        around.is_some_and(|(left, right)| {
            self.text.get(left.span.end..right.span.start) == Some("-")
        })
    }

    /// A word's relation without its subtype.
    pub(crate) fn relation(&self, at: usize) -> &str {
        self.words[at].relation.split(':').next().unwrap_or_default()
    }

    /// The words that depend directly on `head`.
    pub(crate) fn dependents(&self, head: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.words.len()).filter(move |&at| self.words[at].head == Some(head))
    }

    /// The first word that depends on `head` by this relation.
    pub(crate) fn dependent(&self, head: usize, relation: &str) -> Option<usize> {
        self.dependents(head).find(|&at| self.relation(at) == relation)
    }

    /// The word of a run that the others hang on.
    pub fn head_of(&self, words: Range<usize>) -> usize {
        let leaves = |at: &usize| self.words[*at].head.is_none_or(|head| !words.contains(&head));
        let rank = |&at: &usize| {
            (
                !self.words[at].tag.starts_with('N'),
                ["compound", "amod"].contains(&self.relation(at)),
            )
        };
        words.clone().filter(leaves).min_by_key(rank).unwrap_or(words.end - 1)
    }

    /// `at` and the words above it. A tagger's heads may run in a circle, so the walk is bounded.
    pub(crate) fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.words[at].head).take(self.words.len())
    }
}
