//! What the rules know of a mention.

use ufet_core::Class;

use crate::lexicon::{Pronoun, among};
use crate::rufes::Kind;
use crate::{Candidate, Sentence};

/// What a typer makes of a mention on its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traits {
    /// How likely each [`Class`] is.
    pub classes: [f32; 3],
    /// How much likelier it is female than male, from -1 to 1.
    pub female: f32,
    /// The common nouns that it could be called by, such as "city".
    pub nouns: Vec<String>,
}

impl Traits {
    /// Its likeliest class, if any is likely.
    pub fn class(&self) -> Option<Class> {
        let best = Class::ALL.into_iter().zip(self.classes).max_by(|a, b| a.1.total_cmp(&b.1));
        best.filter(|best| best.1 > 0.4).map(|best| best.0)
    }
}

pub(super) struct Referent {
    pub kind: Kind,
    pub pronoun: Option<Pronoun>,
    /// The marked words, in lower case and without stops.
    pub words: Vec<String>,
    pub head: String,
    /// The words that set it apart from others of its noun, such as adjectives.
    pub qualifiers: Vec<String>,
    pub plural: bool,
    pub determiner: Determiner,
    pub subject: bool,
    pub modifier: bool,
    pub sentence: usize,
    pub traits: Traits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Determiner {
    /// "the", "this" or a possessor.
    Definite,
    /// "a", "some", a number and the like.
    Indefinite,
    None,
}

impl Referent {
    pub fn new(sentence: &Sentence, number: usize, candidate: &Candidate, traits: Traits) -> Self {
        let Candidate { kind, head, modifier, .. } = *candidate;
        let plain = |at: usize| sentence.word(at).to_lowercase().replace('.', "");
        let is_word = |at: &usize| sentence.word(*at).contains(char::is_alphanumeric);
        let qualifies =
            |at: &usize| among(&sentence.words[*at].relation, "amod compound nmod nummod");
        let possessed =
            sentence.dependents(head).any(|at| sentence.words[at].relation == "nmod:poss");
        let determiner = match sentence.dependent(head, "det").map(|at| sentence.word(at)) {
            Some(word) if among(word, "the this that these those") => Determiner::Definite,
            _ if possessed => Determiner::Definite,
            Some(_) => Determiner::Indefinite,
            None if sentence.dependent(head, "nummod").is_some() => Determiner::Indefinite,
            None => Determiner::None,
        };
        Self {
            kind,
            pronoun: Pronoun::parse(sentence.word(head)).filter(|_| kind != Kind::Name),
            words: candidate.words.clone().filter(is_word).map(plain).collect(),
            head: plain(head),
            qualifiers: sentence.dependents(head).filter(qualifies).map(plain).collect(),
            plural: sentence.words[head].tag.ends_with('S')
                || among(sentence.word(head), "those many"),
            determiner,
            subject: sentence.relation(head) == "nsubj",
            modifier,
            sentence: number,
            traits,
        }
    }

    pub fn class(&self, class: Class) -> f32 {
        self.traits.classes[class as usize]
    }
}
