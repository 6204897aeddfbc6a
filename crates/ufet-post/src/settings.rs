use serde::{Deserialize, Serialize};

use crate::{Error, Rescorer, Result};

/// When a predicted domain with no predicted member adds its most confident member.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Missing {
    /// The score at which a domain counts as predicted.
    pub domain_threshold: f32,
    /// The least score of the member; the paper asks for none.
    pub member_floor: f32,
}

/// How scores become label sets. The default is the paper's three steps, each at 0.5.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The score at which a label is predicted.
    pub threshold: f32,
    /// Infers missing labels, if given.
    pub missing: Option<Missing>,
    /// The edge score at which two labels exclude each other, if given.
    pub neighbour_level: Option<f32>,
    /// Whether the answer may be "none of these", when no label reaches the threshold.
    #[serde(skip)]
    pub allow_none: bool,
    /// Takes the threshold's place, on label sets like the one that it was fitted to.
    pub rescorer: Option<Rescorer>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::at(0.5)
    }
}

impl Settings {
    /// The paper's three steps, with labels and domains predicted at `threshold`.
    pub fn at(threshold: f32) -> Self {
        let missing = Some(Missing { domain_threshold: threshold, member_floor: 0.0 });
        Self { missing, neighbour_level: Some(0.5), ..Self::plain(threshold) }
    }

    /// The threshold alone.
    pub fn plain(threshold: f32) -> Self {
        Self { threshold, missing: None, neighbour_level: None, allow_none: false, rescorer: None }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let values = [
            ("threshold", Some(self.threshold)),
            ("domain threshold", self.missing.map(|missing| missing.domain_threshold)),
            ("member floor", self.missing.map(|missing| missing.member_floor)),
            ("neighbour level", self.neighbour_level),
        ];
        values.into_iter().try_for_each(|(name, value)| match value {
            None | Some(0.0..=1.0) => Ok(()),
            Some(value) => Err(Error::Setting(name, value)),
        })
    }
}
