//! Builds a neighbour graph from NLI scores that were computed elsewhere.

use ufet_cn::{Candidates, NeighbourGraph, ScoreTable};
use ufet_core::Domains;

fn main() -> Result<(), ufet_cn::Error> {
    let domains =
        Domains::new(vec![["ambulance", "police_car", "vehicle"].map(String::from).into()]);
    let scores = ScoreTable::new([
        ("ambulance", "police_car", 0.98),
        ("police_car", "ambulance", 0.95),
        ("ambulance", "vehicle", 0.01),
        ("police_car", "vehicle", 0.02),
    ])?;
    let graph = NeighbourGraph::build(&Candidates::from_domains(&domains)?, &scores, 0.5, &())?;
    for (a, b, score) in graph.edges() {
        println!("{a} excludes {b} ({score})");
    }
    Ok(())
}
