//! From the rows of a table to types: which row is the header, and what each column holds.

use ufet_core::split_note;

/// How far down a header is looked for.
const HEADER_ROWS: usize = 10;
/// The headings of each level of the name, and then of the phrase, the definition, one example
/// and a list of examples.
const HEADINGS: [&[&str]; 7] = [
    &["type", "types", "entitytype", "typename", "level1", "label", "labels", "name", "class"],
    &["subtype", "level2"],
    &["subsubtype", "level3"],
    &["phrase", "words"],
    &["definition", "definitions", "description"],
    &["example"],
    &["examples"],
];

#[derive(Default)]
pub(super) struct Entry {
    pub name: String,
    pub phrase: String,
    pub definition: String,
    pub examples: Vec<String>,
}

/// Collects the rows that are not blank, each with its line number.
#[derive(Default)]
pub(super) struct Reader(Vec<(usize, Vec<String>)>);

type Fault = (usize, String);

/// Where each of [`HEADINGS`] is, if this row is a header.
fn header(cells: &[String]) -> Option<[Option<usize>; 7]> {
    let plain = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let cells: Vec<_> = cells.iter().map(plain).collect();
    let find =
        |names: &[&str]| names.iter().find_map(|name| cells.iter().position(|cell| cell == name));
    Some(HEADINGS.map(find)).filter(|columns| columns[0].is_some())
}

fn examples(list: &str) -> impl Iterator<Item = String> {
    let marks = if list.contains([';', '|', '\n']) { &[';', '|', '\n'][..] } else { &[','] };
    list.split(marks).map(String::from)
}

/// A row of a list with no header: a name, and perhaps a phrase or a definition.
fn listed((line, cells): &(usize, Vec<String>)) -> Result<Entry, Fault> {
    let (name, note) = match &cells[..] {
        [only] => split_note(only),
        [name, note] if !name.is_empty() => (&**name, &**note),
        _ => {
            return Err((
                *line,
                "a table needs a header: type, and any of phrase, definition and examples".into(),
            ));
        }
    };
    let (phrase, definition) =
        if note.split_whitespace().count() > 4 { ("", note) } else { (note, "") };
    Ok(Entry {
        name: name.into(),
        phrase: phrase.into(),
        definition: definition.into(),
        examples: Vec::new(),
    })
}

impl Reader {
    pub fn push(&mut self, line: usize, cells: Vec<String>) {
        self.0.push((line, cells));
    }

    pub fn finish(self) -> Result<Vec<Entry>, Fault> {
        if let Some((line, _)) = self.0.first().filter(|row| row.1[0].starts_with(['{', '[', '<']))
        {
            return Err((*line, "expected a list or a table of types, found JSON or XML".into()));
        }
        // Below the first row, "name" alone is a type like any other, and "type" may be a phrase.
        let found = self.0.iter().take(HEADER_ROWS).enumerate().find_map(|(at, (_, cells))| {
            let columns = header(cells)?;
            let sure = columns.iter().flatten().count() > 1
                || cells[0].eq_ignore_ascii_case("type") && at < 3;
            (sure || at == 0).then_some((at, columns))
        });
        let Some((at, columns)) = found else { return self.0.iter().map(listed).collect() };

        let (mut entries, mut above) = (Vec::new(), [""; 3]);
        for (line, cells) in &self.0[at + 1..] {
            let [a, b, c, phrase, definition, example, list] = columns
                .map(|column| cells.get(column?).map(String::as_str))
                .map(Option::unwrap_or_default);
            // Blank cells before the first level that is given repeat those above, as merged cells do.
            let (mut levels, given) =
                ([a, b, c], [a, b, c].iter().position(|level| !level.is_empty()));
            levels[..given.unwrap_or(3)].copy_from_slice(&above[..given.unwrap_or(3)]);
            above = levels;
            let is_level =
                |level: &&str| !["", "n/a", "-", "unspecified"].contains(&&*level.to_lowercase());
            let name = Vec::from_iter(levels.into_iter().filter(is_level))
                .join(if levels[0].starts_with('/') { "/" } else { "." });
            if name.is_empty() {
                return Err((*line, "this row has no type".into()));
            }
            let examples = examples(list).chain([example.into()]).collect();
            entries.push(Entry {
                name,
                phrase: phrase.into(),
                definition: definition.into(),
                examples,
            });
        }
        Ok(entries)
    }
}
