//! Types the marked mentions of a sentence with the built-in model.

use ufet::{Mention, Typer};

fn main() -> Result<(), ufet::Error> {
    let mentions = Mention::all_marked("[She] scored twice in [the final] at [Wembley].")?;
    for (mention, typing) in mentions.iter().zip(Typer::builtin()?.predict_batch(&mentions)?) {
        println!("{}: {}", mention.name(), typing.labels().join(", "));
    }
    Ok(())
}
