//! Files as people save them, and the measures.

use std::io::Write;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;
use ufet_core::metrics::{Tally, evaluate};
use ufet_core::output::Output;
use ufet_core::saved::Saved;
use ufet_core::*;

fn file(bytes: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn examples(bytes: impl AsRef<[u8]>) -> Result<Vec<Example>> {
    Examples::load(&file(bytes).1)
}

fn message<T>(result: Result<T>) -> String {
    result.err().expect("it should fail").to_string()
}

/// The same text, as different programs save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let units = || format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>();
    let (_folder, path) = file("");
    let mut gzip = Output::create(&path.with_extension("gz")).unwrap();
    gzip.write_all(text.as_bytes()).unwrap();
    gzip.commit().unwrap();
    vec![
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        format!("\n \n{text}\n\n").into(),
        text.trim_end().into(),
        units().into_iter().flat_map(u16::to_le_bytes).collect(),
        units().into_iter().flat_map(u16::to_be_bytes).collect(),
        std::fs::read(path.with_extension("gz")).unwrap(),
    ]
}

const LAYOUTS: [&str; 4] = [
    r#"{"left_context_token":["Oh","-LRB-"],"mention_span":"Zoë 😀","right_context_token":["-RRB-"],"y_str":["a","b","a"],"extra":1}
"#,
    r#"{"tokens":["Oh","-LRB-","Zoë","😀","-RRB-"],"mentions":[{"start":2,"end":4,"labels":["a","b"]}]}
"#,
    r#"{"id":0,"text":"Oh ( Zoë 😀 )","start":5,"end":10,"labels":["a","b"]}
"#,
    "-DOCSTART- O\n\nOh\tO\n-LRB-\tO\nZoë\tB-a,b\n😀\tI-b,a\n-RRB-\tO\n",
];

#[test]
fn every_layout_and_saving_gives_the_same_example() {
    let mention = Mention::from_marked("Oh ( [Zoë 😀] )").unwrap();
    let expected = [Example { id: Id("0".into()), mention, labels: vec!["a".into(), "b".into()] }];
    for saved in LAYOUTS.into_iter().flat_map(savings) {
        assert_eq!(examples(saved).unwrap(), expected);
    }
    assert_eq!(examples(serde_json::to_vec(&expected[0]).unwrap()).unwrap(), expected);
}

#[test]
fn a_bad_line_is_named_and_the_stream_goes_on() {
    let bad = [
        (&br#"{"text":"ab","start":1,"end":3}"#[..], "2 characters"),
        (br#"{"text":"a b","start":1,"end":2}"#, "is empty"),
        (br#"{"tokens":["a"],"mentions":[{"start":1,"end":0}]}"#, "select no mention"),
        (br#"{"sentence":"a"}"#, "expected the keys"),
        (br#"{"text":"a"#, "EOF"),
        (b"{\"text\":\"caf\xe9\"}", "UTF-8"),
        (b"[{}]", "JSON Lines"),
    ];
    for (line, cause) in bad {
        let (_folder, path) =
            file([LAYOUTS[2].as_bytes(), b"\n", line, b"\n", LAYOUTS[2].as_bytes()].concat());
        let rows: Vec<_> = Examples::open(&path).unwrap().collect();
        let found = rows[1].as_ref().unwrap_err().to_string();
        assert!(found.contains("input, line 3") && found.contains(cause), "{found}");
        assert!(rows[0].is_ok() && rows[2].is_ok());
    }
}

#[test]
fn a_bad_record_keeps_its_position_and_spoils_no_other() {
    let json = r#"{"text":"Bo","start":0,"end":2}"#;
    for text in [format!("A title\n{json}\n"), "Ann B-a\n?\nLee I-a\n\nBo B-a\n".into()] {
        let (_folder, path) = file(text);
        let rows = Vec::from_iter(
            Examples::open(&path)
                .unwrap()
                .map(|row| row.ok().map(|e| (e.id.0, e.mention.name().into()))),
        );
        assert_eq!(rows, [None, Some(("1".to_owned(), "Bo".to_owned()))]);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let long = "a".repeat(Mention::MAX_NAME + 1);
    assert!(message(Mention::new(&long, 0..long.len())).contains("over the limit"));
    assert!(message(Mention::all_marked(&"[a] ".repeat(40_000))).contains("a sentence at a time"));
    assert!(message(examples(vec![b'{'; input::MAX_LINE + 1])).contains("over 64 MiB"));
    assert!(message(LabelSet::new([&long])).contains("500 bytes"));

    let (_folder, path) = file("");
    let path = path.with_extension("gz");
    output::write(&path, &vec![b' '; 8 << 20]).unwrap();
    std::fs::write(&path, std::fs::read(&path).unwrap().repeat(1000)).unwrap();
    assert!(message(Domains::load(&path)).contains("500 times"));
}

#[test]
fn a_table_reads_the_same_from_any_spreadsheet() {
    let tables = [
        "name\tshare\n\"a, \"\"b\"\"\"\t0.5\n'=c\t1\n",
        "Our figures,,\n,,\nNAME,Share,\n\"a, \"\"b\"\"\",0.5,\n'=c,1,\n",
        "\"a, \"\"b\"\"\";0,5\n;\n =c ; 1\n",
        "name,share\n\"a, \"\"b\"\"\",0.5\n=c\t,1\n",
        "sep=|\n\"a, \"\"b\"\"\"|0.5\n=c|1\n",
    ];
    let read = |bytes| {
        let is_header = |cells: &[String]| cells[0].eq_ignore_ascii_case("name");
        let row = |cells: &[String]| {
            Ok((
                cells[0].clone(),
                cells.get(1).and_then(|cell| table::number(cell)).ok_or("no share")?,
            ))
        };
        table::Table::open(&file(bytes).1)?.parse(is_header, row)
    };
    for saved in tables.into_iter().flat_map(savings) {
        assert_eq!(read(saved).unwrap(), [("a, \"b\"".into(), 0.5), ("=c".into(), 1.0)]);
    }
    assert_eq!(tables[0].lines().nth(1).unwrap(), table::row(["a, \"b\"", "0.5"]));
    assert!(message(read("only words\n".into())).contains("line 1: no share"));
}

#[test]
fn a_journal_gives_back_only_what_is_whole_and_of_the_same_job() {
    let (_folder, path) = file("");
    let run = |settings: &str, records: &[u8]| {
        let mut journal = Journal::open(&path, settings).unwrap();
        assert!(message(Journal::open(&path, settings)).contains("another run"));
        let mut step = |record: &u8| match journal.recall(record).unwrap() {
            Some(text) => text,
            None => journal.keep(record, &format!("{record}\n")).map(|()| "new\n".into()).unwrap(),
        };
        records.iter().map(&mut step).collect::<String>().replace('\n', " ")
    };
    assert_eq!(run("a", &[1, 2, 3]), "new new new ");
    let kept = std::fs::read(path.with_extension("ufet-journal")).unwrap();
    std::fs::write(path.with_extension("ufet-journal"), &kept[..kept.len() - 1]).unwrap();
    assert_eq!(run("a", &[1, 2, 3, 4]), "1 2 new new ");
    assert_eq!(run("a", &[1, 9, 3]), "1 new new ");
    assert_eq!(run("a", &[1, 9, 3]), "1 9 3 ");
    assert_eq!(run("b", &[1]), "new ");
}

#[test]
fn the_bootstrap_interval_is_that_of_a_binomial_share() {
    let gold = examples(LAYOUTS[2].repeat(400)).unwrap();
    let right =
        Vec::from_iter(["a", "b"].map(|label| ScoredLabel { label: label.into(), score: 1.0 }));
    let half = Vec::from_iter((0..400).map(|at| right[..at % 2 * 2].to_vec()));
    let gap = analysis::compare(&gold, [&vec![right; 400], &half]).example_f1;
    // 50 ± 1.96 × 2.5
    assert!(
        gap.difference == 50.0 && (gap.low - 45.1).abs() < 0.5 && (gap.high - 54.9).abs() < 0.5,
        "{gap:?}"
    );
    assert_eq!(analysis::compare(&gold, [&half, &half]).micro_f1.high, 0.0);
}

#[test]
fn a_span_must_lie_on_characters() {
    assert!(message(Mention::new("é", 0..1)).contains("cuts through"));
    assert!(message(Mention::new("é", 0..3)).contains("past"));
}

#[test]
fn brackets_nest_and_escape() {
    let mentions = Mention::all_marked(r"[[Bo]'s dog] \[sic\] bit [him]").unwrap();
    assert_eq!(mentions.iter().map(Mention::name).collect::<Vec<_>>(), ["Bo", "Bo's dog", "him"]);
    assert_eq!(mentions[0].text(), "Bo's dog [sic] bit him");
    assert!(Mention::all_marked("[open").is_err() && Mention::all_marked("none").is_err());
}

#[test]
fn a_label_list_survives_its_editor() {
    for saved in savings("café\n\n  fire truck \n\"dog\",,\ncafe\u{301}\n") {
        let labels = LabelSet::load(&file(saved).1).unwrap();
        assert_eq!(labels.names(), ["café", "fire truck", "dog"]);
        assert_eq!(labels.repeats(), ["café"]);
    }
    assert!(message(LabelSet::load(&file("a\nb\t17\n").1)).contains("line 2"));
    assert!(message(LabelSet::load(&file("\n").1)).contains("no labels"));
}

#[test]
fn a_label_may_carry_a_phrase_or_a_definition_and_saves_whole() {
    let (_folder, path) =
        file("GPE\tcity or country\ndog <sep> an animal that is kept as a pet\n\"[x],\"\n");
    LabelSet::load(&path).unwrap().save(&path).unwrap();
    let labels = LabelSet::load(&path).unwrap();
    assert_eq!(labels.names(), ["GPE", "dog", "[x],"]);
    assert_eq!(labels.phrases(), ["city or country", "dog", "[x],"]);
    assert_eq!(labels.definition(LabelId(1)), Some("an animal that is kept as a pet"));
}

#[test]
fn hierarchies_have_parents_and_distinct_phrases() {
    let names = ["/a", "/a/b/road", "/c", "/c/road", "PER", "PER.SportsCoach", "node.js"];
    let labels = LabelSet::new(names).unwrap();
    let parents: Vec<_> =
        labels.ids().map(|id| labels.parent(id).map(|p| labels.name(p))).collect();
    assert_eq!(parents, [None, Some("/a"), None, Some("/c"), None, Some("PER"), None]);
    assert_eq!(
        labels.phrases(),
        ["a", "road a", "c", "road c", "person", "sports coach", "node.js"]
    );
}

#[test]
fn macro_precision_skips_empty_predictions() {
    let mut tally = Tally::default();
    assert_eq!(tally.measures(), Default::default());
    tally.add(&["a", "b"], &["a"]);
    tally.add(&["c"], &[]);
    tally.add(&["a"], &["a", "b", "c", "d"]);
    let found = tally.measures();
    let figures = [found.macro_average.f1, found.micro.f1, found.example_f1, found.strict];
    assert_eq!(figures.map(|figure| format!("{figure:.2}")), ["55.56", "44.44", "35.56", "0.00"]);
}

#[test]
fn unlisted_gold_counts_against_recall() {
    let gold = examples(LAYOUTS[2]).unwrap();
    let scored = |label: &str, score| ScoredLabel { label: label.into(), score };
    let predicted = [scored("a", 0.25), scored("domain:3", 0.9), scored("c", 0.75)];
    let found = evaluate([(&gold[0], &predicted[..])], Some(&LabelSet::new(["a", "c"]).unwrap()));
    assert_eq!((found.overall.micro.recall, found.unlisted_gold_labels), (50.0, 1));
    assert_eq!((found.mrr, found.calibration_error), (25.0, 75.0));
}

#[test]
fn predictions_line_up_by_id_or_not_at_all() {
    let line = |id| format!(r#"{{"id":"{id}","text":"a","start":0,"end":1}}"#);
    let rows = |ids: &[&str]| ids.iter().map(|&id| (Some(Id(id.into())), id.to_owned())).collect();
    let gold = examples([line("x"), line("y")].join("\n")).unwrap();
    assert_eq!(align(&gold, rows(&["y", "x"])).unwrap(), ["x", "y"]);
    assert!(message(align(&gold, rows(&["x", "z"]))).contains("\"y\""));
    assert!(message(align(&gold, rows(&["x"]))).contains("1 rows for 2"));
    let numbered = examples([line("1"), line("0")].join("\n")).unwrap();
    assert_eq!(align(&numbered, rows(&["0", "1"])).unwrap(), ["1", "0"]);
}

#[test]
fn wrong_scores_name_their_cause() {
    let labels = LabelSet::new(["a", "b"]).unwrap();
    let read = |path: &PathBuf| {
        message(ScoreFile::open(path, &labels, 1).and_then(Iterator::collect::<Result<Vec<_>>>))
    };
    for (entry, cause) in [
        (r#""a","score":-2"#, "logits"),
        (r#""domain:1","score":1"#, "1 domains"),
        (r#""z","score":1"#, "\"z\""),
    ] {
        assert!(read(&file(format!(r#"{{"types":[{{"label":{entry}}}]}}"#)).1).contains(cause));
    }
    let (_folder, path) = file("");
    for (matrix, cause) in [
        (ndarray::array![[0.5, f32::NAN]], "row 1: a score is NaN"),
        (ndarray::array![[0.5]], "1 columns"),
    ] {
        npy::write(&path, matrix.view()).unwrap();
        assert!(read(&path).contains(cause), "{cause}");
    }
}

#[test]
fn a_huge_claim_allocates_nothing() {
    let header = "{'descr': '<f4', 'fortran_order': True, 'shape': (1000000000000, 2), }\n";
    let (_folder, path) =
        file([npy::MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat());
    assert!(
        message(ScoreFile::open(&path, &LabelSet::new(["a", "b"]).unwrap(), 0))
            .contains("truncated")
    );
}

#[test]
fn augmenting_keeps_the_layout_and_can_be_repeated() {
    let domains = Domains::new(vec![vec!["x".into(), "y".into()], vec!["b".into(), "z".into()]]);
    for layout in LAYOUTS {
        let (_folder, path) = file(layout);
        for _ in 0..2 {
            let mut output = Output::create(&path).unwrap();
            augment(&path, &domains, &mut output).unwrap();
            output.commit().unwrap();
        }
        assert_eq!(Examples::load(&path).unwrap()[0].labels, ["a", "b", "domain:1"]);
        assert_eq!(std::fs::read(&path).unwrap()[..9], layout.as_bytes()[..9]);
    }
}

#[test]
fn an_unfinished_write_leaves_the_old_file() {
    let (folder, path) = file("old");
    Output::create(&path).unwrap().line("new".repeat(100_000)).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_newer_or_cut_saved_file_is_refused() {
    assert!(message(Domains::load(&file(r#"{"version":2,"other":0}"#).1)).contains("version 2"));
    assert!(
        message(Domains::load(&file(r#"{"version":1,"domains":[["#).1))
            .contains("not a whole domains")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn dense_and_sparse_scores_rank_alike(
        row in prop::collection::vec((0..=20_u8).prop_map(|n| f32::from(n) / 20.0), 0..300),
        count in 0..40_usize,
        floor in 0.0..1.0_f32,
    ) {
        let sparse = Scores::sparse((0..).map(LabelId).zip(row.clone()), []).unwrap();
        let dense = Scores::dense(row, vec![]).unwrap();
        prop_assert_eq!(dense.best_labels(count, floor), sparse.best_labels(count, floor));
    }

    #[test]
    fn a_damaged_file_gives_an_error_or_valid_mentions(layout in 0..4_usize, at in 0..70_usize, byte: u8) {
        let mut bytes = LAYOUTS[layout].as_bytes().to_vec();
        let at = at % bytes.len();
        bytes[at] = byte;
        match examples(bytes) {
            Ok(found) => prop_assert!(found.iter().all(|example| !example.mention.name().is_empty())),
            Err(error) => prop_assert!(error.to_string().contains("line")),
        }
    }
}
