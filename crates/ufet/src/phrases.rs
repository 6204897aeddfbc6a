//! Scores for plurals and labels of several words that a model has never been tuned on.
//!
//! A mask stands for one word, so the prototype of "sports team" scores far below that of "team".
//! Such a label takes its head word's score, lowered where its other words do not fit.

use std::collections::HashSet;

use ufet_core::{LabelId, LabelSet, Scores, singular};

use crate::Result;

/// The score from which a modifier fits in full, the least that it counts as, and its power.
const FITS: f32 = 0.1;
const FLOOR: f32 = 1e-4;
const POWER: f32 = 0.25;
const LINKS: [&str; 8] = ["of", "for", "in", "to", "and", "or", "the", "a"];

/// The nouns that stand for a name, where its phrase is too narrow or too rare.
fn synonyms(name: &str) -> &'static [&'static str] {
    match name {
        "LOC" => &["place"],
        "GPE" => &["city", "state", "nation", "town", "province"],
        "FAC" => &["building", "structure", "road"],
        "APP" => &["software", "website"],
        _ => &[],
    }
}

struct Compound {
    label: LabelId,
    /// The best of these counts.
    heads: Vec<LabelId>,
    modifiers: Vec<LabelId>,
}

pub(crate) struct Phrases {
    /// What the model scores: the labels, and then the words that they need.
    pub terms: LabelSet,
    labels: usize,
    compounds: Vec<Compound>,
}

impl Phrases {
    /// Takes apart the labels that are `new`.
    pub fn new(labels: &LabelSet, new: impl Fn(&str) -> bool) -> Result<Self> {
        let (mut terms, mut compounds) = (labels.clone(), Vec::new());
        let listed: HashSet<_> = labels.phrases().iter().collect();
        for label in labels.ids().filter(|&id| new(labels.name(id))) {
            let own = labels.words(label);
            let mut words: Vec<&str> = own.split(' ').collect();
            let end = words.iter().position(|word| LINKS[..3].contains(word)).filter(|&at| at > 0);
            let head = words.remove(end.unwrap_or(words.len()) - 1);
            // A word that several labels share is told apart by its parent.
            let shared = labels.parent(label).filter(|_| own != labels.phrases()[label.index()]);
            let parent = shared.map(|parent| labels.words(parent));
            words.extend(parent.as_deref());
            words.retain(|word| !LINKS.contains(word));
            let one = singular(head);
            let mut synonyms = synonyms(labels.name(label)).to_vec();
            // A list that has both "person" and "people" means different things by them.
            synonyms.extend((one != head && !listed.contains(&one)).then_some(&*one));
            if words.len() + synonyms.len() > 0 {
                let mut ids = |words: &[&str]| -> Result<Vec<_>> {
                    words.iter().map(|word| Ok(terms.add(word)?)).collect()
                };
                let heads = ids(&[&[head], &synonyms[..]].concat())?;
                compounds.push(Compound { label, heads, modifiers: ids(&words)? });
            }
        }
        Ok(Self { terms, labels: labels.len(), compounds })
    }

    /// Each label's score, from the scores of [`Self::terms`].
    pub fn row(&self, terms: &Scores) -> Vec<f32> {
        let score = |&id: &LabelId| terms.label(id).unwrap_or(0.0);
        let mut row: Vec<f32> = self.terms.ids().take(self.labels).map(|id| score(&id)).collect();
        for Compound { label, heads, modifiers } in &self.compounds {
            let power = POWER / modifiers.len() as f32;
            let fit = modifiers.iter().map(|id| (score(id).clamp(FLOOR, FITS) / FITS).powf(power));
            let composed = heads.iter().map(score).fold(0.0, f32::max) * fit.product::<f32>();
            row[label.index()] = row[label.index()].max(composed);
        }
        row
    }
}
