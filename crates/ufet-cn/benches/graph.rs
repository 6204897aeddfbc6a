//! The work around the NLI model: candidates, and the graph.

use criterion::Criterion;
use ufet_cn::{Candidates, NeighbourGraph, ScoreTable};
use ufet_core::Domains;

fn main() -> Result<(), ufet_cn::Error> {
    let domain = |first: usize| (first..first + 5).map(|at| format!("label{at}")).collect();
    let domains = Domains::new((0..10_000).step_by(2).map(domain).collect());
    let candidates = Candidates::from_domains(&domains)?;
    let scores = ScoreTable::new(candidates.iter().step_by(2).map(|(a, b)| (a, b, 0.9)))?;
    Criterion::default()
        .configure_from_args()
        .bench_function("candidates of 5,000 domains", |b| {
            b.iter(|| Candidates::from_domains(&domains))
        })
        .bench_function("their graph", |b| {
            b.iter(|| NeighbourGraph::build(&candidates, &scores, 0.5, &()))
        })
        .final_summary();
    Ok(())
}
