//! Finds, links and types the entities of an article: first with ultra-fine types, and then only
//! those of a small ontology.

use ufet::{Annotator, Model, Ontology};

const ARTICLE: &str = include_str!("article.txt");

fn show(annotator: &Annotator) -> Result<(), ufet::Error> {
    for entity in annotator.annotate(ARTICLE)? {
        let types = Vec::from_iter(entity.types.iter().map(|kept| &kept.label));
        let mentions = Vec::from_iter(entity.mentions.iter().map(|m| &ARTICLE[m.span.clone()]));
        println!("{mentions:?} {types:?}");
    }
    Ok(())
}

fn main() -> Result<(), ufet::Error> {
    show(&Annotator::builtin()?)?;
    let ontology =
        Ontology::new(["PER", "PER.Scientist", "ORG", "ORG.University", "GPE", "GPE.City", "VEH"])?;
    println!("\nWith an ontology:");
    show(&Annotator::builder(Model::builtin()?).ontology(ontology).build()?)
}
