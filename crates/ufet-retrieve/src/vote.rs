//! The nearest examples vote on a mention's type.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, Axis};
use ufet_core::{Class, LabelId};
use ufet_embed::similarity::{self, Extremes};

use crate::{Error, Index, Ontology, Result};

/// How a vote is taken.
#[derive(Clone, Debug, PartialEq)]
pub struct VoteSettings {
    /// The examples that vote, at least 1.
    pub neighbours: usize,
    /// A mention is dropped beyond this multiple of its type's fitted distance.
    pub reach: f32,
    /// Factors on the distances of types that win too often, and of those under them.
    pub penalties: BTreeMap<String, f32>,
}

impl Default for VoteSettings {
    fn default() -> Self {
        Self { neighbours: 5, reach: 1.0, penalties: BTreeMap::new() }
    }
}

/// What the examples say of a mention.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    /// The commonest type among the nearest; a tie goes to the nearer.
    pub label: LabelId,
    /// The Euclidean distance to the nearest, with the type's penalty.
    pub distance: f32,
    /// One minus the distance to the nearest over that to the furthest example.
    pub confidence: f32,
    /// Whether the distance is within the index's cut, if it has one.
    pub accepted: bool,
}

/// The examples of one class, or of none.
struct Group {
    class: Option<Class>,
    labels: Vec<LabelId>,
    vectors: Array2<f32>,
    /// Minus half of each vector's squared length.
    offsets: Vec<f32>,
}

/// Types vectors by an index's examples of an ontology's types.
pub struct Voter {
    groups: Vec<Group>,
    neighbours: usize,
    /// Each type's penalty, and the distance up to which it is accepted.
    limits: Vec<(f32, f32)>,
}

impl Voter {
    /// Takes the examples of the types that `ontology` has.
    pub fn new(index: &Index, ontology: &Ontology, settings: &VoteSettings) -> Result<Self> {
        let (VoteSettings { neighbours, reach, penalties }, labels) = (settings, ontology.labels());
        if *neighbours == 0
            || penalties
                .values()
                .chain([reach])
                .any(|factor| !(*factor > 0.0 && factor.is_finite()))
        {
            return Err(Error::Invalid("neighbours, reach and penalties must be above 0".into()));
        } else if let Some(name) = penalties.keys().find(|name| labels.id(name).is_none()) {
            return Err(Error::Invalid(format!(
                "the penalised type {name:?} is not in the ontology"
            )));
        }
        let classes: Vec<_> = labels.ids().map(|id| ontology.class(id)).collect();
        let mut members = BTreeMap::<_, (Vec<_>, Vec<f32>)>::new();
        for (id, vector) in index.examples().filter_map(|(name, _, v)| Some((labels.id(name)?, v)))
        {
            let (ids, values) = members.entry(classes[id.index()]).or_default();
            ids.push(id);
            values.extend(vector);
        }
        if members.is_empty() {
            return Err(Error::Invalid("the index has no example of the ontology's types".into()));
        }
        let group = |(class, (labels, values)): (_, (Vec<_>, _))| {
            let vectors = Array2::from_shape_vec((labels.len(), index.width()), values).ok()?;
            let offsets = vectors.rows().into_iter().map(|row| -squared(row) / 2.0).collect();
            Some(Group { class, labels, vectors, offsets })
        };
        let limits = |id| {
            let names = labels.lineage(id).map(|id| labels.name(id));
            let penalty = names.clone().find_map(|name| penalties.get(name)).copied();
            (
                penalty.unwrap_or(1.0),
                index.cuts().map_or(f32::INFINITY, |cuts| reach * cuts.of(names)),
            )
        };
        let groups = members.into_iter().filter_map(group).collect();
        Ok(Self { groups, neighbours: *neighbours, limits: labels.ids().map(limits).collect() })
    }

    /// A vote for each row. A row's tag limits its vote to the types of that class, if there are any.
    pub fn vote(&self, vectors: ArrayView2<f32>, tags: &[Option<Class>]) -> Result<Vec<Vote>> {
        let width = self.groups[0].vectors.ncols();
        if vectors.nrows() != tags.len()
            || (vectors.ncols() != width && !tags.is_empty())
            || vectors.iter().any(|v| !v.is_finite())
        {
            return Err(Error::Invalid(format!(
                "expected a tag and {width} finite numbers for each mention"
            )));
        } else if tags.is_empty() {
            return Ok(Vec::new());
        }
        let search = |group: &Group| {
            similarity::extremes(
                vectors,
                group.vectors.view(),
                Some(&group.offsets),
                self.neighbours,
            )
        };
        let found: Vec<Vec<Extremes>> = self.groups.iter().map(search).collect();
        let vote = |(row, &tag): (usize, &Option<Class>)| {
            let length = squared(vectors.index_axis(Axis(0), row));
            let distance = |value: f32| (length - 2.0 * value).max(0.0).sqrt();
            let routed = tag.is_some() && self.groups.iter().any(|group| group.class == tag);
            let (mut nearest, mut furthest) = (Vec::new(), f32::MIN_POSITIVE);
            for (group, found) in self.groups.iter().zip(&found) {
                let Extremes { largest, least } = &found[row];
                furthest = furthest.max(distance(*least));
                let near = largest.iter().filter(|_| !routed || group.class == tag);
                nearest.extend(near.map(|&(at, value)| (group.labels[at], distance(value))));
            }
            nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
            nearest.truncate(self.neighbours);
            let support =
                |voter: &&(LabelId, f32)| nearest.iter().filter(|other| other.0 == voter.0).count();
            let &(label, _) = nearest.iter().rev().max_by_key(support)?;
            let (penalty, limit) = self.limits[label.index()];
            let distance = penalty * nearest[0].1;
            Some(Vote {
                label,
                distance,
                confidence: 1.0 - nearest[0].1 / furthest,
                accepted: distance <= limit,
            })
        };
        let votes: Option<_> = tags.iter().enumerate().map(vote).collect();
        votes.ok_or_else(|| Error::Invalid("the vectors are too large to compare".into()))
    }
}

fn squared(row: ndarray::ArrayView1<f32>) -> f32 {
    row.iter().map(|value| value * value).sum()
}
