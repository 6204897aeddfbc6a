use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::labels::canonical;
use crate::saved::Saved;
use crate::{LabelId, LabelSet};

/// A domain's position in its [`Domains`]. As a label it is spelt `domain:n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DomainId(pub u32);

impl DomainId {
    /// Reads `domain:n`.
    pub fn parse(label: &str) -> Option<Self> {
        label.strip_prefix("domain:")?.parse().ok().map(Self)
    }

    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for DomainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "domain:{}", self.0)
    }
}

/// One clustering of the labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// The preference that it was made with.
    pub preference: f32,
    /// Whether propagation settled within its rounds.
    pub converged: bool,
    /// The summed similarity of labels to their exemplars, plus the exemplars' preferences.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub net_similarity: Option<f64>,
    /// Every label with a vector, once. Each cluster starts with its exemplar.
    pub clusters: Vec<Vec<String>>,
}

/// Groups of related labels. A domain holds of a mention when any of its members does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Domains {
    domains: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    levels: Vec<Level>,
}

impl Saved for Domains {
    const KIND: &'static str = "domains";
    const VERSION: u32 = 1;
}

impl Domains {
    /// Domains with the given members.
    pub fn new(domains: Vec<Vec<String>>) -> Self {
        Self { domains, levels: Vec::new() }
    }

    /// The clusters of all levels, less those of one label and the repeats.
    pub fn from_levels(levels: Vec<Level>) -> Self {
        let mut seen = FxHashSet::default();
        let clusters = levels.iter().flat_map(|level| &level.clusters);
        let is_new = |cluster: &&Vec<String>| {
            let mut members = (*cluster).clone();
            members.sort_unstable();
            seen.insert(members)
        };
        let domains = clusters.filter(|c| c.len() > 1).filter(is_new).cloned().collect();
        Self { domains, levels }
    }

    /// The number of domains.
    pub fn len(&self) -> usize {
        self.domains.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.domains.is_empty()
    }

    /// Each domain's members, in order.
    pub fn members(&self) -> &[Vec<String>] {
        &self.domains
    }

    /// The clusterings that the domains came from, if they are known.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// Each domain's members among `labels`, which may be none.
    pub fn resolve(&self, labels: &LabelSet) -> Vec<Vec<LabelId>> {
        let known = |members: &Vec<String>| members.iter().filter_map(|m| labels.id(m)).collect();
        self.domains.iter().map(known).collect()
    }

    /// A function from a mention's labels to the same labels followed by their domains.
    pub fn relabeller(&self) -> impl Fn(&[&str]) -> Vec<String> {
        let mut containing = FxHashMap::<_, Vec<DomainId>>::default();
        for (members, id) in self.domains.iter().zip(0..) {
            for member in members {
                containing.entry(canonical(member).into_owned()).or_default().push(DomainId(id));
            }
        }
        move |labels| {
            let plain = labels.iter().filter(|label| DomainId::parse(label).is_none());
            let found = plain.clone().filter_map(|label| containing.get(&*canonical(label)));
            let domains: std::collections::BTreeSet<_> = found.flatten().collect();
            plain.map(|l| l.to_string()).chain(domains.iter().map(|d| d.to_string())).collect()
        }
    }
}
