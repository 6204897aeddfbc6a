//! Adapts the built-in model to a few examples of your own, saves it, and uses it.

use std::path::Path;

use ufet::core::output::Output;
use ufet::core::{Domains, Example, Id};
use ufet::{DomainSource, LabelSet, Mention, Model, Recipe, Typer};

fn write(path: &Path, rows: &[(&str, &str)]) -> Result<(), ufet::Error> {
    let mut output = Output::create(path)?;
    for (at, &(text, label)) in rows.iter().enumerate() {
        let mention = Mention::from_marked(text)?;
        output.json_line(&Example {
            id: Id(at.to_string()),
            mention,
            labels: vec![label.into()],
        })?;
    }
    Ok(output.commit()?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let [train, dev, saved] =
        ["train.jsonl", "dev.jsonl", "model"].map(|name| folder.path().join(name));
    write(
        &train,
        &[
            ("Fold in [the flour].", "ingredient"),
            ("Season with [thyme].", "ingredient"),
            ("Heat [the skillet] first.", "utensil"),
            ("Beat the eggs with [a whisk].", "utensil"),
        ],
    )?;
    write(&dev, &[("Melt [the butter].", "ingredient"), ("Drain it in [a sieve].", "utensil")])?;

    let mut recipe = Recipe::new(train, dev, LabelSet::new(["ingredient", "utensil"])?);
    recipe.start = Some(Model::builtin()?);
    recipe.training.adapter_rank = Some(12);
    recipe.domains = DomainSource::Given(Domains::default());
    recipe.train_into(&saved, &())?;

    let typing =
        Typer::load(&saved)?.predict(&Mention::from_marked("Flip it with [a spatula].")?)?;
    println!("a spatula: {:?}", typing.labels());
    Ok(())
}
