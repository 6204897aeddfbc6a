//! From an ontology's examples to an index, and its fitted distances.

use std::collections::{HashMap, HashSet};

use ufet_core::Progress;
use ufet_doc::rufes::Row;
use ufet_doc::{Annotation, Document, Entity, MAX_WORDS, Reference, Sentence, segment};
use ufet_retrieve::{Cuts, Index, Ontology, VoteSettings, Voter};

use super::examples::vote;
use crate::tagger::{self, Tagger};
use crate::{Error, Result};

/// Everyday prose, on which the mean distance is fitted for want of a corpus.
const SAMPLE: &str = include_str!("sample.txt");

/// An index of the ontology's examples, with the vectors and cuts that `earlier` has for them.
/// A type with no example has its own words for one.
pub(super) fn index(
    tagger: &Tagger,
    ontology: &Ontology,
    earlier: Option<&Index>,
    progress: &dyn Progress,
) -> Result<Index> {
    let (labels, mut index) = (ontology.labels(), Index::new(&tagger.model.fingerprint()));
    if earlier.is_some_and(|earlier| earlier.encoder() != index.encoder()) {
        return Err(Error::Invalid("the index was made with another tagger; make it again".into()));
    }
    let known = earlier.iter().flat_map(|earlier| earlier.examples());
    let known: HashMap<_, _> = known.map(|(label, text, vector)| ((label, text), vector)).collect();
    let mut new = Vec::new();
    for id in labels.ids() {
        let own = [labels.words(id)];
        for text in Some(ontology.examples(id)).filter(|all| !all.is_empty()).unwrap_or(&own) {
            match known.get(&(labels.name(id), text)) {
                Some(vector) => index.add(labels.name(id), text, vector)?,
                None => new.push((id, ontology.template(id, text)?)),
            }
        }
    }
    // Distances that were fitted to wholly other examples say nothing of these.
    let cuts = earlier.and_then(Index::cuts).filter(|_| index.width() > 0);
    for (part, start) in new.chunks(tagger::PART).zip((0..).step_by(tagger::PART)) {
        let mut sentences = Vec::from_iter(
            part.iter().filter_map(|(_, mention)| segment(mention.text()).reduce(joined)),
        );
        let vectors = tagger.parse(&mut sentences)?;
        for (((id, mention), sentence), vectors) in part.iter().zip(&sentences).zip(vectors) {
            let words = sentence.words.partition_point(|word| word.span.start < mention.span().end);
            index.add(
                labels.name(*id),
                mention.name(),
                &vectors[sentence.head_of(0..words.max(1))],
            )?;
        }
        progress.report("embedding examples", (start + part.len()) as u64, new.len() as u64);
    }
    cuts.into_iter().for_each(|cuts| index.set_cuts(cuts.clone()));
    Ok(index)
}

/// An example may hold a full stop, and must still be read with its template.
fn joined<'a>(mut first: Sentence<'a>, next: Sentence<'a>) -> Sentence<'a> {
    first.words.extend(next.words);
    first.words.truncate(MAX_WORDS);
    first
}

/// Fits the mean distance to `corpus`, or to a sample text if it is empty, and the types' own cuts
/// to the documents of it that `gold` has rows for.
pub(super) fn fit(
    tagger: &Tagger,
    (ontology, index, settings): (&Ontology, &Index, &VoteSettings),
    (corpus, gold): (&[Document], &[Row]),
    progress: &dyn Progress,
) -> Result<Cuts> {
    let sample = [Document { id: String::new(), text: SAMPLE.into() }];
    let (corpus, voter) =
        (if corpus.is_empty() { &sample } else { corpus }, Voter::new(index, ontology, settings)?);
    let truth: HashMap<_, _> =
        gold.iter().map(|row| ((&row.document, &row.span), &row.types)).collect();
    let judged_documents: HashSet<_> = gold.iter().map(|row| &row.document).collect();
    let (mut all, mut judged) = (Vec::new(), Vec::new());
    for (document, done) in corpus.iter().zip(1..) {
        let (mut mentions, mut votes) = (Vec::new(), Vec::new());
        for part in Vec::from_iter(segment(&document.text)).chunks_mut(tagger::PART) {
            let found = tagger.find(part)?;
            votes.extend(vote(&voter, &Vec::from_iter(found.iter().flatten()))?);
            for (sentence, found) in part.iter().zip(&found) {
                let candidates = found.iter().map(|found| &found.candidate);
                mentions.extend(
                    candidates
                        .map(|c| Reference { span: sentence.bytes(c.words.clone()), kind: c.kind }),
                );
            }
        }
        let whole = Annotation {
            document: document.clone(),
            entities: vec![Entity { mentions, types: Vec::new() }],
        };
        let characters = whole.characters();
        for (mention, &vote) in whole.entities[0].mentions.iter().zip(&votes) {
            let branch = ontology.labels().name(ontology.branch(vote.label));
            let right = truth
                .get(&(&document.id, &characters(mention)))
                .is_some_and(|types| types.contains(branch));
            judged.extend(judged_documents.contains(&document.id).then_some((vote, right)));
        }
        all.extend(votes);
        progress.report("fitting distances", done, corpus.len() as u64);
    }
    if !gold.is_empty() && judged.iter().all(|(_, right)| !right) {
        return Err(Error::Invalid(
            "no gold mention matches one of the corpus; check its document names and types".into(),
        ));
    }
    let mut cuts = Cuts::from_corpus(&all)?;
    cuts.fit_types(ontology, judged);
    Ok(cuts)
}
