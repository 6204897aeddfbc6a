//! Links an executable to libtorch, so that it starts with no `LD_LIBRARY_PATH` and keeps CUDA.
//!
//! Call [`libtorch`] from the build script of any package that depends directly on `ufet`,
//! `ufet-model` or `torch-sys`:
//!
//! ```
//! // in build.rs, inside `fn main`
//! ufet_link::libtorch();
//! ```

use std::{env, fs};

/// Where each package that a caller may depend on publishes libtorch's folder.
const SOURCES: [&str; 3] =
    ["DEP_TCH_LIBTORCH_LIB", "DEP_UFET_MODEL_LIBTORCH_LIB", "DEP_UFET_LIBTORCH_LIB"];

/// Emits the linker arguments for this package's binaries, tests, examples and benchmarks.
///
/// It emits nothing in a build without libtorch, such as one with the `doc-only` feature.
pub fn libtorch() {
    println!("cargo::rerun-if-changed=build.rs");
    // A wheel finds NVIDIA's libraries by relative path, so links must be resolved.
    let Some(folder) = SOURCES.iter().find_map(|name| fs::canonicalize(env::var_os(name)?).ok())
    else {
        return;
    };
    println!("cargo::metadata=libtorch_lib={}", folder.display());
    println!("cargo::rustc-env=UFET_LIBTORCH={}", folder.display());
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // No symbol of libtorch_cuda is named, so the linker would otherwise drop it.
        println!("cargo::rustc-link-arg=-Wl,--no-as-needed");
    }
    println!("cargo::rustc-link-arg=-ltorch");
}
