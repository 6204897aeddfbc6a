//! Unlabelled mentions for distillation: noun phrases of English-EWT, entities of LitBank, and the
//! names and pronouns that UFET's training sentences leave unmarked.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};
use ufet_core::Examples;
use ufet_core::output::Output;
use ufet_doc::rufes::Kind;
use ufet_doc::{Candidate, Sentence, Treebank};

const PRONOUNS: [&str; 9] = ["he", "she", "it", "they", "him", "them", "we", "you", "i"];

fn is_pronoun(token: &str) -> bool {
    PRONOUNS.iter().any(|pronoun| pronoun.eq_ignore_ascii_case(token))
}

/// A row in Choi's layout, if the sentence says enough and is not costly.
fn row(tokens: &[&str], span: Range<usize>) -> Option<Value> {
    ((8..=50).contains(&tokens.len()) && span.len() <= 12 && span.end <= tokens.len()).then(|| {
        json!({
            "left_context_token": tokens[..span.start],
            "mention_span": tokens[span.clone()].join(" "),
            "right_context_token": tokens[span.end..],
        })
    })
}

fn noun_phrases(sentence: &Sentence, rng: &mut Rng) -> Vec<Value> {
    let tokens = Vec::from_iter((0..sentence.words.len()).map(|at| sentence.word(at)));
    let phrase = |Candidate { kind, head, phrase, modifier, .. }| {
        // The first and second persons fill this corpus, and say little.
        let is_speaker = ["i", "we", "you"].contains(&&*tokens[head].to_lowercase());
        let wanted = match kind {
            Kind::Name => true,
            Kind::Nominal => rng.u8(..3) == 0,
            Kind::Pronoun => is_pronoun(tokens[head]) && (!is_speaker || rng.u8(..8) == 0),
        };
        row(&tokens, phrase).filter(|_| wanted && !modifier)
    };
    sentence.candidates().into_iter().filter_map(phrase).collect()
}

fn litbank(folder: &Path) -> Result<Vec<Value>> {
    let mut paths: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    let mut rows = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|ending| ending == "ann")) {
        let text = fs::read_to_string(path.with_extension("txt"))?;
        let sentences: Vec<Vec<&str>> =
            text.lines().map(|line| line.split(' ').collect()).collect();
        for line in fs::read_to_string(path)?.lines() {
            if let ["MENTION", _, sentence, start, last, end, _, _, "NOM" | "PROP"] =
                line.split('\t').collect::<Vec<_>>()[..]
                && sentence == last
            {
                rows.extend(row(
                    &sentences[sentence.parse::<usize>()?],
                    start.parse()?..end.parse::<usize>()? + 1,
                ));
            }
        }
    }
    Ok(rows)
}

fn unmarked(path: &Path) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for example in Examples::load(path)? {
        let tokens: Vec<&str> = example.mention.text().split(' ').collect();
        let is_name = |token: &&str| token.starts_with(char::is_uppercase) && !is_pronoun(token);
        let mut start = 0;
        for run in tokens.chunk_by(|a, b| is_name(a) && is_name(b)) {
            let end = start + run.len();
            // A capital before a plain word is as often an adjective, and at the start it says nothing.
            let named = is_name(&run[0])
                && start > 0
                && (run.len() > 1 || tokens.get(end).is_none_or(|next| next.len() < 5));
            if (named || is_pronoun(run[0])) && run.join(" ") != example.mention.name() {
                rows.extend(row(&tokens, start..end));
            }
            start = end;
        }
    }
    Ok(rows)
}

/// Writes `count` mentions: a tenth from LitBank, up to a third from UFET, and the rest from EWT.
pub fn write(data: &Path, count: usize, path: &Path) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    let mut rows = rng.choose_multiple(litbank(&data.join("litbank"))?, count / 10);
    rows.extend(rng.choose_multiple(unmarked(&data.join("ufet/train.json"))?, count / 3));
    let ewt = Treebank::load(data.join("ewt/train.conllu.gz"))?;
    let phrases =
        Vec::from_iter(ewt.sentences().flat_map(|sentence| noun_phrases(&sentence, &mut rng)));
    rows.extend(rng.choose_multiple(phrases, count - rows.len()));
    rng.shuffle(&mut rows);
    let mut output = Output::create(path)?;
    rows.iter().try_for_each(|row| output.json_line(row))?;
    Ok(output.commit()?)
}
