//! Every parser that we wrote, fed with any bytes. None may panic, and what one accepts must be
//! fit for the next step. The fuzzer and the test suite both call these.

use tempfile::NamedTempFile;
use ufet_cn::NeighbourGraph;
use ufet_core::saved::Saved;
use ufet_core::{Domains, Examples, LabelSet, Mention, Predictions, ScoreFile};
use ufet_doc::{Annotation, Document, Documents, Entity, Linker, Reference, Traits, Treebank};
use ufet_embed::LabelVectors;
use ufet_post::{PostProcessor, Settings, Tuning};
use ufet_retrieve::enrich::Mapping;
use ufet_retrieve::{Index, Ontology};

fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn labels() -> LabelSet {
    LabelSet::new(["a", "b", "a.c"]).unwrap()
}

/// Mentions, scores and saved JSON.
pub fn records(bytes: &[u8]) {
    let (file, labels) = (file(bytes), labels());
    for example in Examples::open(&file).into_iter().flatten().flatten() {
        assert!(!example.mention.name().trim().is_empty());
    }
    Predictions::open(&file).into_iter().flatten().for_each(drop);
    drop(Mention::all_marked(&String::from_utf8_lossy(bytes)));
    let domains = Domains::from_json(bytes)
        .unwrap_or_else(|_| Domains::new(vec![vec!["a".into(), "b".into()]]));
    let graph = NeighbourGraph::from_json(bytes).unwrap_or_default();
    let settings =
        Tuning::from_json(bytes).map_or_else(|_| Settings::default(), |tuning| tuning.settings);
    let Ok(post) = PostProcessor::new(labels.clone(), &domains, &graph, settings) else { return };
    post.decide(&ufet_core::Scores::dense(&[0.9, 0.6, 0.7], &[0.8]).unwrap());
    for (_, scores) in ScoreFile::open(&file, &labels, 1).into_iter().flatten().flatten() {
        post.name(&post.decide(&scores));
    }
}

/// Label lists, label pairs, RUFES files, ontologies and mappings.
pub fn tables(bytes: &[u8]) {
    let file = file(bytes);
    drop((ufet_cn::load_scored(&file), Mapping::load(&file)));
    if let Ok(rows) = ufet_doc::rufes::load(&file) {
        assert!(rows.is_empty() || ufet_doc::score(&rows, &rows).overall.mention_ceaf.f1 == 1.0);
    }
    if let Ok(labels) = LabelSet::load(&file) {
        assert!(labels.ids().all(|id| labels.lineage(id).count() <= labels.len()));
    }
    if let Ok(ontology) = Ontology::load(&file) {
        for id in ontology.labels().ids() {
            ontology.class(ontology.branch(id));
            ontology
                .examples(id)
                .iter()
                .for_each(|text| drop(ontology.template(id, text).unwrap()));
        }
    }
}

/// Vector files and indexes.
pub fn vectors(bytes: &[u8]) {
    let file = file(bytes);
    if let Ok(vectors) = LabelVectors::load(&file, &labels()) {
        assert!(vectors.matrix().iter().all(|value| value.is_finite()));
        drop(ufet_embed::nearest_words(file.path(), vectors.matrix(), 2));
    }
    if let Ok(index) = Index::load(&file) {
        assert!(index.examples().all(|(_, _, vector)| vector.len() == index.width()));
    }
}

/// The rules for mentions and coreference, under any tags and heads that a tagger might give.
fn annotate(document: Document, bytes: &[u8]) {
    const TAGS: [&str; 7] = ["NN", "NNS", "NNP", "PRP", "RB", "VBD", "NNPS"];
    const RELATIONS: [&str; 11] = [
        "nsubj",
        "compound",
        "flat",
        "appos",
        "nmod",
        "case",
        "cop",
        "det",
        "punct",
        "conj",
        "nmod:desc",
    ];
    let mut noise = bytes.iter().rev().cycle().map(|&byte| usize::from(byte));
    let (mut next, mut linker, mut all) =
        (|| noise.next().unwrap_or(0), Linker::default(), Vec::new());
    for mut sentence in ufet_doc::segment(&document.text) {
        let length = sentence.words.len();
        assert!(length <= ufet_doc::MAX_WORDS);
        for word in &mut sentence.words {
            (word.tag, word.relation) =
                (TAGS[next() % TAGS.len()].into(), RELATIONS[next() % RELATIONS.len()].into());
            word.head = Some(next() % length);
        }
        let candidates = sentence.candidates();
        all.extend(
            candidates
                .iter()
                .map(|c| Reference { span: sentence.bytes(c.words.clone()), kind: c.kind }),
        );
        let mut traits =
            || Traits { classes: [(); 3].map(|()| (next() % 4) as f32 / 3.0), ..Traits::default() };
        linker.add(&sentence, candidates.into_iter().map(|candidate| (candidate, traits())));
    }
    let entity = |mentions: Vec<usize>| Entity {
        mentions: mentions.into_iter().map(|at| all[at].clone()).collect(),
        types: Vec::new(),
    };
    let entities = linker.entities().into_iter().map(entity).collect();
    assert!(
        Annotation { document, entities }
            .rufes("run")
            .lines()
            .all(|line| line.split('\t').count() == 8)
    );
}

/// Documents and treebanks.
pub fn documents(bytes: &[u8]) {
    let file = file(bytes);
    Documents::open(&[&file])
        .into_iter()
        .flatten()
        .flatten()
        .for_each(|document| annotate(document, bytes));
    for treebank in Treebank::load(&file).iter() {
        treebank
            .sentences()
            .for_each(|sentence| drop((sentence.candidates(), sentence.spaced_words())));
    }
}
