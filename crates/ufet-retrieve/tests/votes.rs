//! The vote, on points of a line.

use ndarray::array;
use ufet_core::Class;
use ufet_retrieve::*;

fn ontology() -> Ontology {
    Ontology::new(["PER", "PER.Artist", "GPE", "WEA"]).unwrap()
}

fn index() -> Index {
    let mut index = Index::new("line");
    for (label, at) in
        [("PER", 0.0), ("PER.Artist", 1.0), ("PER.Artist", 2.0), ("GPE", 6.0), ("WEA", 10.0)]
    {
        index.add(label, &format!("at {at}"), &[at]).unwrap();
    }
    index
}

fn vote(index: &Index, settings: &VoteSettings, at: f32, tag: Option<Class>) -> (String, Vote) {
    let vote = Voter::new(index, &ontology(), settings)
        .unwrap()
        .vote(array![[at]].view(), &[tag])
        .unwrap()[0];
    (ontology().labels().name(vote.label).into(), vote)
}

#[test]
fn the_commonest_of_the_nearest_wins_within_the_tags_branches() {
    let voters = |neighbours| VoteSettings { neighbours, ..VoteSettings::default() };
    assert_eq!(vote(&index(), &voters(2), 0.0, None).0, "PER");
    assert_eq!(vote(&index(), &voters(3), 0.0, None).0, "PER.Artist");
    assert_eq!(vote(&index(), &voters(1), 9.0, Some(Class::Organization)).0, "WEA");
    let (label, routed) = vote(&index(), &voters(3), 2.0, Some(Class::Place));
    assert_eq!((&*label, routed.distance, routed.confidence), ("GPE", 4.0, 0.5));
}

#[test]
fn penalties_and_cuts_drop_what_is_far() {
    let (mut index, mut settings) =
        (index(), VoteSettings { neighbours: 1, ..VoteSettings::default() });
    let votes = [11.0, 13.0].map(|at| vote(&index, &settings, at, None).1);
    let mut cuts = Cuts::from_corpus(&votes).unwrap();
    index.set_cuts(cuts.clone());
    let accepted = |index: &Index, settings: &VoteSettings| {
        [11.0, 11.5, 13.0].map(|at| vote(index, settings, at, None).1.accepted)
    };
    assert_eq!((cuts.mean, accepted(&index, &settings)), (2.0, [true, true, false]));
    settings.penalties.insert("WEA".into(), 1.5);
    assert_eq!(accepted(&index, &settings), [true, false, false]);

    settings.penalties.clear();
    let judged = (1..=40)
        .map(|step| (vote(&index, &settings, 10.0 + step as f32 / 4.0, None).1, step <= 16));
    cuts.fit_types(&ontology(), judged);
    index.set_cuts(cuts.clone());
    assert_eq!((cuts.types["WEA"], accepted(&index, &settings)), (4.0, [true; 3]));
}

#[test]
fn a_version_1_index_opens_and_a_newer_or_cut_one_is_refused() {
    let (mut expected, path) = (index(), "tests/fixtures/index-1.safetensors");
    expected.set_cuts(Cuts { mean: 2.0, types: [("WEA".into(), 4.0)].into() });
    assert_eq!(Index::load(path).unwrap(), expected);

    let (bytes, file) = (std::fs::read(path).unwrap(), tempfile::NamedTempFile::new().unwrap());
    expected.save(&file).unwrap();
    assert_eq!(Index::load(file.path()).unwrap(), expected);
    let at = bytes.windows(10).position(|window| window == br#"version\":"#).unwrap() + 10;
    for (bytes, cause) in [
        (bytes[..bytes.len() - 1].to_vec(), "not a whole"),
        ([&bytes[..at], b"9", &bytes[at + 1..]].concat(), "version 9"),
    ] {
        std::fs::write(&file, bytes).unwrap();
        assert!(Index::load(&file).unwrap_err().to_string().contains(cause));
    }
    assert!(
        expected.add("PER", "wide", &[1.0, 2.0]).is_err()
            && expected.add("PER", "odd", &[f32::NAN]).is_err()
    );
}
