//! Progress on standard error: a bar on a terminal, and a line now and then in a log.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ufet::core::Progress;

use crate::terminal;

const LOG_EVERY: Duration = Duration::from_secs(30);

struct State {
    stage: String,
    bar: ProgressBar,
    logged: Instant,
}

pub struct Bars(Option<Mutex<State>>);

impl Bars {
    pub fn new(quiet: bool) -> Self {
        let state =
            State { stage: String::new(), bar: ProgressBar::hidden(), logged: Instant::now() };
        Self((!quiet).then(|| Mutex::new(state)))
    }

    /// Takes the current bar off the screen.
    pub fn clear(&self) {
        if let Some(state) = &self.0 {
            state.lock().unwrap_or_else(PoisonError::into_inner).bar.finish_and_clear();
        }
    }
}

impl Progress for Bars {
    fn report(&self, stage: &str, done: u64, total: u64) {
        let Some(state) = &self.0 else { return };
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.stage != stage || state.bar.is_finished() {
            state.bar.finish_and_clear();
            let template = match total {
                0 => "{msg}: {human_pos} ({elapsed})",
                _ => "{msg} {wide_bar} {human_pos}/{human_len} ({eta} left)",
            };
            let style = ProgressStyle::with_template(template).expect("the templates are valid");
            let bar = ProgressBar::new(total).with_style(style).with_message(stage.to_owned());
            state.bar = bar.with_finish(ProgressFinish::AndClear);
            // A stage that goes on after another must not count its earlier work as instant.
            state.bar.set_position(done);
            state.bar.reset_eta();
            state.stage = stage.into();
        }
        state.bar.set_position(done);
        if done == total {
            state.bar.finish_and_clear();
        } else if state.bar.is_hidden() && state.logged.elapsed() > LOG_EVERY {
            let of = if total > 0 { format!(" of {total}") } else { String::new() };
            terminal::say(stage, format_args!("{done}{of}"));
            state.logged = Instant::now();
        }
    }
}
