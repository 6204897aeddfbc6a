//! BERT-base at each precision, on one mention and on a batch.

use criterion::Criterion;
use ufet_core::{Domains, LabelSet, Mention};
use ufet_model::{Backbone, Hub, Precision, PromptModel, Runtime, Weights};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let backbone = Backbone::load("google-bert/bert-base-cased", &Hub::from_env(), &())?;
    let labels = LabelSet::new((0..10_000).map(|at| at.to_string()))?;
    let text = "After a season lost to injury, [the young striker] scored twice in the final.";
    let mentions = vec![Mention::from_marked(text)?; 64];
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for precision in [Precision::Auto, Precision::Bf16, Precision::F32] {
        let runtime = Runtime { precision, ..Runtime::default() };
        let model = PromptModel::new(
            &backbone,
            &Weights::default(),
            &labels,
            &Domains::default(),
            &runtime,
        )?;
        for count in [1, 64] {
            let name = format!("{precision}, {count} at once");
            criterion.bench_function(&name, |b| b.iter(|| model.logits(&mentions[..count])));
        }
    }
    criterion.final_summary();
    Ok(())
}
