//! The binary starts on its own, and explains itself.

use std::process::Command;

#[test]
fn every_command_has_help_and_a_version() {
    for command in [
        "type",
        "train",
        "eval",
        "embed",
        "cluster",
        "neighbours",
        "augment",
        "post",
        "score",
        "denoise",
        "train-nli",
        "annotate",
        "serve",
        "view",
        "enrich",
        "index",
        "train-tagger",
        "export",
        "doctor",
    ] {
        for (flag, expected) in [("--help", "Usage"), ("--version", env!("CARGO_PKG_VERSION"))] {
            let mut ufet = Command::new(env!("CARGO_BIN_EXE_ufet"));
            let output = ufet.args([command, flag]).env_remove("LD_LIBRARY_PATH").output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{command} {flag}");
        }
    }
}
