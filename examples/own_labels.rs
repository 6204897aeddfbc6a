//! Types with labels of your own, which need no training, and lets the answer be "none of these".

use ufet::{LabelSet, Mention, Model, Typer};

fn main() -> Result<(), ufet::Error> {
    let labels = LabelSet::new(["/person", "/person/musician", "/person/politician", "/company"])?;
    let typer = Typer::builder(Model::builtin()?).labels(labels).allow_none(true).build()?;
    for text in [
        "[He] played the trumpet on the album.",
        "[Nokia] cut 4,000 jobs.",
        "It rained on [Tuesday].",
    ] {
        println!("{text} {:?}", typer.predict(&Mention::from_marked(text)?)?.labels());
    }
    Ok(())
}
