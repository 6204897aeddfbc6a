//! Messages for people.

use std::fmt::Display;
use std::io::Write;

/// Text with its control characters spelt out, so that it cannot steer a terminal.
pub fn plain(text: impl Display) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.to_string().chars().map(spell).collect()
}

/// Writes one line to standard error, whose failure is no reason to stop.
pub fn say(kind: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", plain(message));
}

/// Warns of `names`, if there are any, giving their number and the first few.
pub fn warn_of<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) {
    let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
    if !names.is_empty() {
        let (first, more) = (names[..names.len().min(10)].join(", "), names.len() > 10);
        say(
            "warning",
            format_args!("{what}: {} ({first}{})", names.len(), if more { ", ..." } else { "" }),
        );
    }
}

/// Warns of a count that is above zero.
pub fn warn_count(what: &str, count: usize) {
    if count > 0 {
        say("warning", format_args!("{what}: {count}"));
    }
}
