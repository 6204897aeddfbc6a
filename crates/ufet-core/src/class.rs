/// The coarse kinds of entity that name taggers tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// One or more people.
    Person,
    /// A company, a government, a team or the like.
    Organization,
    /// Any place, built, natural or political.
    Place,
}

impl Class {
    /// Every class; `class as usize` is its position.
    pub const ALL: [Self; 3] = [Self::Person, Self::Organization, Self::Place];

    /// The nouns that show it, the widest first.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Person => &["person"],
            Self::Organization => {
                &["organization", "team", "government", "company", "institution", "agency"]
            }
            Self::Place => &["location", "place"],
        }
    }

    /// The class that a top-level type or a tagger's tag covers whole, such as `PER` or `/location`.
    pub fn named(name: &str) -> Option<Self> {
        match &*crate::singular(&name.trim_start_matches('/').to_lowercase()) {
            "per" | "person" => Some(Self::Person),
            "org" | "organization" | "organisation" => Some(Self::Organization),
            "loc" | "location" | "place" => Some(Self::Place),
            _ => None,
        }
    }

    /// As [`Self::named`], but also for the kinds of place that ontologies set apart.
    pub fn containing(name: &str) -> Option<Self> {
        let is_place =
            ["gpe", "fac", "facility"].iter().any(|kind| kind.eq_ignore_ascii_case(name));
        Self::named(name).or(is_place.then_some(Self::Place))
    }
}
