//! Replaces a folder of ours in one step.

use std::fs;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;
use ufet_core::Error;
use ufet_core::saved::Saved;

use crate::Result;

/// Refuses a place that holds anything but `ours`, the first of which must be a `Mark`.
pub(crate) fn check<Mark: Saved>(path: &Path, ours: &[&str]) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let marked = Mark::load(path.join(ours[0])).is_ok();
    for entry in fs::read_dir(path).map_err(Error::io(path))? {
        let name = entry.map_err(Error::io(path))?.file_name();
        if !marked || ours.iter().all(|our| name != *our) {
            let cause =
                format!("it holds {name:?}, which replacing it would lose; choose another folder");
            return Err(Error::file(path, cause).into());
        }
    }
    Ok(())
}

/// A temporary folder beside `path`.
pub(crate) fn beside(path: &Path) -> Result<TempDir> {
    let io = Error::io(path);
    let real = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(&io)?;
    let parent = real.parent().unwrap_or(&real);
    fs::create_dir_all(parent).map_err(&io)?;
    Ok(tempfile::Builder::new().prefix(".ufet-").tempdir_in(parent).map_err(&io)?)
}

/// Has `fill` write a fresh folder beside `path`, and then swaps the two.
pub(crate) fn replace<Mark: Saved>(
    path: &Path,
    ours: &[&str],
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    check::<Mark>(path, ours)?;
    let (io, scratch) = (Error::io(path), beside(path)?);
    let fresh = scratch.path().join("new");
    fs::create_dir(&fresh).map_err(&io)?;
    fill(&fresh)?;
    let Ok(real) = fs::canonicalize(path) else { return Ok(fs::rename(fresh, path).map_err(&io)?) };
    if renameat_with(CWD, &fresh, CWD, &real, RenameFlags::EXCHANGE).is_err() {
        // Network file systems cannot exchange. There, a failure must not delete either folder.
        let scratch = scratch.keep();
        fs::rename(&real, scratch.join("old")).map_err(&io)?;
        fs::rename(&fresh, &real).map_err(&io)?;
        fs::remove_dir_all(scratch).map_err(&io)?;
    }
    Ok(())
}
