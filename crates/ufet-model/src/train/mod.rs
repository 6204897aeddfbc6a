//! Training. `session` is what all heads share, and each head adds its own loss.

mod adam;
mod contrastive;
mod dropout;
mod inference;
mod lle;
mod session;
mod settings;
mod tagging;
mod typing;

pub use contrastive::ContrastiveTrainer;
pub(crate) use dropout::Dropout;
pub use inference::NliTrainer;
pub use settings::TrainSettings;
pub use tagging::{TagTarget, TagTrainer};
pub use typing::{Target, Trainer};
