//! The closed classes of English words that the rules need.

/// Whether `word` is one of a space-separated list, in any letter case.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Who a pronoun can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pronoun {
    I,
    We,
    You,
    He,
    She,
    It,
    They,
    /// Nobody in particular.
    Someone,
    There,
}

impl Pronoun {
    pub fn parse(word: &str) -> Option<Self> {
        let forms = [
            (Self::I, "i me my mine myself"),
            (Self::We, "we us our ours ourselves 's ’s"),
            (Self::You, "you your yours yourself yourselves thou thee thy"),
            (Self::He, "he him his himself"),
            (Self::She, "she her hers herself"),
            (Self::It, "it its itself"),
            (Self::They, "they them their theirs themselves"),
            (Self::Someone, "someone somebody anyone anybody everyone everybody nobody"),
            (Self::There, "there here"),
        ];
        forms.into_iter().find(|(_, forms)| among(word, forms)).map(|(pronoun, _)| pronoun)
    }
}
