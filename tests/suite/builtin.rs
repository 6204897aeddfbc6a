//! The built-in model.

use std::sync::LazyLock;

use ufet::{LabelSet, Mention, Model, Typer};

static TYPER: LazyLock<Typer> = LazyLock::new(|| Typer::builtin().unwrap());

fn mention(marked: &str) -> Mention {
    Mention::from_marked(marked).unwrap()
}

#[test]
fn it_gives_sensible_types_to_several_threads_at_once() {
    let cases = [
        ("[She] scored twice in the final.", "athlete"),
        ("[Nokia] reported a loss for the quarter.", "company"),
        ("They flew to [Lisbon] on Monday.", "city"),
    ];
    std::thread::scope(|scope| {
        for (marked, expected) in cases {
            scope.spawn(move || {
                let typing = TYPER.predict(&mention(marked)).unwrap();
                assert!(
                    typing.labels().contains(&expected) && typing.types.len() < 12,
                    "{typing:?}"
                );
            });
        }
    });
}

#[test]
fn a_stream_keeps_its_order_and_is_lazy() {
    let two = [mention("[He] sang."), mention("[It] sank.")];
    let expected = TYPER.predict_batch(&two).unwrap();
    for (typed, expected) in
        TYPER.predict_stream(two.iter().cycle()).zip(expected.iter().cycle()).take(4)
    {
        assert_eq!(typed.unwrap().1.labels(), expected.labels());
    }
}

#[test]
fn a_new_label_of_several_words_is_found_by_its_head() {
    let labels = LabelSet::new(["sports_team", "head of government", "city"]).unwrap();
    let typer =
        Typer::builder(Model::builtin().unwrap()).labels(labels).allow_none(true).build().unwrap();
    let typing = typer.predict(&mention("[Arsenal] won the league again.")).unwrap();
    assert_eq!(typing.labels(), ["sports_team"]);
}

#[test]
fn a_plural_stands_for_its_singular_unless_the_list_has_both() {
    for (labels, expected) in [(["people", "cities"], "people"), (["people", "person"], "person")] {
        let typer =
            Typer::builder(Model::builtin().unwrap()).labels(LabelSet::new(labels).unwrap());
        assert_eq!(
            typer.build().unwrap().predict(&mention("[Ann Lee] smiled.")).unwrap().labels(),
            [expected]
        );
    }
}

#[test]
fn own_labels_need_no_training() {
    let labels =
        LabelSet::new(["/person", "/person/musician", "/person/politician", "/vehicle"]).unwrap();
    let typer =
        Typer::builder(Model::builtin().unwrap()).labels(labels).allow_none(true).build().unwrap();
    let types = |marked| typer.predict(&mention(marked)).unwrap().labels().join(" ");
    assert_eq!(types("[He] played the trumpet on the album."), "/person /person/musician");
    assert_eq!(types("It rained on [Tuesday]."), "");
}
