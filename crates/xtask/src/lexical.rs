//! What ufet derives from WordNet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use fastrand::Rng;
use ufet_core::LabelSet;
use ufet_core::output::Output;

use crate::wordnet::{self, WordNet};

#[derive(clap::Subcommand)]
pub enum Kind {
    /// The built-in model's labels: common nouns that can name a type
    Vocabulary,
    /// This many nouns, at random
    Nouns { count: usize },
    /// Each label and its definition, for `ufet embed --definitions`
    Definitions { labels: PathBuf },
    /// Each label and the two kinds above it, for `ufet embed --properties`
    Properties { labels: PathBuf },
    /// Every gloss and example, for `ufet embed --corpus`
    Corpus,
    /// Siblings (1) against synonyms and hypernyms (0), for `ufet train-nli`
    Pairs {
        /// Give the pairs among the words that the other pairs never use
        #[arg(long)]
        held_out: bool,
    },
}

impl Kind {
    pub fn write(&self, path: &Path) -> Result<()> {
        let net = WordNet::load()?;
        let described = |labels: &Path, describe: &dyn Fn(&wordnet::Synset) -> Vec<String>| {
            let labels = LabelSet::load(labels)?;
            let rows = labels.names().iter().filter_map(|name| Some((name, net.sense(name)?.1)));
            let rows = rows
                .flat_map(|(name, s)| describe(s).into_iter().map(move |d| format!("{name}\t{d}")));
            anyhow::Ok(rows.collect())
        };
        let lines: Vec<String> = match self {
            Self::Vocabulary => vocabulary(&net).into_iter().map(String::from).collect(),
            Self::Nouns { count } => {
                Rng::with_seed(0).choose_multiple(net.senses.keys().cloned(), *count)
            }
            Self::Definitions { labels } => described(labels, &|synset| {
                synset.gloss.split(';').take(1).map(String::from).collect()
            })?,
            Self::Properties { labels } => described(labels, &|synset| {
                net.ancestors(synset, 2).map(|id| id.to_string()).collect()
            })?,
            Self::Corpus => corpus()?,
            Self::Pairs { held_out } => pairs(&net, *held_out),
        };
        let mut output = Output::create(path)?;
        lines.iter().try_for_each(|line| output.line(line))?;
        Ok(output.commit()?)
    }
}

/// Words that are used mostly as nouns and that are frequent, or head a family of kinds.
fn vocabulary(net: &WordNet) -> Vec<&str> {
    /// Groups, places and people: the fields that most mentions belong to.
    const ENTITY_FIELDS: [u8; 3] = [14, 15, 18];
    let is_type = |word: &&str| {
        let Some((_, synset)) = net.sense(word) else { return false };
        let [as_noun, otherwise] = net.counts(word);
        let (entity, kinds) = (ENTITY_FIELDS.contains(&synset.field), synset.hyponyms.len());
        let single = !word.contains('_');
        let heads = synset.words[0] == *word
            && kinds >= if single { 6 - 5 * usize::from(entity) } else { 12 };
        let frequent = as_noun >= if entity && single { 1 } else { 4 };
        word.len() > 2
            && word.chars().all(|c| c.is_ascii_lowercase() || c == '_')
            && word.matches('_').count() < 2
            && (otherwise <= 4 * as_noun + 1 || as_noun >= 10)
            && (frequent || heads)
    };
    net.senses.keys().map(String::as_str).filter(is_type).collect()
}

fn corpus() -> Result<Vec<String>> {
    let mut sentences = Vec::new();
    for part in ["noun", "verb", "adj", "adv"] {
        for line in wordnet::lines(&format!("data.{part}"))? {
            let Some((head, gloss)) = line.split_once(" | ") else { continue };
            let mut pieces = gloss.split(';').map(|piece| piece.trim().trim_matches('"'));
            let (words, definition) =
                (head.split(' ').skip(4).step_by(2), pieces.next().unwrap_or_default());
            // A noun's definition is the one sentence sure to say what it is.
            let nouns = words.take_while(|word| part == "noun" && word.parse::<u32>().is_err());
            sentences.extend(
                nouns.map(|noun| format!("The {} is {definition}.", noun.replace('_', " "))),
            );
            sentences.extend(pieces.map(String::from));
        }
    }
    Ok(sentences)
}

/// Equally many pairs of each class, among the vocabulary's first senses.
fn pairs(net: &WordNet, held_out: bool) -> Vec<String> {
    const MOST_PAIRS: usize = 2400;
    let mut rng = Rng::with_seed(0);
    let mut words = BTreeMap::<u32, Vec<&str>>::new();
    for word in vocabulary(net).into_iter().filter(|_| (rng.u8(..4) == 0) == held_out) {
        words.entry(net.sense(word).map_or(0, |sense| sense.0)).or_default().push(word);
    }
    let of = |id: u32| words.get(&id).into_iter().flatten().copied();
    let (mut siblings, mut compatible) = (BTreeSet::new(), BTreeSet::new());
    for (&id, own) in &words {
        let synset = &net.synsets[&id];
        let beside = synset.hypernyms.iter().flat_map(|parent| &net.synsets[parent].hyponyms);
        for &word in own {
            let kin =
                of(id).filter(|&other| other > word).chain(net.ancestors(synset, 2).flat_map(of));
            compatible.extend(kin.map(|other| (word, other)));
            let others = beside.clone().filter(|&&other| other > id).flat_map(|&other| of(other));
            // A few for each word, or the large families would drown the rest.
            siblings.extend(rng.choose_multiple(others, 3).into_iter().map(|other| (word, other)));
        }
    }
    let count = siblings.len().min(compatible.len()).min(MOST_PAIRS / 2);
    let mut lines = Vec::new();
    for (class, score) in [(siblings, 1), (compatible, 0)] {
        for (a, b) in rng.choose_multiple(class, count) {
            let (a, b) = if rng.bool() { (a, b) } else { (b, a) };
            lines.push(format!("{a}\t{b}\t{score}"));
        }
    }
    rng.shuffle(&mut lines);
    lines
}
