//! WordNet's nouns, from its database files.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use anyhow::{Context, Result};

use crate::setup;

pub struct Synset {
    pub words: Vec<String>,
    /// The number of its lexicographer file, such as 18 for people.
    pub field: u8,
    pub hypernyms: Vec<u32>,
    pub hyponyms: Vec<u32>,
    pub gloss: String,
}

pub struct WordNet {
    pub synsets: BTreeMap<u32, Synset>,
    /// Each lower-case noun's senses, commonest first.
    pub senses: BTreeMap<String, Vec<u32>>,
    /// How often each word was tagged as a noun, and as anything else.
    counts: HashMap<String, [u32; 2]>,
}

/// The lines of a database file, after its licence.
pub fn lines(name: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(setup::wordnet()?.join(name))?;
    Ok(text.lines().filter(|line| !line.starts_with(' ')).map(String::from).collect())
}

fn synset(line: &str) -> Option<(u32, Synset)> {
    let (head, gloss) = line.split_once(" | ")?;
    let fields: Vec<&str> = head.split(' ').collect();
    let count = usize::from_str_radix(fields.get(3)?, 16).ok()?;
    let pointers = fields.get(5 + 2 * count..)?.as_chunks::<4>().0;
    let linked =
        |symbol| pointers.iter().filter(move |p| p[0] == symbol).filter_map(|p| p[1].parse().ok());
    let synset = Synset {
        words: fields[4..].iter().step_by(2).take(count).map(|&word| word.into()).collect(),
        field: fields[1].parse().ok()?,
        hypernyms: linked("@").collect(),
        hyponyms: linked("~").collect(),
        gloss: gloss.trim().into(),
    };
    Some((fields[0].parse().ok()?, synset))
}

impl WordNet {
    pub fn load() -> Result<Self> {
        let synsets: Option<_> = lines("data.noun")?.iter().map(|line| synset(line)).collect();
        let mut senses = BTreeMap::new();
        for line in lines("index.noun")? {
            let fields: Vec<&str> = line.split_whitespace().collect();
            let offsets = &fields[fields.len() - fields[2].parse::<usize>()?..];
            senses.insert(
                fields[0].into(),
                offsets.iter().map(|o| o.parse()).collect::<Result<_, _>>()?,
            );
        }
        let mut counts = HashMap::<String, [u32; 2]>::new();
        for line in lines("cntlist.rev")? {
            let (word, key) = line.split_once('%').context("a sense count has no key")?;
            let count: u32 = key.rsplit(' ').next().unwrap_or_default().parse()?;
            counts.entry(word.into()).or_default()[usize::from(!key.starts_with('1'))] += count;
        }
        Ok(Self { synsets: synsets.context("cannot read WordNet's data.noun")?, senses, counts })
    }

    pub fn counts(&self, word: &str) -> [u32; 2] {
        self.counts.get(word).copied().unwrap_or_default()
    }

    /// The commonest sense in which `word` is spelt just so, and so is not a name.
    pub fn sense(&self, word: &str) -> Option<(u32, &Synset)> {
        let senses = self.senses.get(word)?.iter().map(|id| (*id, &self.synsets[id]));
        senses.into_iter().find(|(_, synset)| synset.words.iter().any(|spelt| spelt == word))
    }

    /// The synsets up to `steps` above `synset`, nearest first.
    pub fn ancestors<'a>(&'a self, synset: &'a Synset, steps: usize) -> impl Iterator<Item = u32> {
        let up = |id: &u32| self.synsets[id].hypernyms.first().copied();
        std::iter::successors(synset.hypernyms.first().copied(), up).take(steps)
    }
}
