//! The command's readers of text, on real files that are damaged at random.

use std::fs;
use std::path::Path;

use ose_verify::invariants;

const FILES: [&str; 6] = [
    "sample/cases/generated.osetest",
    "sample/cases/stack.osetest",
    "sample/cases/vm.osetest",
    "sample/cases/wire.osetest",
    "sample/fixtures/context.rs",
    "sample/fixtures/ose_test_bundle_literal.h",
];

#[test]
fn any_text_is_read_or_refused_and_what_is_read_prints_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for file in FILES {
        let whole =
            fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(file)).unwrap();
        invariants::case_file(&whole);
        for _ in 0..25 {
            let mut bytes = whole.clone();
            let start = random.usize(..bytes.len() - 9);
            let pasted = random.usize(..whole.len() - 9);
            bytes.splice(
                start..start + random.usize(..9),
                whole[pasted..][..random.usize(..9)].iter().copied(),
            );
            invariants::case_file(&bytes);
            invariants::literal(&bytes);
        }
    }
}

#[test]
fn what_once_failed_a_fuzz_target_holds() {
    let inputs = |target| {
        let folder = format!("{}/../tests/data/fuzz/{target}", env!("CARGO_MANIFEST_DIR"));
        std::fs::read_dir(folder).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap())
    };
    inputs("paste").for_each(|bytes| ose_input::invariants::paste(&bytes));
    inputs("capture").for_each(|bytes| ose_input::invariants::capture(&bytes));
}

#[test]
fn any_bytes_come_back_from_their_pastes_and_their_literals() {
    let mut random = fastrand::Rng::with_seed(2);
    for len in 0..200 {
        let bytes: Vec<_> =
            (0..len).map(|_| if random.bool() { random.u8(..) } else { 0 }).collect();
        ose_input::invariants::paste(&bytes);
        invariants::literal(&bytes);
    }
}
