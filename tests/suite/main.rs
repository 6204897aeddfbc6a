//! Tests across the crates, in one executable since each one that links libtorch is slow to build.
//!
//! Those marked as ignored run when `UFET_DATA` is set; `cargo xtask cuda` runs the GPU's.

mod annotating;
#[cfg(feature = "linalg")]
mod blas;
mod builtin;
mod cli;
mod cuda;
mod fixtures;
mod fuzzed;
mod hub;
mod inputs;
mod mishaps;
mod models;
mod public_data;
mod reference;
mod server;
mod tiny;
mod training;

use std::path::PathBuf;

/// A file of the public data sets.
fn data(file: &str) -> PathBuf {
    let path =
        PathBuf::from(std::env::var_os("UFET_DATA").expect("UFET_DATA is not set")).join(file);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The largest difference between two lists of rows.
fn gap(a: &[Vec<f32>], b: &[Vec<f32>]) -> f32 {
    let (a, b) = (a.concat(), b.concat());
    assert!(a.len() == b.len() && !a.is_empty());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

/// Whether `condition` comes true within a minute.
fn eventually(condition: impl Fn() -> bool) -> bool {
    let pause = |_: &u32| std::thread::sleep(std::time::Duration::from_millis(10));
    (0..6000).inspect(pause).any(|_| condition())
}

/// The message of an expected failure.
fn failure<T, E: ToString>(result: Result<T, E>) -> String {
    result.err().expect("it should fail").to_string()
}
