#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ufet_fuzz::records(bytes));
