//! From candidates to edges.

use std::sync::Mutex;

use ufet_cn::{Candidates, NeighbourGraph, Nli, NliError, ScoreTable};
use ufet_core::saved::Saved;
use ufet_core::{Example, Id, Mention, Progress};

/// Counts the pairs that it is asked about.
struct Counting(ScoreTable, Mutex<usize>);

impl Nli for Counting {
    fn contradiction(
        &self,
        pairs: &[(&str, &str)],
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, NliError> {
        *self.1.lock().unwrap() += pairs.len();
        self.0.contradiction(pairs, progress)
    }
}

fn triangle() -> Candidates {
    Candidates::new([("a", "b"), ("c", "a"), ("b", "c"), ("b", "a"), ("a", "a")])
}

#[test]
fn an_edge_needs_both_directions_and_keeps_the_lesser() {
    let scores =
        [("a", "b", 0.9), ("b", "a", 0.7), ("a", "c", 0.9), ("c", "a", 0.1), ("b", "c", 0.2)];
    let nli = Counting(ScoreTable::new(scores).unwrap(), Mutex::new(0));
    let graph = NeighbourGraph::build(&triangle(), &nli, 0.5, &()).unwrap();
    assert_eq!(graph.edges().collect::<Vec<_>>(), [("a", "b", 0.7)]);
    assert_eq!(*nli.1.lock().unwrap(), 5, "b and c fail one way, so the other is not asked");
}

#[test]
fn gold_pairs_and_unlikely_pairs_are_dropped() {
    let mut candidates = triangle();
    let mention = Mention::new("x", 0..1).unwrap();
    candidates.veto(&Example { id: Id("0".into()), mention, labels: vec!["b".into(), "a".into()] });
    candidates.keep_together(&[vec!["c", "a"], vec!["b"], vec!["a", "b"]]);
    assert_eq!(candidates.iter().collect::<Vec<_>>(), [("a", "c")]);
}

#[test]
fn scores_load_from_tables_and_graphs_keep_their_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, "a\tb\tscore\r\n\"b\"\ta\t0.97\r\nb\tc\t0,1\n").unwrap();
    let graph =
        NeighbourGraph::build(&triangle(), &ScoreTable::load(&path).unwrap(), 0.5, &()).unwrap();
    graph.save(&path).unwrap();
    NeighbourGraph::load(&path).unwrap().save(&path).unwrap();
    let saved = std::fs::read_to_string(&path).unwrap();
    assert_eq!(saved.trim(), r#"{"version":1,"edges":[{"a":"a","b":"b","score":0.97}]}"#);

    std::fs::write(&path, r#"{"a":"b","b":"c","score":0.5}"#).unwrap();
    assert_eq!(ufet_cn::load_scored(&path).unwrap()[0].score, 0.5);

    let strangers = ScoreTable::new([("A", "B", 0.9)]).unwrap();
    assert!(NeighbourGraph::build(&triangle(), &strangers, 0.5, &()).is_err());

    std::fs::write(&path, "a\tb\t7\n").unwrap();
    assert!(
        ScoreTable::load(&path)
            .unwrap_err()
            .to_string()
            .contains("line 1: expected a score from 0 to 1")
    );
}
