//! Post-processes another model's scores, and says why each label came or went.

use ufet_post::cn::{Edge, NeighbourGraph};
use ufet_post::core::{Domains, LabelSet, Scores};
use ufet_post::{PostProcessor, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let labels = LabelSet::new(["vehicle", "ambulance", "fire_truck", "car", "bus"])?;
    let domains = Domains::new(vec![vec!["ambulance".into(), "fire_truck".into()]]);
    let graph = NeighbourGraph::new([Edge { a: "car".into(), b: "bus".into(), score: 0.98 }])?;
    let post = PostProcessor::new(labels, &domains, &graph, Settings::default())?;

    // The model is sure of an emergency vehicle, but not of which.
    let scores = Scores::dense(&[0.97, 0.41, 0.35, 0.62, 0.55], &[0.88])?;
    let typing = post.name(&post.decide(&scores));
    for (sign, verdicts) in [('+', typing.types), ('-', typing.removed)] {
        verdicts.iter().for_each(|v| println!("{sign} {} {} {:?}", v.label, v.score, v.reason));
    }
    Ok(())
}
