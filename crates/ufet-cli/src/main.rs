//! The `ufet` command: flags and glue over the library.

mod annotating;
mod bars;
mod commands;
mod files;
mod flags;
mod job;
mod pages;
mod server;
mod terminal;

use std::io::ErrorKind;

use clap::Parser;

/// Ultra-fine entity typing: what is this mention, out of 10,000 labels or your own?
#[derive(Parser)]
#[command(name = "ufet", version, propagate_version = true)]
#[command(after_help = "Try: ufet type \"[She] scored twice in the final.\"")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// The most threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    /// Show no progress
    #[arg(long, short, global = true)]
    quiet: bool,
}

/// It replaces `malloc` for libtorch too. glibc maps and faults in each large tensor afresh.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of a run whose output lacks something. clap takes 2 for wrong flags.
const INCOMPLETE: i32 = 3;

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    matches!(
        error.downcast_ref(),
        Some(ufet::core::Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe
    )
}

fn main() {
    let Cli { command, threads, quiet } = Cli::parse();
    let context = commands::Context { threads, bars: bars::Bars::new(quiet) };
    let outcome = command.run(&context);
    drop(context);
    let status = match outcome {
        Err(error) if error.is::<job::Incomplete>() => {
            terminal::say("warning", error);
            INCOMPLETE
        }
        Err(error) if !is_closed_pipe(&error) => {
            terminal::say("error", format_args!("{error:#}"));
            libc::EXIT_FAILURE
        }
        _ => libc::EXIT_SUCCESS,
    };
    // SAFETY: all output is flushed. This skips only libtorch's slow unregistering of its operators.
    unsafe { libc::_exit(status) }
}
