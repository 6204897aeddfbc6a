//! Reading a text file, and nearest neighbours.

use criterion::Criterion;
use ufet_core::LabelSet;
use ufet_embed::LabelVectors;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let row = |word: usize| {
        let numbers = (0..300).map(|at| format!(" {:.5}", ((word * 300 + at) as f32).sin()));
        format!("w{word}{}\n", numbers.collect::<String>())
    };
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, (0..40_000).map(row).collect::<String>())?;
    let labels = LabelSet::new((0..40_000).step_by(20).map(|word| format!("w{word}")))?;
    let vectors = LabelVectors::load(&file, &labels)?;

    Criterion::default()
        .configure_from_args()
        .bench_function("2,000 labels from 40,000 x 300", |b| {
            b.iter(|| LabelVectors::load(&file, &labels))
        })
        .bench_function("five nearest of 2,000", |b| b.iter(|| vectors.nearest(5)))
        .final_summary();
    Ok(())
}
