//! The state of a run, kept so that a killed one can go on.

use std::path::Path;

use serde::{Deserialize, Serialize};
use ufet_core::metrics::Measures;
use ufet_core::saved::Saved;
use ufet_model::Weights;

use crate::{Result, folder};

const FILES: [&str; 3] = ["checkpoint.json", "state.safetensors", "best.safetensors"];

/// How far a run has come.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Position {
    /// Stands for the data and settings. Another run's checkpoint is not used.
    pub fingerprint: String,
    pub steps: usize,
    /// The dev scores of the finished epochs.
    pub epochs: Vec<Measures>,
}

impl Saved for Position {
    const KIND: &'static str = "checkpoint";
    const VERSION: u32 = 1;
}

pub(super) struct Checkpoint {
    pub position: Position,
    pub state: Weights,
    pub best: Weights,
}

/// The checkpoint of the run with this fingerprint, if `path` holds one.
pub(super) fn load(path: &Path, fingerprint: &str) -> Result<Option<Checkpoint>> {
    folder::check::<Position>(path, &FILES)?;
    let [position, state, best] = FILES.map(|name| path.join(name));
    let position = position.is_file().then(|| Position::load(position)).transpose()?;
    let Some(position) = position.filter(|position| position.fingerprint == fingerprint) else {
        return Ok(None);
    };
    Ok(Some(Checkpoint { position, state: Weights::load(&state)?, best: Weights::load(&best)? }))
}

pub(super) fn save(
    path: &Path,
    position: &Position,
    state: &Weights,
    best: &Weights,
) -> Result<()> {
    folder::replace::<Position>(path, &FILES, |fresh| {
        position.save(fresh.join(FILES[0]))?;
        state.save(&fresh.join(FILES[1]))?;
        Ok(best.save(&fresh.join(FILES[2]))?)
    })
}

pub(super) fn clear(path: &Path) -> Result<()> {
    if path.exists() {
        folder::check::<Position>(path, &FILES)?;
        std::fs::remove_dir_all(path).map_err(ufet_core::Error::io(path))?;
    }
    Ok(())
}
