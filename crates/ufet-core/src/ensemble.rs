use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{Error, Id, LabelSet, Result, ScoreFile, Scores};

/// Streams the mean of several models' score files, whose rows are for the same mentions.
pub struct Ensemble<'a>(Vec<(PathBuf, ScoreFile<'a>)>);

impl<'a> Ensemble<'a> {
    /// Opens each file as [`ScoreFile::open`] does. One file alone passes unchanged.
    pub fn open(paths: &[impl AsRef<Path>], labels: &'a LabelSet, domains: usize) -> Result<Self> {
        let open = |path: &Path| Ok((path.into(), ScoreFile::open(path, labels, domains)?));
        paths.iter().map(|path| open(path.as_ref())).collect::<Result<_>>().map(Self)
    }

    /// The scored labels met so far that are not in the label set, and were passed over.
    pub fn unknown_labels(&self) -> BTreeSet<&String> {
        self.0.iter().flat_map(|(_, file)| file.unknown_labels()).collect()
    }

    fn read(&mut self) -> Result<Option<(Option<Id>, Scores<'static>)>> {
        let (mut shared, mut all) = (None, Vec::new());
        for (at, (path, file)) in self.0.iter_mut().enumerate() {
            let agrees = |id: &Option<Id>| id.is_none() || shared.is_none() || *id == shared;
            match file.next().transpose()? {
                None if all.is_empty() => {}
                Some((id, scores)) if all.len() == at && agrees(&id) => {
                    shared = shared.or(id);
                    all.push(scores);
                }
                _ => {
                    return Err(Error::file(
                        path,
                        "its rows are not those of the other score files",
                    ));
                }
            }
        }
        let mean = if all.len() > 1 { Some(Scores::mean(&all)) } else { all.pop() };
        Ok(mean.map(|scores| (shared, scores)))
    }
}

impl Iterator for Ensemble<'_> {
    type Item = Result<(Option<Id>, Scores<'static>)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
