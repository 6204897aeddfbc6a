//! Typing entities by the nearest examples.

use std::collections::{BTreeMap, HashMap};

use ndarray::Array2;
use ufet_core::{LabelId, ScoredLabel, singular};
use ufet_doc::rufes::Kind;
use ufet_retrieve::{Index, Ontology, Vote, VoteSettings, Voter};

use super::Cluster;
use super::chooser::with_parents;
use crate::Result;
use crate::tagger::Found;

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

pub(super) fn vote(voter: &Voter, found: &[&Found]) -> Result<Vec<Vote>> {
    let width = found.first().map_or(0, |first| first.vector.len());
    let vectors = Array2::from_shape_fn((found.len(), width), |(row, at)| found[row].vector[at]);
    Ok(voter
        .vote(vectors.view(), &Vec::from_iter(found.iter().map(|found| found.traits.class())))?)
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
