//! Which row of a table is its header, and what each column holds.

/// How far down a header is looked for.
const HEADER_ROWS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    /// A level of the name, from 0.
    Level(usize),
    Phrase,
    Definition,
    /// One example, or a list of them.
    Example {
        list: bool,
    },
    Parent,
    Ignored,
}

/// The headings of the name, the surest first.
const NAMES: [&str; 14] = [
    "type",
    "types",
    "entitytype",
    "entitytypes",
    "typename",
    "level1",
    "label",
    "labels",
    "name",
    "class",
    "category",
    "entity",
    "tag",
    "code",
];

pub(super) struct Header {
    /// Its place among the rows.
    pub row: usize,
    pub columns: Vec<Column>,
}

fn columns(cells: &[String]) -> Vec<Column> {
    let plain = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (headings, mut columns) = (Vec::from_iter(cells.iter().map(plain)), Vec::new());
    let name = NAMES.iter().find_map(|name| headings.iter().position(|heading| heading == name));
    for (at, heading) in headings.iter().enumerate() {
        let column = match &**heading {
            _ if name == Some(at) => Column::Level(0),
            "subtype" | "level2" => Column::Level(1),
            "subsubtype" | "level3" => Column::Level(2),
            "phrase" | "words" => Column::Phrase,
            "definition" | "definitions" | "description" | "meaning" => Column::Definition,
            "parent" => Column::Parent,
            other if other.starts_with("example") => Column::Example { list: other.ends_with('s') },
            _ => Column::Ignored,
        };
        let repeated = columns.contains(&column) && !matches!(column, Column::Example { .. });
        columns.push(if repeated { Column::Ignored } else { column });
    }
    columns
}

impl Header {
    pub fn find(rows: &[(usize, Vec<String>)]) -> Option<Self> {
        let all = rows
            .iter()
            .take(HEADER_ROWS)
            .enumerate()
            .map(|(row, (_, cells))| Self { row, columns: columns(cells) });
        let known = |header: &Self| {
            header.columns.iter().filter(|&&column| column != Column::Ignored).count()
        };
        // Below the first row, "name" alone is a type like any other, and "type" may be a phrase.
        let is_first = |header: &Self| rows[..header.row].iter().all(|(_, cells)| is_title(cells));
        let lone = || all.clone().rfind(|header| is_first(header) && known(header) == 1);
        let mut header = all.clone().find(|header| known(header) > 1).or_else(lone)?;
        if !header.columns.contains(&Column::Level(0)) {
            *header.columns.iter_mut().find(|column| **column == Column::Ignored)? =
                Column::Level(0);
        }
        Some(header)
    }
}

/// Whether a row above the types says what they are, as "Our ontology" does.
pub(super) fn is_title(cells: &[String]) -> bool {
    let tells =
        |word: &str| ["ontology", "taxonomy", "types", "labels", "categories"].contains(&word);
    matches!(cells, [only] if only.to_lowercase().split([' ', ':']).any(tells))
}
