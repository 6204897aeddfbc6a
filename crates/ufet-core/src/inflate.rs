//! Decompression that refuses a file which grows beyond reason.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::input::Bytes;

/// A stream may grow to this many bytes, or else to [`RATIO`] times its compressed size.
const FREE: u64 = 128 << 20;
const RATIO: u64 = 500;

struct Counted(Bytes, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| {
            self.1.fetch_add(count as u64, Ordering::Relaxed);
        })
    }
}

struct Bounded {
    inflated: Counted,
    compressed: Arc<AtomicU64>,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let [given, taken] =
            [&self.inflated.1, &self.compressed].map(|n| n.load(Ordering::Relaxed));
        if given > FREE.max(RATIO * taken) {
            let cause = format!("it grows over {RATIO} times when decompressed; unpack it first");
            return Err(io::Error::other(cause));
        }
        self.inflated.read(buffer)
    }
}

/// Reads `compressed` through the decoder that `decoder` makes, within the limit on growth.
pub fn inflate<R: Read + Send + 'static>(compressed: Bytes, decoder: fn(Bytes) -> R) -> Bytes {
    let taken = Arc::<AtomicU64>::default();
    let decoder = decoder(Box::new(Counted(compressed, taken.clone())));
    Box::new(Bounded { inflated: Counted(Box::new(decoder), Arc::default()), compressed: taken })
}
