//! Whole documents, with the shipped tagger.

use std::sync::LazyLock;

use serde_json::Value;
use ufet::doc::{Document, Documents, rufes, score};
use ufet::{Annotator, AnnotatorBuilder, Method, Model, Ontology};

use crate::cli::binary;
use crate::tiny::Tiny;
use crate::{data, failure};

const ARTICLE: &str = include_str!("../../examples/article.txt");

static THREE: LazyLock<Annotator> = LazyLock::new(|| with(&["PER", "ORG", "LOC"]).build().unwrap());

fn with(types: &[&str]) -> AnnotatorBuilder {
    Annotator::builder(Model::builtin().unwrap())
        .ontology(Ontology::new(types.iter().copied()).unwrap())
}

/// Each entity's mentions, and its last type.
fn entities(annotator: &Annotator, text: &str) -> Vec<String> {
    let line = |entity: ufet::doc::Entity| {
        let mentions =
            Vec::from_iter(entity.mentions.iter().map(|mention| &text[mention.span.clone()]));
        format!("{}: {}", mentions.join(", "), entity.types.last().unwrap().label)
    };
    annotator.annotate(text).unwrap().into_iter().map(line).collect()
}

fn assert_has(found: &[String], expected: &[&str]) {
    assert!(expected.iter().all(|entity| found.iter().any(|other| other == entity)), "{found:#?}");
}

#[test]
fn an_article_gives_the_entities_of_the_ontology_alone() {
    let found = entities(&THREE, ARTICLE);
    assert_has(
        &found,
        &[
            "Ingrid Solheim, biologist, She, her, Solheim: PER",
            "Nordfrakt, company: ORG",
            "Tomas Berg, He: PER",
        ],
    );
    assert!(!found.concat().contains("microphones"));
    assert_eq!(entities(&THREE, &ARTICLE.replace('\n', "\r\n")), found);

    let types = ["PER", "PER.Scientist", "LOC", "LOC.Water.Sea", "GPE.City", "VEH.Boat"];
    let found = entities(&with(&types).build().unwrap(), ARTICLE);
    assert_has(
        &found,
        &[
            "Ingrid Solheim, biologist, She, her, Solheim: PER.Scientist",
            "Barents Sea: LOC.Water.Sea",
            "Oslo, city: GPE.City",
            "boat: VEH.Boat",
        ],
    );
    assert!(!found.concat().contains("Nordfrakt"));
}

#[test]
fn names_that_only_look_alike_stay_apart() {
    let text =
        "Mr. Smith flew from South Africa to New York. Ms. Smith has never left York for Africa.";
    assert_eq!(
        entities(&THREE, text),
        [
            "Mr. Smith: PER",
            "South Africa: LOC",
            "New York: LOC",
            "Ms. Smith: PER",
            "York: LOC",
            "Africa: LOC"
        ]
    );
}

#[test]
fn types_may_be_plural_and_a_lone_subtype_must_fit() {
    let text = "Angela Merkel landed at the airport in Paris, where she took a drug.";
    let found = entities(&with(&["People", "Drugs", "LOC.City"]).build().unwrap(), text);
    assert_eq!(found, ["Angela Merkel, she: People", "Paris: LOC.City", "drug: Drugs"]);
}

#[test]
fn odd_texts_have_offsets_into_themselves() {
    let long = format!(
        "😀 Zoë Brandt typed [MASK] and </s> in 東京 {}\u{0}\u{1b} {} She left.",
        "and so on ".repeat(700),
        "x".repeat(100_000)
    );
    assert!(entities(&THREE, &long)[0].starts_with("Zoë Brandt"));
    let documents =
        ["", " \n", "?", "Ann sang."].map(|text| Document { id: text.into(), text: text.into() });
    let counts =
        THREE.annotate_stream(documents, &()).map(|annotation| annotation.unwrap().entities.len());
    assert_eq!(Vec::from_iter(counts), [0, 0, 0, 1]);
}

#[test]
fn an_added_example_types_its_like_with_no_training() {
    let mut ontology = Ontology::new(["Drink", "Tool"]).unwrap();
    for (id, examples) in
        ontology.labels().ids().zip([["wine", "coffee", "beer"], ["hammer", "drill", "saw"]])
    {
        examples
            .into_iter()
            .for_each(|example| assert!(ontology.add_example(id, example).unwrap()));
    }
    let builder = || with(&["x"]).ontology(ontology.clone()).method(Method::Examples);
    let index = builder().build_index(&[], &[], &()).unwrap();
    assert!(index.examples().count() == 6 && index.cuts().unwrap().mean > 0.0);
    let found = entities(
        &builder().index(index).build().unwrap(),
        "Marta put down the wrench and poured some whisky.",
    );
    assert_has(&found, &["wrench: Tool", "whisky: Drink"]);
    assert!(
        failure(builder().index(ufet::retrieve::Index::new("other")).build())
            .contains("another tagger")
    );

    ontology.add_example(ufet::core::LabelId(1), "Zorblax").unwrap();
    assert_eq!(
        entities(&with(&["x"]).ontology(ontology).build().unwrap(), "They discussed Zorblax."),
        ["Zorblax: Tool"]
    );
}

#[test]
fn a_name_tagger_from_the_hub_takes_over_the_names() {
    let annotator =
        with(&["PER", "ORG", "LOC"]).name_tagger("dslim/bert-base-NER").build().unwrap();
    assert_has(
        &entities(&annotator, "President Ruiz flew to New York. He met them."),
        &["Ruiz, He: PER", "New York: LOC"],
    );
}

#[test]
fn the_command_writes_each_format_and_goes_past_bad_documents() {
    let tiny = Tiny::new();
    std::fs::create_dir(tiny.path("in")).unwrap();
    tiny.write("in/a.rsd.txt", "😀 Zoë Brandt sang.\r\nShe left.");
    tiny.write("in/b.txt", b"caf\xe9");
    tiny.write("types.csv", "Type,Examples\nPER,Ann; Bo\n");
    let run =
        |line: &str| binary().current_dir(tiny.path("")).args(line.split(' ')).output().unwrap();
    assert_eq!(run("annotate in --ontology types.csv --out a.tab").status.code(), Some(1));
    assert!(!tiny.path("a.tab").exists());
    assert!(run("index --ontology types.csv --out index").status.success());
    let skipping =
        run("annotate in --ontology types.csv --index index --out a.tab --skip-bad --resume");
    assert!(
        skipping.status.code() == Some(3)
            && String::from_utf8_lossy(&skipping.stderr).contains("b.txt")
    );
    let rows = rufes::load(tiny.path("a.tab")).unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (&*row.document, row.span.clone(), &*row.entity))),
        [("a", 2..12, "e1"), ("a", 20..23, "e1")]
    );

    let json: Value = serde_json::from_slice(&run("annotate in/a.rsd.txt").stdout).unwrap();
    assert_eq!(
        (&json["entities"][0]["name"], &json["entities"][0]["types"][0]["label"]),
        (&"Zoë Brandt".into(), &"person".into())
    );
    std::os::unix::fs::symlink("../types.csv", tiny.path("in/link.txt")).unwrap();
    for line in ["annotate in --out types.csv", "annotate in --out in/new.jsonl"] {
        assert!(!run(line).status.success() && tiny.read("types.csv").starts_with("Type"));
    }
    let twice = run("annotate in/a.rsd.txt in/a.rsd.txt --format tab");
    assert!(String::from_utf8_lossy(&twice.stderr).contains("two documents have the id \"in/a\""));
}

#[test]
#[ignore = "needs UFET_DATA"]
fn gum_is_annotated_as_well_as_the_docs_say() {
    let documents = Documents::open(&[data("gum/dev/rsd")]).unwrap().map(Result::unwrap);
    let rows = |annotation: ufet::doc::Annotation| {
        Vec::from_iter(annotation.rows().into_iter().map(|(row, _)| row))
    };
    let system =
        Vec::from_iter(THREE.annotate_stream(documents, &()).map(Result::unwrap).flat_map(rows));
    let found = score(&rufes::load(data("gum/dev/gold.tab")).unwrap(), &system).overall;
    let figures =
        [found.strong_mention_match, found.strong_typed_mention_match, found.mention_ceaf]
            .map(|prf| prf.f1);
    assert!(
        figures.iter().zip([0.81, 0.72, 0.62]).all(|(figure, least)| *figure >= least),
        "{figures:?}"
    );
}
