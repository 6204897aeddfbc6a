//! From files to sentences, mentions and entities, with tags given in place of a tagger's.

use std::fs;

use ufet_core::ScoredLabel;
use ufet_doc::rufes::{self, Kind};
use ufet_doc::*;

fn sentences(text: &str) -> Vec<String> {
    segment(text)
        .map(|s| Vec::from_iter((0..s.words.len()).map(|at| s.word(at))).join("|"))
        .collect()
}

#[test]
fn sentences_end_where_a_reader_would_end_them() {
    assert_eq!(
        sentences(
            "A heading\nMr. J. Lee can’t go to the U.S. He said \"no.\" Why? 3.5 e.g. is\nwrapped"
        ),
        [
            "A|heading",
            "Mr.|J.|Lee|ca|n’t|go|to|the|U.S.",
            "He|said|\"|no|.|\"",
            "Why|?",
            "3.5|e.g.|is|wrapped"
        ]
    );
    let wrapped = format!("{}with\nAnn.\n\nand so on", "word ".repeat(13));
    assert_eq!(sentences(&wrapped).len(), 2);
    assert_eq!(sentences(&wrapped), sentences(&wrapped.replace('\n', "\r\n")));
    assert_eq!(sentences("On Monday the board met\nwith the chancellor Angela\nMerkel.").len(), 1);
    assert!(sentences(" \n\u{feff}\t").is_empty());
    let endless = "one, two ".repeat(500);
    assert!(segment(&endless).all(|sentence| sentence.words.len() <= MAX_WORDS));
    assert_eq!(segment(&endless).map(|sentence| sentence.words.len()).sum::<usize>(), 1500);
}

/// The entities of a text, given each sentence's `tag/relation/head` for each word, from 1.
/// Ann and Bo are a woman and a man, and other names are companies.
fn entities(text: &str, parses: &[&str]) -> Vec<String> {
    let (mut linker, mut mentions) = (Linker::default(), Vec::new());
    for (mut sentence, parse) in segment(text).zip(parses) {
        assert_eq!(sentence.words.len(), parse.split(' ').count(), "{parse}");
        for (word, tags) in sentence.words.iter_mut().zip(parse.split(' ')) {
            let [tag, relation, head] = Vec::from_iter(tags.split('/'))[..] else {
                panic!("{tags}")
            };
            (word.tag, word.relation, word.head) =
                (tag.into(), relation.into(), head.parse::<usize>().unwrap().checked_sub(1));
        }
        let traits = |candidate: &Candidate| match sentence.word(candidate.head) {
            "Acme" | "Bank" | "BOP" | "firm" | "It" => {
                Traits { classes: [0.0, 1.0, 0.0], female: 0.0, nouns: vec!["firm".into()] }
            }
            "Peru" => Traits { classes: [0.0, 0.0, 1.0], ..Traits::default() },
            word => Traits {
                classes: [1.0, 0.0, 0.0],
                female: f32::from(word == "Ann") - f32::from(word == "Bo"),
                nouns: vec![],
            },
        };
        let candidates = sentence.candidates();
        mentions.extend(
            candidates.iter().map(|candidate| &text[sentence.bytes(candidate.words.clone())]),
        );
        linker.add(
            &sentence,
            candidates.iter().map(|candidate| (candidate.clone(), traits(candidate))),
        );
    }
    linker
        .entities()
        .iter()
        .map(|all| Vec::from_iter(all.iter().map(|&at| mentions[at])).join(", "))
        .collect()
}

#[test]
fn pronouns_short_names_and_nouns_join_their_entities() {
    let text = "Ann Lee, a judge, met Bo. He left Acme. The firm sued Lee. \"I won,\" she said.";
    let parses = [
        "NNP/nsubj/7 NNP/flat/1 ,/punct/5 DT/det/5 NN/appos/1 ,/punct/1 VBD/root/0 NNP/obj/7 ./punct/7",
        "PRP/nsubj/2 VBD/root/0 NNP/obj/2 ./punct/2",
        "DT/det/2 NN/nsubj/3 VBD/root/0 NNP/obj/3 ./punct/3",
        "``/punct/3 PRP/nsubj/3 VBD/ccomp/7 ,/punct/3 ''/punct/3 PRP/nsubj/7 VBD/root/0 ./punct/7",
    ];
    assert_eq!(entities(text, &parses), ["Ann Lee, judge, Lee, I, she", "Bo, He", "Acme, firm"]);
}

#[test]
fn a_name_inside_a_name_counts_only_if_it_also_stands_alone() {
    let first = "DT/det/2 NNP/nsubj/5 IN/case/4 NNP/nmod/2 VBD/root/0 ./punct/5";
    assert_eq!(entities("The Bank of Peru fell.", &[first]), ["Bank of Peru"]);
    let second = "PRP/expl/2 VBD/root/0 IN/case/4 NNP/obl/2 ./punct/2";
    assert_eq!(
        entities("The Bank of Peru fell. It rained in Peru.", &[first, second]),
        ["Bank of Peru", "Peru, Peru"]
    );
}

#[test]
fn every_kind_of_file_gives_its_documents() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let ltf = r#"<?xml version="1.0"?><!DOCTYPE LCTL_TEXT SYSTEM "ltf.v1.5.dtd"><LCTL_TEXT><DOC id="c"><TEXT>
        <SEG start_char="1" end_char="5"><ORIGINAL_TEXT>É &amp; I</ORIGINAL_TEXT><TOKEN>É</TOKEN></SEG>
        <SEG start_char="8" end_char="9"><ORIGINAL_TEXT>Go</ORIGINAL_TEXT></SEG></TEXT></DOC></LCTL_TEXT>"#;
    write("a.rsd.txt", "\u{feff}One\r\nTwo".as_bytes());
    write("b.JSONL", b"{\"id\":7,\"text\":\"x\"}\n{oops\n\n{\"text\":\"y\"}");
    write("c.ltf.xml", ltf.as_bytes());
    write("d.txt", b"caf\xe9");
    write("e.txt", b"%PDF-1.4");
    write("f.png", b"");
    assert!(Documents::open(&[folder.path().join("absent")]).is_err());
    write("._a.txt", b"\0");
    write("g.ltf.xml", ltf.replace("\"8\"", "\"1000000000000\"").as_bytes());
    let documents = Documents::open(&[folder.path()]).unwrap();
    assert_eq!(documents.passed_over(), [folder.path().join("f.png")]);
    let found = Vec::from_iter(
        documents.map(|d| d.map_or_else(|e| e.to_string(), |d| format!("{}={}", d.id, d.text))),
    );
    let expected = [
        "a=One\r\nTwo",
        "7=x",
        "b.JSONL, line 2",
        "b-2=y",
        "c=\nÉ & I\n\nGo",
        "UTF-8",
        "PDF",
        "1000000000000",
    ];
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.contains(b)),
        "{found:#?}"
    );
}

#[test]
fn files_count_characters_and_keep_text_as_text() {
    let document = Document { id: "=a\tb".into(), text: "😀 Zoë\n\"Lee".into() };
    let types = vec![ScoredLabel { label: "PER.Role.Victim".into(), score: 0.5 }];
    let mentions = vec![Reference { span: 5..document.text.len(), kind: Kind::Name }];
    let annotation = Annotation { document, entities: vec![Entity { mentions, types }] };
    let json = serde_json::to_value(&annotation).unwrap();
    assert_eq!(
        json["entities"][0]["mentions"].to_string(),
        r#"[{"start":2,"end":10,"text":"Zoë\n\"Lee","kind":"NAM"}]"#
    );
    let tab = annotation.rufes("run");
    assert_eq!(
        tab,
        "run\t'=a b-m1\t\"Zoë \"\"Lee\"\t'=a b:2-9\te1\tPER;PER.Role;PER.Role.Victim\tNAM\t0.500\n"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, tab).unwrap();
    assert_eq!(
        rufes::load(&file).unwrap(),
        [rufes::Row { document: "=a b".into(), ..annotation.rows().remove(0).0 }]
    );
}
