//! Names that are the same, or short for each other.

use std::collections::HashMap;

use ufet_core::Class;

use super::referent::Referent;
use crate::lexicon::among;

const TITLES: &str = "mr mrs ms miss dr sir lady lord president professor prof senator king queen";

/// The names so far, each with its latest mention.
#[derive(Default)]
pub(super) struct Names {
    whole: HashMap<String, usize>,
    /// By surname, first name, initials and the like.
    short: HashMap<String, usize>,
}

fn short_forms(name: &Referent) -> Vec<String> {
    let words = &name.words;
    let [first, .., last] = &words[..] else { return Vec::new() };
    if name.traits.class() == Some(Class::Person) {
        let last_two = words[words.len() - 2..].join(" ");
        return vec![first.clone(), last.clone(), last_two, format!("{first} {last}")];
    }
    let solid = words.iter().filter(|word| !among(word, "of the and for"));
    let initials = solid.filter_map(|word| word.chars().next()).collect();
    vec![initials, name.head.clone(), words[1..].join(" ")]
}

/// Whether titles such as Mr and Mrs leave two names free to be one person's.
fn titles_agree(a: &Referent, b: &Referent) -> bool {
    let title =
        |name: &Referent| name.words.first().filter(|word| among(word, "mr mrs miss")).cloned();
    title(a).zip(title(b)).is_none_or(|(a, b)| a == b)
}

impl Names {
    /// Notes the name at `at`, and returns an earlier mention of its entity.
    pub fn link(&mut self, all: &[Referent], at: usize) -> Option<usize> {
        let (name, whole) = (&all[at], all[at].words.join(" "));
        let is_person = |name: &Referent| name.traits.class() == Some(Class::Person);
        let alike = |&other: &usize| {
            is_person(&all[other]) == is_person(name) && titles_agree(name, &all[other])
        };
        let untitled = name.words.iter().skip_while(|word| among(word, TITLES));
        let untitled = untitled.cloned().collect::<Vec<_>>().join(" ");
        let forms = short_forms(name);
        let as_short = || {
            [&self.whole, &self.short]
                .iter()
                .find_map(|names| names.get(&untitled).copied().filter(alike))
        };
        let as_long = || {
            let mut longer = forms.iter().filter(|form| is_person(name) && form.contains(' '));
            longer.find_map(|form| {
                self.whole.get(form).or(self.short.get(form)).copied().filter(alike)
            })
        };
        let earlier = self.whole.get(&whole).copied().or_else(as_short).or_else(as_long);
        self.whole.insert(whole, at);
        self.short.extend(forms.into_iter().map(|form| (form, at)));
        earlier
    }
}
