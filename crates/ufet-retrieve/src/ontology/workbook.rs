//! The rows of an xlsx workbook.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::Path;

use calamine::{DataType, Reader, SheetVisible, Xlsx};
use ufet_core::input::{self, Bytes};
use ufet_core::{Error, Result};
use zip::ZipArchive;

use super::rows::Rows;

/// The most that a workbook holds once it is unpacked, and the most columns that are read.
const MAX_BYTES: u64 = 256 << 20;
const MAX_COLUMNS: usize = 100;

pub(super) fn read(path: &Path, bytes: Bytes) -> Result<Rows> {
    let file = input::read_all(path, bytes, MAX_BYTES)?;
    sheet(&file).map_err(|cause| Error::file(path, format!("as an xlsx workbook: {cause}")))
}

/// The one sheet with content, or else the one that is named for entities.
fn sheet(file: &[u8]) -> Result<Rows, Box<dyn std::error::Error>> {
    // The sizes that a zip declares may be false, so its members are measured.
    let (mut archive, mut room) = (ZipArchive::new(Cursor::new(file))?, MAX_BYTES);
    for at in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(at)?.take(room + 1), &mut io::sink())?;
        room =
            room.checked_sub(size).ok_or(format!("it is over {} MiB unpacked", MAX_BYTES >> 20))?;
    }
    let mut book = Xlsx::new(Cursor::new(file))?;
    let visible =
        book.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut names: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    if let Some(at) = names.iter().position(|name| name.to_lowercase().starts_with("entit")) {
        names = vec![names.swap_remove(at)];
    }
    let mut sheets = Vec::new();
    for name in &names {
        // Cell by cell, since a dense range would reach to the furthest one.
        let (mut cells, mut rows) =
            (book.worksheet_cells_reader(name)?, BTreeMap::<_, Vec<_>>::new());
        while let Some(cell) = cells.next_cell()? {
            let (line, column) =
                (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
            let text = cell.get_value().as_string().unwrap_or_default();
            if column < MAX_COLUMNS && !text.trim().is_empty() {
                let row = rows.entry(line).or_default();
                row.resize(row.len().max(column + 1), String::new());
                row[column] = text.trim().into();
            }
        }
        sheets.extend(Some(Vec::from_iter(rows)).filter(|rows| !rows.is_empty()));
    }
    match sheets.len() {
        0 | 1 => Ok(sheets.pop().unwrap_or_default()),
        _ => Err(format!("it has the sheets {names:?}; name the one to read \"entities\"").into()),
    }
}
