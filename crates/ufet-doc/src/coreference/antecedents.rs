//! The earlier mention that a pronoun or a common noun refers back to.
//!
//! Each earlier mention gets points for its fit, its prominence and its nearness.

use ufet_core::Class;

use super::Linker;
use super::referent::{Determiner, Referent};
use crate::lexicon::Pronoun;
use crate::rufes::Kind;

/// The most mentions that are looked back over, which keeps the time linear.
const WINDOW: usize = 150;
/// The points that an antecedent needs.
const FLOOR: f32 = -3.5;

impl Linker {
    fn best(&self, at: usize, fit: impl Fn(usize, &Referent) -> Option<f32>) -> Option<usize> {
        let now = self.mentions[at].sentence;
        let rate = |earlier: usize| {
            let other = &self.mentions[earlier];
            let fit = fit(earlier, other)?;
            let role = f32::from(other.subject) - f32::from(other.modifier);
            let size = 0.5 * (self.cluster(earlier).size as f32).ln();
            let distance =
                1.5 * ((now - other.sentence) as f32).ln_1p() + 0.5 * ((at - earlier) as f32).ln();
            Some((earlier, fit + role + size - distance))
        };
        let rated = (at.saturating_sub(WINDOW)..at).filter_map(rate);
        rated.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 > FLOOR).map(|best| best.0)
    }

    pub(super) fn pronoun_antecedent(&self, at: usize, pronoun: Pronoun) -> Option<usize> {
        let classes = self.mentions[at].traits.classes;
        self.best(at, |earlier, other| {
            let (person, female) = (other.class(Class::Person) > 0.5, self.cluster(earlier).female);
            let agreement = match (pronoun, other.pronoun, other.plural) {
                (_, Some(same), _) if same == pronoun => 1.0,
                (Pronoun::He, None, false) if person => -4.0 * female.max(0.0),
                (Pronoun::She, None, false) if person => 4.0 * female.min(0.0),
                (Pronoun::It | Pronoun::There, None, false) if !person => 0.0,
                (Pronoun::They, None, true) => 0.0,
                (Pronoun::They, None, false) if other.class(Class::Organization) > 0.5 => -1.0,
                _ => return None,
            };
            let unlike: f32 =
                classes.iter().zip(other.traits.classes).map(|(a, b)| (a - b).abs()).sum();
            Some(agreement - 2.0 * unlike)
        })
    }

    pub(super) fn noun_antecedent(&self, at: usize) -> Option<usize> {
        let own =
            Some(&self.mentions[at]).filter(|own| own.determiner != Determiner::Indefinite)?;
        let definite = own.determiner == Determiner::Definite;
        self.best(at, |_, other| {
            let base = match other.kind {
                _ if other.plural != own.plural || other.pronoun.is_some() => return None,
                _ if other.head == own.head && definite => 2.0,
                // A bare "voters" is the same kind again, but not the "young voters" before it.
                Kind::Nominal if other.head == own.head => {
                    -1.0 - 3.0 * f32::from(other.qualifiers.len() > own.qualifiers.len())
                }
                Kind::Name if definite && other.traits.nouns.contains(&own.head) => -1.0,
                _ => return None,
            };
            let is_new =
                |word: &&String| !other.qualifiers.contains(word) && !other.words.contains(word);
            Some(base - 5.0 * own.qualifiers.iter().filter(is_new).count() as f32)
        })
    }
}
