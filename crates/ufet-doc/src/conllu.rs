//! Treebanks in CoNLL-U, which a tagger learns from.

use std::path::Path;

use ufet_core::input::Lines;
use ufet_core::{Error, Result};

use crate::{Sentence, Word};

/// The tagged sentences of a CoNLL-U file.
pub struct Treebank {
    text: String,
    sentences: Vec<Vec<Word>>,
}

impl Treebank {
    /// Reads the columns FORM, XPOS, HEAD and DEPREL, and the spacing that MISC gives.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut lines = Lines::open(path.as_ref())?;
        let (mut text, mut sentences) = (String::new(), Vec::<Vec<Word>>::new());
        // A row such as `3-4` spells words that are written as one, and gives the space after them.
        let mut fused = (0, true);
        while lines.advance_to_content()? {
            let fields: Vec<&str> = lines.text()?.split('\t').map(str::trim).collect();
            let [id, form, _, _, tag, _, head, relation, _, misc] = fields[..] else {
                match fields[0].starts_with('#') {
                    true => continue,
                    false => {
                        return Err(lines.error("expected the 10 tab-separated columns of CoNLL-U"));
                    }
                }
            };
            let number = |text: &str| {
                let cause = || lines.error(format!("expected a word's number, found {text:?}"));
                text.parse::<usize>().map_err(|_| cause())
            };
            let spaced = !misc.contains("SpaceAfter=No");
            if let Some((_, last)) = id.split_once('-') {
                fused = (number(last)?, spaced);
                continue;
            } else if id.contains('.') {
                continue;
            }
            let id = number(id)?;
            sentences.extend((id == 1).then(Vec::new));
            let words = (sentences.last_mut().filter(|words| words.len() + 1 == id))
                .ok_or_else(|| lines.error("the words of a sentence must be numbered from 1"))?;
            words.push(Word {
                span: text.len()..text.len() + form.len(),
                tag: tag.into(),
                relation: relation.into(),
                head: number(head)?.checked_sub(1),
            });
            text += form;
            if (id > fused.0 && spaced) || (id == fused.0 && std::mem::take(&mut fused).1) {
                text.push(' ');
            }
        }
        let strays = |words: &Vec<Word>| words.iter().any(|word| word.head >= Some(words.len()));
        match sentences.iter().position(strays) {
            Some(at) => Err(format!("sentence {} has a head past its last word", at + 1)),
            None if sentences.is_empty() => Err("it has no sentences".into()),
            None => Ok(Self { text, sentences }),
        }
        .map_err(|cause| Error::file(lines.path(), cause))
    }

    /// The sentences, in order.
    pub fn sentences(&self) -> impl Iterator<Item = Sentence<'_>> {
        let sentence = |words: &Vec<Word>| Sentence {
            text: &self.text,
            words: words.clone(),
            opens_paragraph: true,
        };
        self.sentences.iter().map(sentence)
    }
}
