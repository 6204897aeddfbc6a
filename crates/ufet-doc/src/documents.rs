//! Plain documents, from text files, folders, JSON Lines and LTF.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use ufet_core::input::{self, Lines};
use ufet_core::{Error, Id, Result};
use walkdir::WalkDir;

use crate::ltf;

/// What a folder's documents end in, perhaps before `.gz`. The longest match leaves the id.
const ENDINGS: [&str; 10] =
    [".rsd.txt", ".ltf.xml", ".txt", ".text", ".rsd", ".md", ".ltf", ".jsonl", ".ndjson", ".json"];

/// A text with a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Document {
    /// The id that its file gives it, or else the file's name without its ending; the path, if
    /// several files have that name.
    pub id: String,
    /// Its text, with its own line ends. Offsets point into this.
    pub text: String,
}

impl Document {
    /// The longest document, in bytes.
    pub const MAX_BYTES: usize = input::MAX_LINE;
}

/// A file's name without its ending, and the ending if it is a document's.
fn stem(path: &Path) -> (String, Option<&'static str>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let lower = name.to_ascii_lowercase();
    let lower = lower.strip_suffix(".gz").unwrap_or(&lower);
    let ending = ENDINGS.into_iter().find(|ending| lower.ends_with(ending));
    (name[..lower.len() - ending.map_or(0, str::len)].into(), ending)
}

/// Streams the documents of some files. After an error it goes on with the next record or file.
pub struct Documents {
    /// Each with its id.
    files: VecDeque<(PathBuf, String)>,
    passed_over: Vec<PathBuf>,
    /// The JSON Lines being read, their file's id, and the records read so far.
    records: Option<(Lines, String, usize)>,
    pending: std::vec::IntoIter<Document>,
}

impl Documents {
    /// Takes files, `-` for standard input, and folders, whose documents are read in name order.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let (mut files, mut passed_over) = (Vec::<PathBuf>::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            if path == Path::new("-") || !path.metadata().map_err(Error::io(path))?.is_dir() {
                files.push(path.into());
                continue;
            }
            let before = files.len();
            let walk = WalkDir::new(path).follow_links(true).min_depth(1).sort_by_file_name();
            let shown = |e: &walkdir::DirEntry| !e.file_name().as_encoded_bytes().starts_with(b".");
            for entry in walk.into_iter().filter_entry(shown) {
                let entry = entry.map_err(|cause| Error::file(path, cause))?;
                let list = if Self::takes(entry.path()) { &mut files } else { &mut passed_over };
                list.extend(entry.file_type().is_file().then(|| entry.into_path()));
            }
            if files.len() == before {
                return Err(Error::file(
                    path,
                    format!("no file in it ends in {}", ENDINGS.join(" ")),
                ));
            }
        }
        let mut uses = HashMap::<_, usize>::new();
        files.iter().for_each(|path| *uses.entry(stem(path).0).or_default() += 1);
        let named = |path: PathBuf| match stem(&path).0 {
            id if uses[&id] == 1 => (path, id),
            id => (path.clone(), path.with_file_name(id).display().to_string()),
        };
        Ok(Self {
            files: files.into_iter().map(named).collect(),
            passed_over,
            records: None,
            pending: Vec::new().into_iter(),
        })
    }

    /// Whether a file of this name in a folder is read.
    pub fn takes(path: &Path) -> bool {
        stem(path).1.is_some()
    }

    /// The files that are still to be read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|(path, _)| path)
    }

    /// The files in folders whose endings are not those of documents.
    pub fn passed_over(&self) -> &[PathBuf] {
        &self.passed_over
    }

    fn start(&mut self, path: &Path, id: String) -> Result<()> {
        let (head, bytes) = input::peek(input::open(path)?, 512).map_err(Error::io(path))?;
        let (head, (name, ending)) = (head.trim_ascii_start().to_ascii_lowercase(), stem(path));
        let starts =
            |starts: &[&str]| starts.iter().any(|start| head.starts_with(start.as_bytes()));
        let is_table = [".csv", ".tsv"].iter().any(|table| name.to_lowercase().ends_with(table));
        if starts(&["%pdf-", "pk\x03\x04", "{\\rtf", "<!doctype html", "<html"])
            || (is_table && ending.is_none())
        {
            let cause = "this is a table, a web page, or a PDF, office or zip file; give plain text, or JSON Lines of documents";
            return Err(Error::file(path, cause));
        } else if ending.is_some_and(|ending| ending.contains("json")) || starts(&["{\"", "{ \""]) {
            self.records = Some((Lines::new(path, bytes), id, 0));
            return Ok(());
        }
        let bytes = input::read_all(path, bytes, Document::MAX_BYTES as u64)?;
        let text = input::text(&bytes).map_err(|cause| Error::file(path, cause))?;
        self.pending = match ending
            .map_or(starts(&["<?xml", "<lctl_text"]), |ending| ending.contains("ltf"))
        {
            true => ltf::read(text).map_err(|cause| Error::file(path, cause))?,
            false => vec![Document { id, text: text.into() }],
        }
        .into_iter();
        Ok(())
    }

    fn read(&mut self) -> Result<Option<Document>> {
        #[derive(Deserialize)]
        struct Record {
            id: Option<Id>,
            text: String,
        }
        loop {
            if let Some(document) = self.pending.next() {
                return Ok(Some(document));
            }
            if let Some((lines, file, count)) = &mut self.records {
                *count += 1;
                if let Some(Record { id, text }) = lines.next_json()? {
                    let numbered = || format!("{file}-{}", *count - 1);
                    return Ok(Some(Document { id: id.map_or_else(numbered, |id| id.0), text }));
                }
                self.records = None;
            }
            let Some((path, id)) = self.files.pop_front() else { return Ok(None) };
            self.start(&path, id)?;
        }
    }
}

impl Iterator for Documents {
    type Item = Result<Document>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
