//! The weights of the tagger that `ufet::Annotator` finds mentions with: an adapter on the
//! built-in model's backbone, trained on UD English-EWT and shared under its licence, CC BY-SA 4.0.
//!
//! ```
//! // A safetensors file starts with the length of its JSON header.
//! assert_eq!(ufet_tagger::WEIGHTS[8], b'{');
//! ```

/// The contents of `weights.safetensors`.
pub static WEIGHTS: &[u8] = include_bytes!("../model/weights.safetensors");
