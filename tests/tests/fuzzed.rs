//! Every input on which a fuzz target once failed.

use ose_verify_tests::{data_files, invariants};

#[test]
fn each_holds_every_invariant() {
    for target in data_files("fuzz") {
        for input in data_files(target.to_str().unwrap()) {
            println!("{}", input.display());
            let bytes = std::fs::read(input).unwrap();
            use invariants::*;
            for invariant in [walker, image, print_then_encode, diff, notation, framings] {
                invariant(&bytes);
            }
        }
    }
}
