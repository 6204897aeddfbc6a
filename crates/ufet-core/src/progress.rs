/// Receives reports from long work. `()` ignores them, and any matching closure receives them.
pub trait Progress: Sync {
    /// `done` of the `total` units of `stage` are finished. A total of 0 means unknown.
    fn report(&self, stage: &str, done: u64, total: u64);
}

impl Progress for () {
    fn report(&self, _: &str, _: u64, _: u64) {}
}

impl<F: Fn(&str, u64, u64) + Sync> Progress for F {
    fn report(&self, stage: &str, done: u64, total: u64) {
        self(stage, done, total);
    }
}
