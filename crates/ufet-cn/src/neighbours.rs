use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use ufet_core::Progress;
use ufet_core::saved::Saved;

use crate::error::probability;
use crate::{Candidates, Error, Nli, Result};

/// Two labels that exclude each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// One label.
    pub a: String,
    /// The other.
    pub b: String,
    /// The lesser of the two directions' contradiction scores.
    pub score: f32,
}

#[derive(Serialize, Deserialize)]
struct File {
    edges: Vec<Edge>,
}

/// The conceptual neighbours among some labels. Edges keep their scores, so that the level at
/// which they count can be tuned later.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "File", into = "File")]
pub struct NeighbourGraph {
    graph: UnGraph<String, f32>,
    nodes: FxHashMap<String, NodeIndex>,
}

impl Saved for NeighbourGraph {
    const KIND: &'static str = "neighbours";
    const VERSION: u32 = 1;
}

impl NeighbourGraph {
    /// A graph of the given edges. A label is never its own neighbour, and of repeats the last holds.
    pub fn new(edges: impl IntoIterator<Item = Edge>) -> Result<Self> {
        let mut this = Self::default();
        for Edge { a, b, score } in edges.into_iter().filter(|edge| edge.a != edge.b) {
            let [a, b] = [a, b].map(|name| {
                *this.nodes.entry(name).or_insert_with_key(|name| this.graph.add_node(name.clone()))
            });
            this.graph.update_edge(a, b, probability(score)?);
        }
        Ok(this)
    }

    /// Keeps the candidates that contradict each other at `level` or above, in both directions.
    ///
    /// The second direction is scored only where the first passes, since no other pair can.
    pub fn build(
        candidates: &Candidates,
        nli: &dyn Nli,
        level: f32,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let level = probability(level)?;
        let mut passed: Vec<_> = candidates.iter().map(|pair| (pair, 1.0_f32)).collect();
        for reversed in [false, true] {
            let pairs = passed.iter().map(|&((a, b), _)| if reversed { (b, a) } else { (a, b) });
            let pairs: Vec<_> = pairs.collect();
            let scores = nli.contradiction(&pairs, progress).map_err(Error::Nli)?;
            if scores.len() != pairs.len() {
                let (found, asked) = (scores.len(), pairs.len());
                return Err(Error::Nli(format!("{found} NLI scores for {asked} pairs").into()));
            }
            for ((_, least), score) in passed.iter_mut().zip(scores) {
                *least = least.min(probability(score)?);
            }
            passed.retain(|&(_, score)| score >= level);
        }
        Self::new(passed.into_iter().map(|((a, b), score)| Edge {
            a: a.into(),
            b: b.into(),
            score,
        }))
    }

    /// The score of the edge between two labels, if there is one.
    pub fn score(&self, a: &str, b: &str) -> Option<f32> {
        Some(self.graph[self.graph.find_edge(*self.nodes.get(a)?, *self.nodes.get(b)?)?])
    }

    /// Every edge's labels and score.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (&str, &str, f32)> {
        let name = |node: NodeIndex| self.graph[node].as_str();
        self.graph.edge_references().map(move |e| (name(e.source()), name(e.target()), *e.weight()))
    }

    /// The graph itself, for petgraph's algorithms.
    pub fn graph(&self) -> &UnGraph<String, f32> {
        &self.graph
    }
}

impl TryFrom<File> for NeighbourGraph {
    type Error = Error;

    fn try_from(file: File) -> Result<Self> {
        Self::new(file.edges)
    }
}

impl From<NeighbourGraph> for File {
    fn from(graph: NeighbourGraph) -> Self {
        let edge = |(a, b, score): (&str, &str, f32)| Edge { a: a.into(), b: b.into(), score };
        Self { edges: graph.edges().map(edge).collect() }
    }
}
