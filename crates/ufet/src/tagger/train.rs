//! The tagger's recipe: a treebank's tags and heads, and the built-in model's types.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use ufet_core::{Domains, Mention, Progress};
use ufet_doc::rufes::Kind;
use ufet_doc::{MAX_WORDS, Sentence, Treebank, Word};
use ufet_model::{Hub, PromptModel, Runtime, TagTarget, TagTrainer, TrainSettings, Weights};

use crate::stream::in_parts;
use crate::{Model, Result};

/// How often the teacher is asked about one noun or name, and about one pronoun.
const REPEATS: usize = 8;
const PRONOUN_REPEATS: usize = 150;
const TAUGHT_LABELS: usize = 150;
const SENTENCES_IN_STEP: usize = 16;

fn fields(word: &Word) -> [&String; 2] {
    [&word.tag, &word.relation]
}

/// The places of the words whose types are taught, each with its phrase.
fn lessons(sentences: &[Sentence]) -> Result<Vec<([usize; 2], Mention)>> {
    let (mut seen, mut lessons) = (HashMap::<_, usize>::new(), Vec::new());
    for (at, sentence) in sentences.iter().enumerate() {
        for candidate in sentence.candidates() {
            let count = seen.entry(sentence.word(candidate.head).to_lowercase()).or_default();
            *count += 1;
            if *count <= if candidate.kind == Kind::Pronoun { PRONOUN_REPEATS } else { REPEATS } {
                let (whole, phrase) = (sentence.span(), sentence.bytes(candidate.phrase));
                let phrase = phrase.start - whole.start..phrase.end - whole.start;
                lessons.push(([at, candidate.head], Mention::new(&sentence.text[whole], phrase)?));
            }
        }
    }
    Ok(lessons)
}

/// Trains the weights of an [`Annotator`](crate::Annotator)'s tagger, starting from the built-in model's.
pub fn train_tagger(
    treebank: &Treebank,
    (epochs, seed): (usize, u64),
    runtime: &Runtime,
    hub: &Hub,
    progress: &dyn Progress,
) -> Result<Weights> {
    let mut rng = Rng::with_seed(seed);
    let mut sentences: Vec<_> =
        treebank.sentences().filter(|s| s.words.len() <= MAX_WORDS).collect();
    rng.shuffle(&mut sentences);
    let tags = [0, 1].map(|field| {
        let words = sentences.iter().flat_map(|sentence| &sentence.words);
        Vec::from_iter(words.map(|word| fields(word)[field].clone()).collect::<BTreeSet<_>>())
    });
    let target = |(spelling, word): (String, &Word)| TagTarget {
        word: spelling,
        tags: tags
            .iter()
            .zip(fields(word))
            .map(|(set, tag)| set.partition_point(|t| t < tag))
            .collect(),
        head: word.head,
        types: Vec::new(),
    };
    let targets = |s: &Sentence| s.spaced_words().into_iter().zip(&s.words).map(target).collect();
    let mut targets: Vec<Vec<TagTarget>> = sentences.iter().map(targets).collect();

    let model = Model::builtin()?;
    let Model { weights, labels, record, .. } = &model;
    let backbone = model.backbone(hub, progress)?;
    let teacher = PromptModel::new(&backbone, weights, labels, &Domains::default(), runtime)?;
    let (places, mentions): (Vec<_>, Vec<_>) = lessons(&sentences)?.into_iter().unzip();
    let taught =
        in_parts(mentions, |part| Ok(teacher.score(part, |s| s.best_labels(TAUGHT_LABELS, 0.0))?));
    for ((taught, &[sentence, word]), done) in taught.zip(&places).zip(1..) {
        targets[sentence][word].types = taught?.1;
        progress.report("typing the treebank's mentions", done, places.len() as u64);
    }
    drop(teacher);

    let settings = TrainSettings {
        adapter_rank: record.training.adapter_rank,
        learning_rate: Some(8e-4),
        dropout: 0.0,
        seed,
        ..TrainSettings::default()
    };
    let steps = epochs * targets.len().div_ceil(SENTENCES_IN_STEP);
    let mut trainer =
        TagTrainer::new(&backbone, weights, (tags.into(), labels), &settings, runtime, steps)?;
    let mut done = 0;
    for _ in 0..epochs {
        rng.shuffle(&mut targets);
        for batch in targets.chunks(SENTENCES_IN_STEP) {
            trainer.step(batch)?;
            done += 1;
            progress.report("training", done, steps as u64);
        }
    }
    Ok(trainer.weights()?)
}
