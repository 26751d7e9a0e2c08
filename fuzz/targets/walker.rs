#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ose_verify_tests::invariants::walker(bytes));
