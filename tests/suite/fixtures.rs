//! Files that released versions saved. Every later version must open them whole.

use ufet::{Mention, Model, Precision, Typer};

use crate::failure;
use crate::tiny::Tiny;

#[test]
fn a_version_1_model_folder_gives_its_old_answers() {
    let (model, tiny) = (Model::load("fixtures/model-1").unwrap(), Tiny::new());
    assert_eq!((model.domains.len(), model.neighbours.score("cat", "dog")), (1, Some(0.97)));
    assert!(model.tuning.settings.rescorer.is_some() && model.record.mentions == 240);
    let typer = Typer::builder(model).precision(Precision::F32).hub(tiny.hub()).build().unwrap();
    let typing = typer.predict(&Mention::from_marked("[it] barked.").unwrap()).unwrap();
    let found: Vec<_> =
        typing.types.iter().map(|t| format!("{} {:.2}", t.label, t.score)).collect();
    assert_eq!(found, ["animal 0.94", "dog 0.77",]);
}

#[test]
fn weights_that_are_cut_or_newer_are_refused() {
    let bytes = std::fs::read("fixtures/model-1/weights.safetensors").unwrap();
    let read = |bytes: &[u8]| failure(ufet::model::Weights::from_bytes(bytes));
    assert!(read(&bytes[..bytes.len() - 1]).contains("not a whole"));
    let at = bytes.windows(10).position(|window| window == br#"version\":"#).unwrap() + 10;
    assert!(read(&[&bytes[..at], b"9", &bytes[at + 1..]].concat()).contains("version 9"));
}
