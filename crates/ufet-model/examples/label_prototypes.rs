//! Ranks labels for a mention with BERT as it comes: prototypes from names, and no training.

use ufet_core::{Domains, LabelSet, Mention};
use ufet_model::{Backbone, Hub, PromptModel, Runtime, Weights};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let backbone = Backbone::load("google-bert/bert-base-cased", &Hub::from_env(), &())?;
    let labels = LabelSet::new(["river", "company", "composer", "disease"])?;
    let (untrained, no_domains) = (Weights::default(), Domains::default());
    let model = PromptModel::new(&backbone, &untrained, &labels, &no_domains, &Runtime::default())?;

    let mention = Mention::from_marked("[Sibelius] wrote seven symphonies.")?;
    for (label, logit) in labels.names().iter().zip(&model.logits(&[mention])?[0]) {
        println!("{label:9}{logit:6.2}");
    }
    Ok(())
}
