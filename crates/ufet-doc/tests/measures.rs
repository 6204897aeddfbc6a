//! The measures on a case worked by hand, and on NIST's demonstration files.

use std::path::PathBuf;

use ufet_doc::rufes::{Kind, Row, load};
use ufet_doc::score;

fn read(text: &str) -> ufet_core::Result<Vec<Row>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    load(&file)
}

/// A row for each start, entity and type.
fn rows(mentions: &[(u8, &str, &str)]) -> Vec<Row> {
    let line = |(at, entity, types): &(u8, &str, &str)| {
        format!("r\tm\tx\td:{at}-{at}\t{entity}\t{types}\tnam\t1\r\n")
    };
    read(&mentions.iter().map(line).collect::<String>()).unwrap()
}

#[test]
fn a_small_case_scores_as_worked_by_hand() {
    let gold = rows(&[(0, "a", "PER.Artist"), (1, "a", "PER"), (2, "a", "PER"), (3, "b", "ORG")]);
    let system = rows(&[
        (0, "x", "PER"),
        (1, "x", "PER"),
        (2, "y", "ORG"),
        (3, "y", "ORG"),
        (4, "z", "LOC"),
    ]);
    let report = score(&gold, &system);
    let all = &report.overall;
    let found = [
        all.strong_mention_match,
        all.strong_typed_mention_match,
        all.mention_ceaf,
        all.muc,
        all.pairwise,
    ];
    let expected = [(0.8, 1.0), (0.6, 0.75), (0.6, 0.75), (0.5, 0.5), (0.5, 1.0 / 3.0)];
    assert_eq!(found.map(|prf| (prf.precision, prf.recall)), expected);
    assert!((report.cluster_types.v1 - 5.0 / 9.0).abs() < 1e-9 && report.cluster_types.v2 == 0.5);
    assert_eq!((&report.by_kind[&Kind::Name], report.by_kind[&Kind::Pronoun].muc.f1), (all, 0.0));
}

#[test]
fn a_bad_row_is_named() {
    for (row, cause) in [
        ("r m x", "8 tab"),
        ("r\tm\tx\td:5-2\te\tPER\tNAM\t1", "d:5-2"),
        ("r\tm\tx\td:1-2\te\tPER\tNAM\t0,5", "0,5"),
    ] {
        let found = read(&format!("\n{row}")).unwrap_err().to_string();
        assert!(found.contains("line 2") && found.contains(cause), "{found}");
    }
}

#[test]
#[ignore = "needs UFET_DATA"]
fn nists_demonstration_gives_the_official_figures() {
    let folder = PathBuf::from(std::env::var_os("UFET_DATA").unwrap()).join("rufes");
    let report = score(
        &load(folder.join("gold.tab")).unwrap(),
        &load(folder.join("system_output.tab")).unwrap(),
    );
    let expected =
        |name: &str| std::fs::read_to_string(folder.join("expected").join(name)).unwrap();
    for (name, prf) in report.overall.named() {
        let line = format!("\t{:.3}\t{:.3}\t{:.3}\t{name}\n", prf.precision, prf.recall, prf.f1);
        assert!(expected("neleval.tsv").contains(&line), "{line}");
    }
    for (unit, found) in [("Cluster", report.cluster_types), ("Mention", report.mention_types)] {
        for (version, figure) in (1..).zip([found.v1, found.v2, found.v3]) {
            let official = expected(&format!("{unit}TypesMetricV{version}-scores.txt"));
            assert!(
                official.trim_end().ends_with(&format!("{figure:.4}")),
                "{unit} V{version}: {figure}"
            );
        }
    }
}
