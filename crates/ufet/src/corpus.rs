use std::collections::{HashMap, HashSet};
use std::path::Path;

use fastrand::Rng;
use ufet_core::input::Lines;
use ufet_core::{Error, LabelId, LabelSet, Mention, Progress};

use crate::Result;

/// The words of context that are kept on each side of a mention.
const CONTEXT: usize = 20;

/// A random sample of each label's mentions in a text.
pub struct Corpus<'a> {
    labels: &'a LabelSet,
    mentions: Vec<Vec<Mention>>,
}

/// The runs of letters and digits, with where each starts.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

impl<'a> Corpus<'a> {
    /// Streams a plain text file, and keeps up to `most` mentions of each label, in any letter case.
    pub fn sample(
        path: &Path,
        labels: &'a LabelSet,
        most: usize,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (mut wanted, mut prefixes) = (HashMap::<String, Vec<LabelId>>::new(), HashSet::new());
        for (id, phrase) in labels.ids().zip(labels.phrases()) {
            let parts: Vec<&str> = words(phrase).map(|(_, word)| word).collect();
            prefixes.extend((1..parts.len()).map(|count| parts[..count].join(" ")));
            wanted.entry(parts.join(" ")).or_default().push(id);
        }
        let (mut lines, mut rng) = (Lines::open(path)?, Rng::with_seed(0));
        let (mut mentions, mut seen) = (vec![Vec::new(); labels.len()], vec![0; labels.len()]);
        while lines.advance_to_content()? {
            let text = lines.text()?;
            let found: Vec<_> = words(text).collect();
            for first in 0..found.len() {
                let mut key = String::new();
                for (last, &(at, word)) in found.iter().enumerate().skip(first) {
                    key.push_str(&word.to_lowercase());
                    for id in wanted.get(&key).into_iter().flatten().map(|id| id.index()) {
                        seen[id] += 1;
                        // Reservoir sampling: every mention so far is equally likely to be held.
                        let slot =
                            if seen[id] <= most { seen[id] - 1 } else { rng.usize(..seen[id]) };
                        if slot < most {
                            let start = first.checked_sub(CONTEXT).map_or(0, |word| found[word].0);
                            let end = found.get(last + CONTEXT).map_or(text.len(), |word| word.0);
                            let span = found[first].0 - start..at + word.len() - start;
                            mentions[id].push(Mention::new(&text[start..end], span)?);
                            if seen[id] > most {
                                mentions[id].swap_remove(slot);
                            }
                        }
                    }
                    if !prefixes.contains(&key) {
                        break;
                    }
                    key.push(' ');
                }
            }
            progress.report("reading the corpus", lines.number() as u64, 0);
        }
        let corpus = Self { labels, mentions };
        if corpus.is_empty() {
            Err(Error::file(path, "it mentions no label").into())
        } else {
            Ok(corpus)
        }
    }

    /// The labels that were looked for.
    pub fn labels(&self) -> &'a LabelSet {
        self.labels
    }

    /// One label's mentions.
    pub fn mentions(&self, label: LabelId) -> &[Mention] {
        &self.mentions[label.index()]
    }

    /// The number of mentions of all labels.
    pub fn len(&self) -> usize {
        self.mentions.iter().map(Vec::len).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
