//! The one way that tables are read and written: tabs, commas or semicolons, as spreadsheets save.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use crate::input::{self, Bytes, Lines};
use crate::output::Output;
use crate::{Error, Result};

/// What makes a spreadsheet take a cell for a formula.
const FORMULA: [char; 4] = ['=', '+', '-', '@'];
/// The most lines of a quoted cell, and of a title.
const CELL_LINES: usize = 1000;
const TITLE_ROWS: usize = 3;

/// A cursor over the rows of a table.
pub struct Table {
    lines: Lines,
    separator: u8,
    long_cells: bool,
}

/// The cells of a row. Quotes that do not pair up are plain text.
fn split(row: &str, separator: u8) -> Vec<String> {
    let plain = |cell: &str| {
        let cell = cell.trim();
        cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(cell).to_owned()
    };
    let mut record = csv::StringRecord::new();
    let mut reader = || {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).delimiter(separator).buffer_capacity(row.len());
        builder.from_reader(row.as_bytes()).read_record(&mut record).is_ok()
    };
    let quotes = row.matches('"').count();
    if quotes > 0 && quotes.is_multiple_of(2) && reader() {
        record.iter().map(plain).collect()
    } else {
        row.split(char::from(separator)).map(plain).collect()
    }
}

/// Whether a line that starts in a quoted cell, or not, ends in one.
fn ends_in_quotes(line: &str, separator: u8, mut quoted: bool) -> bool {
    // A quote opens a cell at its start, and straight after a closing quote it opens it again.
    let mut may_open = !quoted;
    for byte in line.bytes() {
        (quoted, may_open) = match (quoted, byte) {
            (true, b'"') => (false, true),
            (false, b'"') => (may_open, false),
            _ => (quoted, !quoted && byte == separator),
        };
    }
    quoted
}

/// The separator that gives the most rows of one width; but tabs, if as many rows have them.
fn separator(head: &[u8]) -> u8 {
    let text = String::from_utf8_lossy(head);
    let rows = || text.split(['\n', '\r']).map(str::trim).filter(|row| !row.is_empty()).take(50);
    let widths = |separator| {
        Vec::from_iter(rows().map(|row| split(row, separator).len()).filter(|&width| width > 1))
    };
    let regularity = |widths: &Vec<usize>| {
        widths
            .iter()
            .map(|&width| (widths.iter().filter(|&&other| other == width).count(), width))
            .max()
    };
    let best = [b';', b',']
        .map(|mark| (mark, widths(mark)))
        .into_iter()
        .max_by_key(|(_, widths)| regularity(widths));
    best.filter(|(_, others)| others.len() > widths(b'\t').len()).map_or(b'\t', |best| best.0)
}

impl Table {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(path, input::open(path)?)
    }

    /// Reads `bytes`, naming `path` in errors.
    pub fn new(path: &Path, bytes: Bytes) -> Result<Self> {
        let (head, bytes) = input::peek(bytes, 1 << 16).map_err(Error::io(path))?;
        let mut first = Lines::new(path, Box::new(Cursor::new(head.clone())));
        if head.starts_with(b"PK\x03\x04") {
            return Err(Error::file(path, "this is a workbook or a zip; save it as CSV"));
        }
        // Excel may start a file with the line `sep=;`.
        let declared = match (first.advance_to_content()?, first.bytes()) {
            (true, &[b's', b'e', b'p', b'=', separator]) if separator.is_ascii() => Some(separator),
            _ => None,
        };
        let separator = declared.unwrap_or_else(|| separator(&head));
        let mut lines = Lines::new(path, bytes);
        if declared.is_some() {
            lines.advance_to_content()?;
        }
        Ok(Self { lines, separator, long_cells: false })
    }

    /// Lets a quoted cell run over several lines.
    pub fn with_long_cells(self) -> Self {
        Self { long_cells: true, ..self }
    }

    /// The next row that is not blank, without the empty cells at its end.
    pub fn next_row(&mut self) -> Result<Option<Vec<String>>> {
        while self.lines.advance_to_content()? {
            let mut row = self.lines.untrimmed()?.to_owned();
            let mut open = self.long_cells && ends_in_quotes(&row, self.separator, false);
            let first = self.lines.number();
            while open {
                if !self.lines.advance()? || self.lines.number() > first + CELL_LINES {
                    return Err(Error::line(self.lines.path(), first, "a quote is never closed"));
                }
                let more = self.lines.untrimmed()?;
                open = ends_in_quotes(more, self.separator, true);
                row.extend(["\n", more]);
            }
            let mut cells = split(&row, self.separator);
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1));
            if !cells.is_empty() {
                return Ok(Some(cells));
            }
        }
        Ok(None)
    }

    /// Parses every row. A title, of one cell a row, and a row that `is_header` may stand above.
    pub fn parse<T>(
        mut self,
        is_header: impl Fn(&[String]) -> bool,
        parse: impl Fn(&[String]) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let (mut rows, mut titles) = (Vec::new(), Vec::new());
        while let Some(cells) = self.next_row()? {
            match parse(&cells).map_err(|cause| self.error(cause)) {
                _ if rows.is_empty() && is_header(&cells) => titles.clear(),
                Ok(row) => rows.push(row),
                Err(fault) if rows.is_empty() && cells.len() == 1 && titles.len() < TITLE_ROWS => {
                    titles.push(fault);
                }
                Err(fault) => return Err(fault),
            }
        }
        titles.into_iter().next().filter(|_| rows.is_empty()).map_or(Ok(rows), Err)
    }

    /// The number of the line that the current row ends on.
    pub fn line(&self) -> usize {
        self.lines.number()
    }

    /// An error that names the current line.
    pub fn error(&self, cause: impl Display) -> Error {
        self.lines.error(cause)
    }
}

/// A cell's finite number, with a decimal point or a decimal comma.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

fn join(cells: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let escape = |cell: &str| {
        let flat =
            cell.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
        let flat = [if flat.trim().starts_with(FORMULA) { "'" } else { "" }, flat.trim()].concat();
        let plain = !flat.contains('"') && !flat.contains(separator);
        if plain { flat } else { format!("\"{}\"", flat.replace('"', "\"\"")) }
    };
    cells.into_iter().map(|cell| escape(cell.as_ref())).collect::<Vec<_>>().join(separator)
}

/// A tab-separated row in which every cell stays one cell of text, in a spreadsheet too.
///
/// ```
/// assert_eq!(ufet_core::table::row(["a\tb", "=1+1"]), "a b\t'=1+1");
/// ```
pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    join(cells, "\t")
}

/// Replaces the file at `path` with such rows, parted by commas if its name ends in `.csv`.
pub fn write(
    path: &Path,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> Result<()> {
    let separator = match path.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "csv" => ",",
        _ => "\t",
    };
    let mut output = Output::create(path)?;
    rows.into_iter().try_for_each(|cells| output.line(join(cells, separator)))?;
    output.commit()
}
