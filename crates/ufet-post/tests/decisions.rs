//! What post-processing promises, and its tuning.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ufet_post::cn::{Edge, NeighbourGraph};
use ufet_post::core::{Domains, Example, Id, LabelSet, Mention, Scores};
use ufet_post::{PostProcessor, Reason, Settings, Steps, Typing};

const FLAT: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const TREE: [&str; 6] = ["/a", "/a/b", "/a/b/c", "/a/d", "/e", "/e/f"];

fn processor(
    names: &[&str],
    domains: &[Vec<usize>],
    edges: &[(usize, usize)],
    settings: Settings,
) -> PostProcessor {
    let name = |at: &usize| names[*at].to_owned();
    let domains =
        Domains::new(domains.iter().map(|members| members.iter().map(name).collect()).collect());
    let graph =
        NeighbourGraph::new(edges.iter().map(|(a, b)| Edge { a: name(a), b: name(b), score: 0.9 }));
    PostProcessor::new(LabelSet::new(names).unwrap(), &domains, &graph.unwrap(), settings).unwrap()
}

fn decide(post: &PostProcessor, labels: &[f32], domains: &[f32]) -> Typing {
    post.name(&post.decide(&Scores::dense(labels, domains).unwrap()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn output_is_never_empty_and_holds_no_neighbours_or_domains(
        names in prop::sample::select(vec![FLAT, TREE]),
        domains in vec(vec(0..6_usize, 1..4), 3),
        edges in vec((0..6_usize, 0..6_usize), 0..8),
        scores in vec(0.0..=1.0_f32, 9),
    ) {
        let post = processor(&names, &domains, &edges, Settings::default());
        let typing = decide(&post, &scores[..6], &scores[6..]);
        let kept = typing.labels();
        prop_assert!(!kept.is_empty() && kept.iter().all(|label| names.contains(label)));
        prop_assert!(typing.types.is_sorted_by(|a, b| a.score >= b.score));
        for (a, b) in edges.iter().map(|&(a, b)| (names[a], names[b])) {
            let related = a.starts_with(b) || b.starts_with(a);
            prop_assert!(related || !kept.contains(&a) || !kept.contains(&b));
        }
        for (at, label) in kept.iter().enumerate() {
            let parent = label.rsplit_once('/').map_or("", |(parent, _)| parent);
            prop_assert!(!kept[..at].contains(label) && (parent.is_empty() || kept.contains(&parent)));
        }
    }
}

#[test]
fn a_label_that_loses_only_to_a_loser_stays() {
    let typing = decide(
        &processor(&FLAT, &[], &[(0, 1), (1, 2)], Settings::default()),
        &[0.9, 0.8, 0.7],
        &[],
    );
    assert_eq!(typing.labels(), ["a", "c"]);
    assert_eq!(typing.removed[0].reason, Reason::Neighbour("a".into()));
}

#[test]
fn a_predicted_domain_adds_its_best_member_once() {
    let post = processor(&FLAT, &[vec![0, 1], vec![2, 3], vec![3, 4]], &[], Settings::default());
    let typing = decide(&post, &[0.9, 0.4, 0.1, 0.3, 0.2], &[0.9, 0.8, 0.7]);
    assert_eq!(typing.labels(), ["a", "d"]);
    assert_eq!(typing.types[1].reason, Reason::Missing("domain:1".into()));
}

#[test]
fn a_label_well_behind_its_sibling_goes_with_its_children() {
    let labels = LabelSet::new(["/a", "/a/x", "/a/y", "/b", "/b/z"]).unwrap();
    let post =
        PostProcessor::new(labels, &Domains::default(), &Default::default(), Settings::plain(0.3));
    let post = post.unwrap().with_rivals();
    let decide = |row: [f32; 5]| post.name(&post.decide(&Scores::dense(&row[..], &[]).unwrap()));
    assert_eq!(decide([0.1, 0.9, 0.4, 0.5, 0.6]).labels(), ["/a", "/a/x"]);
    assert_eq!(decide([0.1, 0.9, 0.8, 0.8, 0.4]).labels(), ["/a", "/a/x", "/a/y", "/b", "/b/z"]);
}

#[test]
fn none_is_an_answer_only_on_request() {
    let answer = |allow_none| {
        let post =
            processor(&FLAT, &[vec![0, 1]], &[], Settings { allow_none, ..Settings::default() });
        decide(&post, &[0.1, 0.2], &[0.9])
            .types
            .iter()
            .map(|kept| kept.reason.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!((answer(false), answer(true)), (vec![Reason::Best], vec![]));
}

fn dev(rows: &[(&[&str], [f32; 3])], times: usize) -> (Vec<Example>, Vec<Scores<'static>>) {
    let row = |(gold, scores): &(&[&str], [f32; 3])| {
        let (mention, labels) =
            (Mention::new("x", 0..1).unwrap(), gold.iter().map(|&l| l.into()).collect());
        (
            Example { id: Id("0".into()), mention, labels },
            Scores::dense(scores.to_vec(), vec![]).unwrap(),
        )
    };
    rows.iter().cycle().take(rows.len() * times).map(row).unzip()
}

#[test]
fn tuning_keeps_a_step_only_if_it_helps() {
    let (gold, scores) = dev(&[(&["a", "c"], [0.9, 0.6, 0.3]), (&["b"], [0.1, 0.9, 0.1])], 1);
    let tune = |edge| {
        processor(&FLAT, &[], &[edge], Settings::default()).tune(&gold, &scores, Steps::default())
    };
    let (helped, hurt) = (tune((0, 1)).unwrap(), tune((0, 2)).unwrap());
    assert!(helped.settings.threshold > 0.1 && helped.settings.threshold <= 0.3);
    assert!(helped.settings.neighbour_level.is_some() && helped.dev().example_f1 == 100.0);
    assert!(hurt.settings.neighbour_level.is_none() && !hurt.steps[1].used);
}

#[test]
fn rescoring_learns_entailment_and_stays_off_other_label_sets() {
    // b implies c, whose own score says nothing.
    let (gold, scores) = dev(&[(&["a"], [0.9, 0.02, 0.2]), (&["b", "c"], [0.02, 0.9, 0.2])], 150);
    let post = processor(&FLAT, &[], &[], Settings::default());
    let settings = post.tune(&gold, &scores, Steps::default()).unwrap().settings;
    let post = post.with(settings.clone()).unwrap();
    for (example, scores) in gold.iter().zip(&scores).take(2) {
        let typing = post.name(&post.decide(scores));
        assert_eq!(typing.labels().len(), example.labels.len());
        assert!(example.labels.iter().all(|label| typing.labels().contains(&&**label)));
    }
    let other = processor(&["x", "y", "c"], &[], &[], settings);
    assert_eq!(decide(&other, &[0.9, 0.0, 0.0], &[]).types[0].score, 0.9);
}
