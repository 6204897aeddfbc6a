//! Who is speaking, which decides what "I", "we" and "you" stand for.

use crate::Sentence;
use crate::lexicon::among;

const SAYING: &str = "said says say told tells added adds asked replied answered cried wrote writes \
    stated explained explains commented noted continued declared announced claimed argued";

/// Follows the quotation marks of a document. Voice 0 is the writer's, and voice 1 an interviewer's.
pub(super) struct Voices {
    latest: usize,
    quoting: bool,
    /// Whether the latest voice was heard in this paragraph.
    heard: bool,
}

pub(super) const WRITER: usize = 0;
pub(super) const INTERVIEWER: usize = 1;

impl Default for Voices {
    fn default() -> Self {
        Self { latest: INTERVIEWER, quoting: false, heard: false }
    }
}

impl Voices {
    /// The voice of each word. The quotations of a paragraph are taken for one speaker's.
    pub fn read(&mut self, sentence: &Sentence) -> Vec<usize> {
        if sentence.opens_paragraph {
            // A quotation that was left open goes on in the next paragraph's.
            self.heard = std::mem::take(&mut self.quoting);
        }
        let asks = sentence.word(sentence.words.len() - 1) == "?";
        let voice = |at: usize| {
            let opens = sentence.text[..sentence.words[at].span.start]
                .chars()
                .next_back()
                .is_none_or(|c| c.is_whitespace() || "([—".contains(c));
            match sentence.word(at) {
                "“" => self.quoting = true,
                "”" => self.quoting = false,
                "\"" => self.quoting = opens,
                _ => {}
            }
            if self.quoting && !std::mem::replace(&mut self.heard, true) {
                self.latest += 1;
            }
            match (self.quoting, asks) {
                (true, _) => self.latest,
                (false, true) => INTERVIEWER,
                (false, false) => WRITER,
            }
        };
        (0..sentence.words.len()).map(voice).collect()
    }

    /// The word that names who is quoted in this sentence, and that voice.
    pub fn speaker(&self, sentence: &Sentence, voices: &[usize]) -> Option<(usize, usize)> {
        let says = |at: &usize| voices[*at] <= INTERVIEWER && among(sentence.word(*at), SAYING);
        let verb = (0..voices.len())
            .find(says)
            .filter(|_| voices.contains(&self.latest) && self.latest > INTERVIEWER)?;
        Some((sentence.dependent(verb, "nsubj")?, self.latest))
    }
}
