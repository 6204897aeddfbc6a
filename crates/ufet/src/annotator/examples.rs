//! Typing entities by the nearest examples.

use std::collections::{BTreeMap, HashMap, HashSet};

use ndarray::Array2;
use ufet_core::{LabelId, Progress, ScoredLabel, singular};
use ufet_doc::rufes::{Kind, Row};
use ufet_doc::{Annotation, Document, Entity, Reference, segment};
use ufet_retrieve::{Cuts, Index, Ontology, Vote, VoteSettings, Voter};

use super::Cluster;
use super::chooser::with_parents;
use crate::tagger::{self, Found, Tagger};
use crate::{Error, Result};

/// Everyday prose, on which the mean distance is fitted for want of a corpus.
const SAMPLE: &str = include_str!("sample.txt");

pub(super) struct ByExample {
    ontology: Ontology,
    voter: Voter,
    /// Each example's type, if the votes only add to the prototypes' types.
    listed: Option<HashMap<(Kind, String), Vec<LabelId>>>,
}

/// A name must be spelt as its example is. A noun may differ in letter case and number.
fn key(kind: Kind, text: &str) -> (Kind, String) {
    (kind, if kind == Kind::Name { text.into() } else { singular(&text.to_lowercase()) })
}

fn vote(voter: &Voter, found: &[&Found]) -> Result<Vec<Vote>> {
    let width = found.first().map_or(0, |first| first.vector.len());
    let vectors = Array2::from_shape_fn((found.len(), width), |(row, at)| found[row].vector[at]);
    Ok(voter
        .vote(vectors.view(), &Vec::from_iter(found.iter().map(|found| found.traits.class())))?)
}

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
fn joined<'a>(
    mut first: ufet_doc::Sentence<'a>,
    next: ufet_doc::Sentence<'a>,
) -> ufet_doc::Sentence<'a> {
    first.words.extend(next.words);
    first.words.truncate(ufet_doc::MAX_WORDS);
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

impl ByExample {
    pub fn new(
        index: &Index,
        ontology: &Ontology,
        settings: &VoteSettings,
        alone: bool,
    ) -> Result<Self> {
        let mut listed = HashMap::<_, Vec<_>>::new();
        for id in ontology.labels().ids().filter(|_| !alone) {
            ontology
                .examples(id)
                .iter()
                .flat_map(|text| [Kind::Name, Kind::Nominal].map(|kind| key(kind, text)))
                .for_each(|key| listed.entry(key).or_default().push(id));
        }
        Ok(Self {
            ontology: ontology.clone(),
            voter: Voter::new(index, ontology, settings)?,
            listed: (!alone).then_some(listed),
        })
    }

    pub fn vote(&self, found: &[&Found]) -> Result<Vec<Vote>> {
        vote(&self.voter, found)
    }

    /// The type with the most confidence among the mentions, if most are near enough to examples.
    fn verdict(cluster: &Cluster) -> Option<(LabelId, f32)> {
        let (telling, mut by_type) = (cluster.telling(), BTreeMap::<_, Vec<f32>>::new());
        for vote in telling.iter().filter_map(|sighting| sighting.vote).filter(|vote| vote.accepted)
        {
            by_type.entry(vote.label).or_default().push(vote.confidence);
        }
        let accepted: usize = by_type.values().map(Vec::len).sum();
        let sums = by_type.iter().map(|(&id, votes)| (id, votes.iter().sum::<f32>(), votes.len()));
        let (id, sum, count) = sums.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (2 * accepted >= telling.len()).then_some((id, sum / count as f32))
    }

    /// Brings the examples to bear on an entity's `types`, which are the prototypes' or none.
    pub fn revise(&self, cluster: &Cluster, types: &mut Vec<ScoredLabel>) {
        let (ontology, verdict) = (&self.ontology, Self::verdict(cluster));
        let Some(listed) = &self.listed else {
            *types = with_parents(ontology, verdict.as_slice());
            return;
        };
        // An example itself has its type, unless the text shows a namesake of another class.
        let mut named = cluster.all.iter().flat_map(|sighting| {
            let ids = listed
                .get(&key(sighting.reference.kind, &cluster.text[sighting.reference.span.clone()]))
                .into_iter()
                .flatten();
            ids.filter(|&&id| ontology.class(id).is_none_or(|class| sighting.class == Some(class)))
        });
        if let Some(&id) = named.next() {
            *types = with_parents(ontology, &[(id, 1.0)]);
        } else if let ([only], Some((id, confidence))) = (&types[..], verdict)
            && only.label == ontology.labels().name(ontology.branch(id))
            && !ontology.examples(id).is_empty()
        {
            *types = with_parents(
                ontology,
                &[(ontology.branch(id), only.score), (id, confidence.min(only.score))],
            );
        }
    }
}
