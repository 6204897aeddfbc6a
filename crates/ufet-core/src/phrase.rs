//! From a label's name to the words that it stands for.

use heck::ToSnakeCase;

const ABBREVIATIONS: [(&str, &str); 14] = [
    ("PER", "person"),
    ("ORG", "organization"),
    ("LOC", "location"),
    ("GPE", "country"),
    ("FAC", "facility"),
    ("VEH", "vehicle"),
    ("WEA", "weapon"),
    ("APP", "application"),
    ("BAL", "ballot"),
    ("COM", "commodity"),
    ("CRM", "crime"),
    ("MON", "money"),
    ("TTL", "title"),
    ("VAL", "value"),
];

/// The words of a label's last level, in lower case.
///
/// ```
/// use ufet_core::phrase;
///
/// assert_eq!(phrase("fire_truck"), "fire truck");
/// assert_eq!(phrase("/organization/sports_team"), "sports team");
/// assert_eq!(phrase("PER.Politician.HeadOfGovernment"), "head of government");
/// assert_eq!(phrase("PER"), "person");
/// assert_eq!(phrase("U.S."), "u.s.");
/// ```
pub fn phrase(label: &str) -> String {
    words(split_last(label).map_or(label, |(_, last)| last))
}

/// The singular of a noun in lower case, by its ending alone.
///
/// ```
/// let words = ["cities", "churches", "drugs", "people", "virus"].map(ufet_core::singular);
/// assert_eq!(words, ["city", "church", "drug", "person", "virus"]);
/// ```
pub fn singular(noun: &str) -> String {
    const ENDINGS: [(&str, &str); 14] = [
        ("people", "person"),
        ("women", "woman"),
        ("children", "child"),
        ("movies", "movie"),
        ("ies", "y"),
        ("sses", "ss"),
        ("iruses", "irus"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("is", "is"),
        ("s", ""),
    ];
    let cut = |(plural, one): &(&str, &str)| Some([noun.strip_suffix(plural)?, one].concat());
    ENDINGS.iter().find_map(cut).filter(|one| one.len() > 2).unwrap_or_else(|| noun.into())
}

/// Splits a hierarchical name into the name above it (empty for `/a`) and its last level.
pub(crate) fn split_last(label: &str) -> Option<(&str, &str)> {
    if label.starts_with('/') {
        return label.trim_end_matches('/').rsplit_once('/');
    }
    let is_level = |part: &str| part.len() > 1 && part.starts_with(char::is_uppercase);
    label.rsplit_once('.').filter(|_| !label.contains(' ') && label.split('.').all(is_level))
}

pub(crate) fn words(level: &str) -> String {
    if let Some((_, word)) = ABBREVIATIONS.iter().find(|(short, _)| *short == level) {
        return (*word).into();
    }
    let camel = level.starts_with(char::is_uppercase) && level.chars().all(char::is_alphabetic);
    let lower = if camel { level.to_snake_case() } else { level.to_lowercase() };
    let parts = lower.split(|c: char| c == '_' || c == '/' || c.is_whitespace());
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
