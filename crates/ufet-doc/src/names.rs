//! Where names start and end. Tags decide first, since they are surer than heads.

use std::ops::Range;

use crate::lexicon::among;
use crate::{Candidate, Sentence};

impl Sentence<'_> {
    /// A proper noun, or a common one whose capital neither starts a sentence nor fills a heading.
    fn is_proper(&self, at: usize) -> bool {
        let Some(word) =
            self.words.get(at).filter(|_| self.word(at).contains(char::is_alphanumeric))
        else {
            return false;
        };
        let in_prose = || {
            (0..self.words.len()).any(|other| {
                self.word(other).len() > 3 && self.word(other).starts_with(char::is_lowercase)
            })
        };
        word.tag.starts_with("NNP")
            || (word.tag.starts_with("NN")
                && self.is_capital(at)
                && self.word(at).len() > 1
                && in_prose())
    }

    fn is_capital(&self, at: usize) -> bool {
        let within = at > 0 && self.word(at - 1).contains(|c: char| c.is_alphabetic() || c == ',');
        within && self.word(at).starts_with(char::is_uppercase)
    }

    /// The last word of a link, such as "of the", that joins the name in `words` to a further one.
    fn link(&self, words: &Range<usize>) -> Option<usize> {
        let article =
            usize::from(words.end + 1 < self.words.len() && self.word(words.end + 1) == "the");
        let next = Some(words.end + 1 + article).filter(|&next| self.is_proper(next))?;
        let more = next..self.run_end(next);
        let (own, other) = (self.head_of(words.clone()), self.head_of(more.clone()));
        let hangs = |word: usize, on: &Range<usize>| {
            self.words[word].head.is_some_and(|head| on.contains(&head))
        };
        let joined = match self.word(words.end) {
            "-" => self.is_hyphen(words.end),
            // "Ann Lee of Acme" is two names, and a person's has words that hang on the first.
            "of" | "for" => hangs(other, words) && self.dependent(own, "flat").is_none(),
            "and" | "&" => self.relation(own) == "compound" && hangs(own, &more),
            _ => false,
        };
        joined.then_some(next - 1)
    }

    /// The end of the proper nouns from `start` on, with the numbers and particles of a name.
    fn run_end(&self, start: usize) -> usize {
        let goes_on = |&at: &usize| {
            let part = self.relation(at) == "flat"
                && self.words[at].head.is_some_and(|head| (start..at).contains(&head));
            // In "the envoy to Peru Ann Lee", the word before hangs on something earlier.
            let closed = at > start
                && self.relation(at - 1) == "nmod"
                && self.words[at - 1].head < Some(start)
                && self.dependent(at, "flat").is_some();
            (self.is_proper(at) && (part || !closed))
                || (part && self.word(at).contains(char::is_alphanumeric))
        };
        (start..self.words.len()).find(|at| !goes_on(at)).unwrap_or(self.words.len())
    }

    /// The names inside a name, such as "Bergen" in "University of Bergen".
    fn inner_names(&self, head: usize, words: Range<usize>) -> impl Iterator<Item = Candidate> {
        let is_inner = move |&at: &usize| {
            at != head && self.is_proper(at) && among(&self.words[at].relation, "compound nmod")
        };
        words.clone().filter(is_inner).map(move |inner| {
            let below = |at: &usize| {
                self.is_proper(*at)
                    && self.ancestors(*at).take_while(|&up| up != head).any(|up| up == inner)
            };
            let start = inner - (words.start..inner).rev().take_while(below).count();
            Candidate::name(
                inner,
                start..inner + 1 + (inner + 1..words.end).take_while(below).count(),
                true,
            )
        })
    }

    /// Every name, and then the names inside it.
    pub(crate) fn names(&self) -> Vec<Candidate> {
        let (mut names, mut from) = (Vec::new(), 0);
        while let Some(start) = (from..self.words.len()).find(|&at| self.is_proper(at)) {
            let mut words = start..self.run_end(start);
            while let Some(link) = self.link(&words) {
                words.end = self.run_end(link + 1);
            }
            let head = self.head_of(words.clone());
            if start > from
                && self.words[start - 1].tag == "JJ"
                && self.is_capital(start - 1)
                && self.dependent(head, "flat").is_none()
            {
                words.start -= 1;
            }
            names.push(Candidate::name(head, words.clone(), self.relation(head) == "amod"));
            names.extend(self.inner_names(head, words.clone()));
            from = words.end;
        }
        names
    }
}
