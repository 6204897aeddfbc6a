//! Replaces a folder of ours in one step.

use std::fs;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use ufet_core::Error;

use crate::Result;

/// Refuses a place that holds anything but `ours`, whose first entry marks such a folder.
pub(crate) fn check(path: &Path, ours: &[&str]) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let entries = fs::read_dir(path).map_err(Error::io(path))?;
    for entry in entries {
        let name = entry.map_err(Error::io(path))?.file_name();
        if !path.join(ours[0]).is_file() || ours.iter().all(|our| name != *our) {
            let cause =
                format!("it holds {name:?}, which replacing it would lose; choose another folder");
            return Err(Error::file(path, cause).into());
        }
    }
    Ok(())
}

/// Has `fill` write a fresh folder beside `path`, and then swaps the two.
pub(crate) fn replace(
    path: &Path,
    ours: &[&str],
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    check(path, ours)?;
    let io = Error::io(path);
    fs::create_dir_all(path).map_err(&io)?;
    let real = fs::canonicalize(path).map_err(&io)?;
    let parent = real.parent().unwrap_or(&real);
    let scratch = tempfile::Builder::new().prefix(".ufet-").tempdir_in(parent).map_err(&io)?;
    let fresh = scratch.path().join("new");
    fs::create_dir(&fresh).map_err(&io)?;
    fill(&fresh)?;
    if renameat_with(CWD, &fresh, CWD, &real, RenameFlags::EXCHANGE).is_err() {
        // Network file systems cannot exchange. There, a failure must not delete either folder.
        let scratch = scratch.keep();
        fs::rename(&real, scratch.join("old"))
            .and_then(|()| fs::rename(&fresh, &real))
            .map_err(&io)?;
        fs::remove_dir_all(scratch).map_err(&io)?;
    }
    Ok(())
}
