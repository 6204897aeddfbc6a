use ufet_core::Progress;

use crate::assign::{assign, members, repair};
use crate::graph::Graph;
use crate::propagate::propagate;
use crate::{Points, Preference, Result, Settings};

/// The result of one level.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    /// Each point's exemplar. An exemplar is its own.
    pub exemplars: Vec<usize>,
    /// The preference that was used.
    pub preference: f32,
    /// Each other point's similarity to its exemplar, plus the preference for each exemplar.
    pub net_similarity: f64,
    /// The rounds of message passing.
    pub rounds: usize,
    /// Whether the exemplars had settled. If not, these are the clusters so far.
    pub converged: bool,
}

impl Clustering {
    /// Each cluster's points, with its exemplar first.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let mut clusters = members(&self.exemplars);
        for (exemplar, members) in clusters.iter_mut().enumerate() {
            members.sort_by_key(|&member| member != exemplar);
        }
        clusters.retain(|members| !members.is_empty());
        clusters
    }
}

/// Clusters the points at each level of `settings`, on rayon's current pool.
///
/// The result depends on the seed, and not on the number of threads.
pub fn cluster(
    points: &Points,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Vec<Clustering>> {
    settings.check()?;
    let graph = Graph::new(points, settings, progress)?;
    let mut levels = Vec::new();
    for level in &settings.levels {
        let preference = match level.preference {
            Preference::Value(value) => value,
            Preference::Median => graph.median(),
        };
        let rows = graph.above(preference);
        let outcome = propagate(&rows, preference, level.damping, settings);
        let mut exemplars = assign(points, &rows, preference, outcome.exemplars);
        if !outcome.converged {
            exemplars = repair(points, &rows, preference, exemplars);
        }
        let worth = |(point, &exemplar): (usize, &usize)| {
            f64::from(if point == exemplar {
                preference
            } else {
                points.similarity(point, exemplar)
            })
        };
        levels.push(Clustering {
            net_similarity: exemplars.iter().enumerate().map(worth).sum(),
            exemplars,
            preference,
            rounds: outcome.rounds,
            converged: outcome.converged,
        });
        progress.report("clustering", levels.len() as u64, settings.levels.len() as u64);
    }
    Ok(levels)
}
