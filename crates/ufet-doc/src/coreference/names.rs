//! Names that are the same, or short for each other.

use std::collections::HashMap;

use ufet_core::Class;

use super::referent::Referent;
use crate::lexicon::among;

const TITLES: &str = "mr mrs ms miss dr sir lady lord president professor prof senator king queen";

const QUALIFIERS: &str = "new north south east west northern southern eastern western central latin \
    middle upper lower great little";

/// The names so far, each with its latest mentions.
#[derive(Default)]
pub(super) struct Names {
    /// Apart for people and for the rest, since a city may be named after someone.
    whole: HashMap<String, [Option<usize>; 2]>,
    /// By surname, first name, initials and the like.
    short: HashMap<String, usize>,
}

fn is_person(name: &Referent) -> bool {
    name.traits.class() == Some(Class::Person)
}

fn short_forms(name: &Referent) -> Vec<String> {
    let words = &name.words;
    let [first, .., last] = &words[..] else { return Vec::new() };
    let solid = words.iter().filter(|word| !among(word, "of the and for"));
    let initials = solid.filter_map(|word| word.chars().next()).collect();
    match name.traits.class() {
        Some(Class::Person) => vec![
            first.clone(),
            last.clone(),
            words[words.len() - 2..].join(" "),
            format!("{first} {last}"),
        ],
        // York is not short for New York, as Museum is for the British Museum.
        Some(Class::Place) if among(first, QUALIFIERS) => vec![initials],
        _ => vec![initials, name.head.clone(), words[1..].join(" ")],
    }
}

/// Whether titles and middle initials leave two names free to be one's.
fn agree(a: &Referent, b: &Referent) -> bool {
    let is_female = |name: &Referent| {
        name.words.first().filter(|word| among(word, "mr mrs ms miss")).map(|title| title != "mr")
    };
    let initials = |name: &Referent| {
        Some(String::from_iter(name.words.iter().filter(|word| word.len() == 1).cloned()))
            .filter(|all| !all.is_empty())
    };
    is_person(a) == is_person(b)
        && is_female(a).zip(is_female(b)).is_none_or(|(a, b)| a == b)
        && initials(a).zip(initials(b)).is_none_or(|(a, b)| a == b)
}

impl Names {
    /// Notes the name at `at`, and returns an earlier mention of its entity.
    pub fn link(&mut self, all: &[Referent], at: usize) -> Option<usize> {
        let (name, side, forms) =
            (&all[at], usize::from(is_person(&all[at])), short_forms(&all[at]));
        let unsure = |&other: &usize| {
            (all[other].class(Class::Person) - name.class(Class::Person)).abs() < 0.8
        };
        let latest = self.whole.entry(name.words.join(" ")).or_default();
        let same = latest[side].replace(at).or(latest[1 - side].filter(unsure));

        let untitled = Vec::from_iter(
            name.words.iter().map(String::as_str).skip_while(|word| among(word, TITLES)),
        )
        .join(" ");
        let longer = forms.iter().filter(|form| is_person(name) && form.contains(' '));
        let known = [&untitled].into_iter().chain(longer).flat_map(|form| {
            [self.whole.get(form).and_then(|latest| latest[side]), self.short.get(form).copied()]
        });
        let earlier =
            same.or_else(|| known.flatten().find(|&other| other != at && agree(name, &all[other])));
        self.short.extend(forms.into_iter().map(|form| (form, at)));
        earlier
    }
}
