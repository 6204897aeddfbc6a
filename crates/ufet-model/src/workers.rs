//! The threads that run a model, arranged so that libtorch's and ours never compete.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

pub(crate) struct Workers {
    /// One thread whose libtorch operations spread over every core: for a lone batch.
    solo: ThreadPool,
    /// A thread for each core, each with a batch of its own and no waiting on the others.
    crew: ThreadPool,
    /// Two threads with half the cores each: for the halves of a training batch.
    pair: ThreadPool,
    /// Callers take turns, so that the thread limit holds however many there are.
    turn: Mutex<()>,
}

fn pool(threads: usize, torch_threads: usize) -> Result<ThreadPool> {
    let start = move |_| {
        // The first call fixes this thread's default, which would otherwise undo the second.
        tch::get_num_threads();
        tch::set_num_threads(torch_threads as i32);
    };
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(start)
        .build()
        .map_err(Error::invalid)
}

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        Ok(Self {
            solo: pool(1, threads)?,
            crew: pool(threads, 1)?,
            pair: pool(threads.min(2), (threads / 2).max(1))?,
            turn: Mutex::new(()),
        })
    }

    pub fn count(&self) -> usize {
        self.crew.current_num_threads()
    }

    /// Runs `work` with libtorch on all threads.
    pub fn solo<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        self.solo.install(work)
    }

    /// Runs `work` with rayon on all threads.
    pub fn crew<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        self.crew.install(work)
    }

    /// Maps heavy work over one or two `items`, which share the threads evenly.
    pub fn share<I: Send, T: Send>(
        &self,
        items: Vec<I>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let pool = if items.len() == 1 { &self.solo } else { &self.pair };
        pool.install(|| items.into_par_iter().map(&work).collect())
    }

    /// Maps light work over `items`, in parallel unless there is just one.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        match items {
            [only] => Ok(vec![work(only)?]),
            _ => self.crew(|| items.par_iter().map(&work).collect()),
        }
    }
}
