//! Groups mentions into entities, by rules over their parses and their coarse types.

mod antecedents;
mod names;
mod referent;
mod voices;

use std::collections::HashMap;

use petgraph::unionfind::UnionFind;
use ufet_core::Class;

use self::names::Names;
use self::referent::Referent;
pub use self::referent::Traits;
use self::voices::{INTERVIEWER, Voices, WRITER};
use crate::lexicon::Pronoun;
use crate::rufes::Kind;
use crate::{Candidate, Sentence};

/// What an entity's mentions add up to.
#[derive(Clone, Copy)]
struct Cluster {
    size: usize,
    /// From -1 for surely male to 1 for surely female.
    female: f32,
}

/// Links the mentions of one document, a sentence at a time.
#[derive(Default)]
pub struct Linker {
    mentions: Vec<Referent>,
    entities: UnionFind<usize>,
    /// Up to date at each entity's representative.
    clusters: Vec<Cluster>,
    names: Names,
    voices: Voices,
    /// A mention of who each voice means by "I", "we" and "you".
    persons: HashMap<(usize, Pronoun), usize>,
    sentences: usize,
}

/// The word that the syntax says is the same thing as `at`: "Ann, a judge", or "Ann is a judge".
fn equated(sentence: &Sentence, at: usize) -> Option<usize> {
    let word = &sentence.words[at];
    if word.relation == "appos" || word.relation == "nmod:desc" {
        return word.head;
    }
    let negated = sentence
        .dependents(at)
        .any(|word| ["not", "n't", "n’t", "no"].contains(&sentence.word(word)));
    let predicate =
        sentence.dependent(at, "cop").is_some() && sentence.dependent(at, "case").is_none();
    sentence.dependent(at, "nsubj").filter(|_| predicate && !negated)
}

impl Linker {
    fn cluster(&self, mention: usize) -> Cluster {
        self.clusters[self.entities.find(mention)]
    }

    fn join(&mut self, a: usize, b: usize) {
        let [x, y] = [a, b].map(|mention| self.cluster(mention));
        if self.entities.union(a, b) {
            let female = (x.female + y.female).clamp(-1.0, 1.0);
            self.clusters[self.entities.find(a)] = Cluster { size: x.size + y.size, female };
        }
    }

    /// Ties a mention to who `voice` means by `pronoun`.
    fn person(&mut self, voice: usize, pronoun: Pronoun, at: usize) -> Option<usize> {
        let key = match (voice, pronoun) {
            (INTERVIEWER, Pronoun::You) => (WRITER, Pronoun::I),
            (INTERVIEWER, _) => (WRITER, pronoun),
            _ => (voice, pronoun),
        };
        self.persons.insert(key, at)
    }

    /// Adds a sentence's candidates. Mentions are numbered from 0, in the order that they are added.
    pub fn add(
        &mut self,
        sentence: &Sentence,
        mentions: impl IntoIterator<Item = (Candidate, Traits)>,
    ) {
        let (candidates, traits): (Vec<_>, Vec<_>) = mentions.into_iter().unzip();
        let (first, voices) = (self.mentions.len(), self.voices.read(sentence));
        let mention_of =
            |word: usize| Some(first + candidates.iter().position(|c| c.head == word)?);
        for (candidate, traits) in candidates.iter().zip(traits) {
            let mention = Referent::new(sentence, self.sentences, candidate, traits);
            let female = match mention.pronoun {
                Some(Pronoun::He) => -1.0,
                Some(Pronoun::She) => 1.0,
                _ => mention.traits.female,
            };
            self.entities.new_set();
            self.clusters.push(Cluster { size: 1, female });
            self.mentions.push(mention);
        }
        for (candidate, at) in candidates.iter().zip(first..self.mentions.len()) {
            let equal = equated(sentence, candidate.head).and_then(mention_of).filter(|&other| {
                let [a, b] = [at, other].map(|at| &self.mentions[at]);
                let alike = (a.class(Class::Person) - b.class(Class::Person)).abs() < 0.6;
                // Two names side by side are more often a list or an address.
                let names = a.kind == Kind::Name && b.kind == Kind::Name;
                a.plural == b.plural && b.pronoun != Some(Pronoun::You) && !names && alike
            });
            let earlier = match (candidate.kind, self.mentions[at].pronoun) {
                (Kind::Name, _) => self.names.link(&self.mentions, at),
                (_, Some(Pronoun::Someone)) | (Kind::Pronoun, None) => None,
                (_, Some(pronoun @ (Pronoun::I | Pronoun::We | Pronoun::You))) => {
                    self.person(voices[candidate.head], pronoun, at)
                }
                (_, Some(pronoun)) => self.pronoun_antecedent(at, pronoun),
                _ if equal.is_some() => None,
                _ => self.noun_antecedent(at),
            };
            earlier.into_iter().chain(equal).for_each(|other| self.join(at, other));
        }
        if let Some((word, voice)) = self.voices.speaker(sentence, &voices)
            && let Some(speaker) = mention_of(word)
            && let Some(earlier) = self.person(voice, Pronoun::I, speaker)
        {
            self.join(speaker, earlier);
        }
        self.sentences += 1;
    }

    /// Each entity's mentions, in order. Nouns that only ever qualify other nouns are left out.
    pub fn entities(self) -> Vec<Vec<usize>> {
        let (mut entities, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (mention, entity) in self.entities.into_labeling().into_iter().enumerate() {
            let place = *places.entry(entity).or_insert(entities.len());
            entities.resize(entities.len().max(place + 1), Vec::new());
            entities[place].push(mention);
        }
        entities.retain(|mentions| mentions.iter().any(|&at| !self.mentions[at].modifier));
        entities
    }
}
