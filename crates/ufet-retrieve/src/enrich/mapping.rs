use std::collections::HashMap;
use std::path::Path;

use oxrdf::NamedNode;
use ufet_core::table::{self, Table};

use crate::Result;

const HEADER: [&str; 3] = ["source", "type", "class"];

/// Which classes of which source stand for each type: a table of source, type and class IRI.
///
/// A type may have several rows, or one with no class, which keeps it from being matched again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mapping {
    /// With any further cells that the user wrote.
    rows: Vec<Vec<String>>,
    classes: HashMap<[String; 2], Vec<String>>,
}

impl Mapping {
    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let is_header = |cells: &[String]| {
            cells.len() > 2 && cells.iter().zip(HEADER).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let checked = |cells: &[String]| {
            let mut cells = cells.to_vec();
            if cells.len() < 2 {
                return Err("expected a source, a type and a class".into());
            }
            cells.resize(cells.len().max(3), String::new());
            cells[2] = cells[2].trim_matches(['<', '>']).into();
            if !cells[2].is_empty()
                && (!cells[2].contains("://") || NamedNode::new(&cells[2]).is_err())
            {
                return Err(format!("expected a class's whole IRI, found {:?}", cells[2]));
            }
            Ok(cells)
        };
        let mut mapping = Self::default();
        Table::open(path.as_ref())?
            .parse(is_header, checked)?
            .into_iter()
            .for_each(|row| mapping.push(row));
        Ok(mapping)
    }

    /// Replaces the file at `path`, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let header = HEADER.map(String::from).to_vec();
        Ok(table::write(path.as_ref(), [&header].into_iter().chain(&self.rows))?)
    }

    /// Adds a class to a type, or "" for none.
    pub fn add(&mut self, source: &str, label: &str, class: &str) {
        self.push([source, label, class].map(String::from).into());
    }

    fn push(&mut self, row: Vec<String>) {
        let classes = self.classes.entry([row[0].clone(), row[1].clone()]).or_default();
        classes.extend(Some(row[2].clone()).filter(|class| !class.is_empty()));
        self.rows.push(row);
    }

    /// A type's classes in a source, if it has a row.
    pub fn classes(&self, source: &str, label: &str) -> Option<&[String]> {
        self.classes.get(&[source, label].map(String::from)).map(Vec::as_slice)
    }
}
