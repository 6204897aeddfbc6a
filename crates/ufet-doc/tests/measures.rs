//! The measures on a case worked by hand, and on NIST's demonstration files.

use std::path::PathBuf;

use ufet_doc::rufes::{Kind, Row, load};
use ufet_doc::{TypePair, score};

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
        ("r\tm\tx\td:1-2\te\tPER\tNAM\thigh", "high"),
    ] {
        let found = read(&format!("\n{row}")).unwrap_err().to_string();
        assert!(found.contains("line 2") && found.contains(cause), "{found}");
    }
}

#[test]
#[ignore = "needs UFET_DATA"]
fn nists_demonstration_gives_the_official_figures() {
    let folder = PathBuf::from(std::env::var_os("UFET_DATA").unwrap()).join("rufes");
    let [gold, system] =
        ["gold.tab", "system_output.tab"].map(|name| load(folder.join(name)).unwrap());
    let (report, details) = (score(&gold, &system), ufet_doc::details(&gold, &system));
    let expected =
        |name: &str| std::fs::read_to_string(folder.join("expected").join(name)).unwrap();
    for (name, prf) in report.overall.named() {
        let (counts, official) = (details.counts[name], expected("neleval.tsv"));
        let line = official.lines().find(|line| line.ends_with(&format!("\t{name}"))).unwrap();
        let ours =
            [counts.ptp, counts.fp, counts.rtp, counts.fn_, prf.precision, prf.recall, prf.f1];
        assert!(
            line.split('\t')
                .zip(ours)
                .all(|(theirs, ours)| (theirs.parse::<f64>().unwrap() - ours).abs() < 6e-4),
            "{line}"
        );
    }
    let units = [
        ("Cluster", report.cluster_types, details.entities),
        ("Mention", report.mention_types, details.mentions),
    ];
    for (unit, means, pairs) in units {
        for (version, mean) in (1..).zip([means.v1, means.v2, means.v3]) {
            let official = expected(&format!("{unit}TypesMetricV{version}-scores.txt"));
            assert!(
                official.trim_end().ends_with(&format!("{mean:.4}")),
                "{unit} V{version}: {mean}"
            );
            let lines = Vec::from_iter(
                official.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
            );
            assert_eq!(lines.len(), pairs.len() + 2, "a header, the pairs and the summary");
            for TypePair { document, gold, system, v1, v2, v3 } in &pairs {
                let [gold, system] = [gold, system].map(|id| id.as_deref().unwrap_or("None"));
                let figures = [
                    format!("{:.4} {:.4} {:.4}", v1.precision, v1.recall, v1.f1),
                    format!("{v2:.4}"),
                    format!("{v3:.4}"),
                ];
                let line = format!("{document} runID {gold} {system} {}", figures[version - 1]);
                assert!(lines.contains(&line), "{unit} V{version}: {line}");
            }
        }
    }
}
