//! From the rows of a list or a table to types.

use ufet_core::{is_definition, split_note};

use super::header::{Column, Header, is_title};

/// The rows that are not blank, each with its line number.
pub(super) type Rows = Vec<(usize, Vec<String>)>;
/// A line number, and what is wrong there.
type Fault = (usize, String);

#[derive(Default)]
pub(super) struct Entry {
    pub name: String,
    pub phrase: String,
    pub definition: String,
    pub examples: Vec<String>,
}

/// A row of a list with no header: a name, and perhaps a phrase or a definition.
fn listed((line, cells): &(usize, Vec<String>)) -> Result<Entry, Fault> {
    let (name, note) = match &cells[..] {
        [only] => split_note(only),
        [name, note] if !name.is_empty() && note.contains(char::is_lowercase) => (&**name, &**note),
        _ => {
            let cause = "a table needs a header (type, and any of phrase, definition and examples), and a list one type a line";
            return Err((*line, cause.into()));
        }
    };
    let [phrase, definition] =
        if is_definition(note) { ["", note] } else { [note, ""] }.map(String::from);
    Ok(Entry { name: name.into(), phrase, definition, examples: Vec::new() })
}

fn split_examples(list: &str) -> impl Iterator<Item = String> {
    let marks = if list.contains([';', '|', '\n']) { &[';', '|', '\n'][..] } else { &[','] };
    list.split(marks).map(String::from)
}

/// A row's type after each level above it. `levels` are those of the row before.
fn tabled<'a>(
    columns: &[Column],
    cells: &'a [String],
    levels: &mut [&'a str; 3],
) -> Result<Vec<Entry>, String> {
    let (mut entry, mut own) = (Entry::default(), [""; 3]);
    for (at, cell) in cells.iter().enumerate() {
        let spilt = columns.last().filter(|last| matches!(last, Column::Example { .. }));
        match columns.get(at).or(spilt).ok_or("this row has more cells than the header")? {
            Column::Level(level) => own[*level] = cell,
            Column::Phrase => entry.phrase = cell.clone(),
            Column::Definition => entry.definition = cell.clone(),
            Column::Example { list: true } => entry.examples.extend(split_examples(cell)),
            Column::Example { list: false } => entry.examples.push(cell.clone()),
            Column::Parent | Column::Ignored => {}
        }
    }
    let parent = columns
        .iter()
        .zip(cells)
        .find(|(column, cell)| **column == Column::Parent && !cell.is_empty());
    if let Some((_, parent)) = parent.filter(|(_, parent)| !own[0].starts_with(&**parent)) {
        return Err(format!("a type is spelt with the levels above it, as in {parent}.{}", own[0]));
    }
    // Blank cells before the first level that is given repeat those above, as merged cells do.
    let given = own.iter().position(|level| !level.is_empty()).unwrap_or(own.len());
    levels[given..].copy_from_slice(&own[given..]);
    let is_level =
        |level: &&str| !["", "n/a", "-", "unspecified"].contains(&&*level.to_lowercase());
    let (levels, mark) = (
        Vec::from_iter(levels.iter().copied().filter(is_level)),
        if levels[0].starts_with('/') { "/" } else { "." },
    );
    let mut entries = Vec::from_iter(
        (1..=levels.len())
            .map(|count| Entry { name: levels[..count].join(mark), ..Entry::default() }),
    );
    entry.name = entries.pop().ok_or("this row has no type")?.name;
    entries.push(entry);
    Ok(entries)
}

/// The types, and the headings of the columns that are not read.
pub(super) fn read(mut rows: Rows) -> Result<(Vec<Entry>, Vec<String>), Fault> {
    rows.retain(|(_, cells)| !cells[0].starts_with("# "));
    if let Some((line, _)) = rows.first().filter(|row| row.1[0].starts_with(['{', '[', '<'])) {
        return Err((*line, "expected a list or a table of types, found JSON or XML".into()));
    }
    let Some(Header { row, columns }) = Header::find(&rows) else {
        let entries = rows.iter().skip_while(|(_, cells)| is_title(cells)).map(listed);
        return Ok((entries.collect::<Result<_, _>>()?, Vec::new()));
    };
    let (mut entries, mut levels) = (Vec::new(), [""; 3]);
    for (line, cells) in &rows[row + 1..] {
        entries.extend(tabled(&columns, cells, &mut levels).map_err(|cause| (*line, cause))?);
    }
    let ignored = rows[row].1.iter().zip(columns).filter(|(_, column)| *column == Column::Ignored);
    Ok((entries, ignored.map(|(heading, _)| heading.clone()).collect()))
}
