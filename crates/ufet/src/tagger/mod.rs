//! From sentences to their mentions, each with a vector and its coarse types.

mod train;

use ufet_core::{Class, LabelSet, Scores};
use ufet_doc::{Candidate, Sentence, Traits};
use ufet_model::{Backbone, NameModel, Reading, Runtime, TagModel, Weights, WordScorer};

pub use self::train::train_tagger;
use crate::{Error, Result};

/// The sentences that are tagged at a time.
pub(crate) const PART: usize = 512;

/// A mention as the tagger sees it.
pub(crate) struct Found {
    pub candidate: Candidate,
    pub traits: Traits,
    /// Of its head word.
    pub vector: Vec<f32>,
}

pub(crate) struct Tagger {
    pub model: TagModel,
    /// Takes over the names, if given.
    names: Option<NameModel>,
    nouns: LabelSet,
    scorer: WordScorer,
}

/// The best score among `words`.
fn best(labels: &LabelSet, scores: &Scores, words: &[&str]) -> f32 {
    words.iter().filter_map(|word| scores.label(labels.id(word)?)).fold(0.0, f32::max)
}

impl Tagger {
    pub fn new(
        backbone: &Backbone,
        weights: Weights,
        names: Option<NameModel>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (model, nouns) = (TagModel::new(backbone, weights, runtime)?, ufet_builtin::labels()?);
        if model.tags().len() != 2 || model.tags().iter().any(Vec::is_empty) {
            return Err(Error::Invalid("a tagger needs parts of speech and relations".into()));
        }
        Ok(Self { scorer: model.scorer(&nouns)?, model, names, nouns })
    }

    /// Fills in the words, and returns each one's vector.
    pub fn parse(&self, sentences: &mut [Sentence]) -> Result<Vec<Vec<Vec<f32>>>> {
        let spelt: Vec<_> = sentences.iter().map(Sentence::spaced_words).collect();
        let fill = |(sentence, readings): (&mut Sentence, Vec<Reading>)| {
            let words = sentence.words.iter_mut().zip(readings);
            let vectors = words.map(|(word, Reading { tags, head, vector })| {
                [word.tag, word.relation] =
                    [0, 1].map(|set| self.model.tags()[set][tags[set]].clone());
                word.head = head;
                vector
            });
            vectors.collect()
        };
        Ok(sentences.iter_mut().zip(self.model.read(&spelt)?).map(fill).collect())
    }

    fn traits(&self, scores: &Scores) -> Traits {
        let [female, male] =
            [["woman", "female"], ["man", "male"]].map(|words| best(&self.nouns, scores, &words));
        Traits {
            classes: Class::ALL.map(|class| best(&self.nouns, scores, class.words())),
            female: female - male,
            nouns: scores
                .best_labels(12, 0.3)
                .iter()
                .map(|&(id, _)| self.nouns.name(id).into())
                .collect(),
        }
    }

    /// Parses the sentences, and finds each one's mentions.
    pub fn find(&self, sentences: &mut [Sentence]) -> Result<Vec<Vec<Found>>> {
        let vectors = self.parse(sentences)?;
        let names = match &self.names {
            Some(model) => {
                model.names(&Vec::from_iter(sentences.iter().map(Sentence::spaced_words)))?
            }
            None => vec![Vec::new(); sentences.len()],
        };
        let mut found = Vec::new();
        for ((sentence, mut vectors), names) in sentences.iter().zip(vectors).zip(&names) {
            let candidates =
                sentence.candidates_with(&Vec::from_iter(names.iter().map(|name| name.0.clone())));
            let take = |candidate: Candidate| Found {
                vector: std::mem::take(&mut vectors[candidate.head]),
                traits: Traits::default(),
                candidate,
            };
            found.push(Vec::from_iter(candidates.into_iter().map(take)));
        }
        let heads = Vec::from_iter(found.iter().flatten().map(|found| &found.vector[..]));
        let mut traits =
            self.model.score(&self.scorer, &heads, |scores| self.traits(&scores))?.into_iter();
        for (found, names) in found.iter_mut().zip(names) {
            for (found, traits) in found.iter_mut().zip(&mut traits) {
                found.traits = traits;
                let tag = names.iter().find(|name| name.0 == found.candidate.words);
                if let Some(class) = tag.and_then(|(_, tag)| Class::containing(tag)) {
                    found.traits.classes = Class::ALL.map(|other| f32::from(other == class));
                }
            }
        }
        Ok(found)
    }
}
