//! One mention's decision, from dense scores and from the top 30.

use criterion::Criterion;
use ufet_post::cn::{Edge, NeighbourGraph};
use ufet_post::core::{Domains, LabelSet, Scores};
use ufet_post::{PostProcessor, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let names: Vec<String> = (0..10_000).map(|at| format!("label{at}")).collect();
    let domains = Domains::new(names.chunks(4).map(<[String]>::to_vec).collect());
    let edge = |pair: &[String]| Edge { a: pair[0].clone(), b: pair[1].clone(), score: 0.9 };
    let graph = NeighbourGraph::new(names.chunks(2).map(edge))?;
    let post = PostProcessor::new(LabelSet::new(&names)?, &domains, &graph, Settings::default())?;

    let row: Vec<f32> = (0..12_500).map(|at| 5.0 / (5 + at * 7919 % 12_500) as f32).collect();
    let (labels, domains) = row.split_at(names.len());
    let top = Scores::dense(labels, domains)?.shortlist(30, []);
    Criterion::default()
        .configure_from_args()
        .bench_function("dense", |b| {
            b.iter(|| Scores::dense(labels, domains).map(|s| post.decide(&s)))
        })
        .bench_function("top 30", |b| b.iter(|| post.decide(&top)))
        .final_summary();
    Ok(())
}
