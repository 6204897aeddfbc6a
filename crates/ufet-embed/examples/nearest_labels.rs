//! Reads the vectors of some labels out of a GloVe file, and prints each label's nearest.

use ufet_core::LabelSet;
use ufet_embed::LabelVectors;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, "police 9 1 0\ncar 2 9 0\nambulance 6 7 1\nofficer 9 0 2\npoet 0 0 9\n")?;

    let labels = LabelSet::new(["police_car", "ambulance", "officer", "poet", "unicorn"])?;
    let vectors = LabelVectors::load(&file, &labels)?;
    for (name, nearest) in labels.names().iter().zip(vectors.nearest(1)) {
        match nearest.first() {
            Some(&(other, cosine)) => println!("{name}: {} ({cosine:.2})", labels.name(other)),
            None => println!("{name}: no vector"),
        }
    }
    Ok(())
}
