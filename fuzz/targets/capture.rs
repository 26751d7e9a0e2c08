#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ose_input::invariants::capture(bytes));
