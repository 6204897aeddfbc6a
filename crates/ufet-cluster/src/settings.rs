use std::str::FromStr;

use crate::{Error, Result};

/// A point's similarity to itself as an exemplar. The higher, the more clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preference {
    /// This value.
    Value(f32),
    /// The median of the whole similarity matrix, which is scikit-learn's default.
    Median,
}

impl FromStr for Preference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim() {
            text if text.eq_ignore_ascii_case("median") => Ok(Self::Median),
            text => (text.parse().map(Self::Value))
                .map_err(|_| Error::Invalid("expected a number or \"median\"".into())),
        }
    }
}

/// One clustering to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// Its preference.
    pub preference: Preference,
    /// The share of a message that is kept from round to round, from 0.5 to below 1.
    pub damping: f32,
}

/// How to cluster. The default is the paper's: preferences 0.5 to 0.9, meant for cosines.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The clusterings to make.
    pub levels: Vec<Level>,
    /// The most rounds; 200 by default.
    pub max_rounds: usize,
    /// The rounds that the exemplars must stand for; 15 by default.
    pub stable_rounds: usize,
    /// Seeds the noise that breaks ties.
    pub seed: u64,
    /// A problem that could need more bytes than this is refused; 8 GB by default.
    pub max_memory: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self::at([0.5, 0.6, 0.7, 0.8, 0.9])
    }
}

impl Settings {
    /// A level at each of `preferences`, with damping 0.5.
    pub fn at(preferences: impl IntoIterator<Item = f32>) -> Self {
        let level = |value| Level { preference: Preference::Value(value), damping: 0.5 };
        Self {
            levels: preferences.into_iter().map(level).collect(),
            max_rounds: 200,
            stable_rounds: 15,
            seed: 0,
            max_memory: 8_000_000_000,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        for level in &self.levels {
            if !(0.5..1.0).contains(&level.damping) {
                let found = level.damping;
                return Err(Error::Invalid(format!("damping is from 0.5 to below 1, not {found}")));
            }
            if matches!(level.preference, Preference::Value(value) if !crate::points::in_range(value))
            {
                return Err(Error::Invalid("a preference must be a finite number".into()));
            }
        }
        if self.max_rounds == 0 || self.stable_rounds == 0 {
            return Err(Error::Invalid("the numbers of rounds must be at least 1".into()));
        }
        Ok(())
    }
}
