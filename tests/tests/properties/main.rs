//! Seeded properties that tie the writer, the reader and `rosc` together.

mod tree;

use ose_validate::{Dialect, show, validate};
use ose_verify_tests::invariants;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tree::tree;

fn config() -> Config {
    Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(0x05c),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A valid packet with a few bytes changed, and perhaps cut short.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![
        any::<u8>(),
        proptest::sample::select(b"\0\0\x04\x08\x0c\xff,#/[]bsiCkHS".to_vec())
    ];
    (tree(), vec((any::<Index>(), byte), 1..4), proptest::option::weighted(0.2, any::<Index>()))
        .prop_map(|(tree, edits, cut)| {
            let mut bytes = tree.built().encode().unwrap();
            for (index, byte) in edits {
                *index.get_mut(&mut bytes) = byte;
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            bytes
        })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_tree_encodes_to_bytes_that_validate(tree in tree()) {
        let bytes = tree.built().encode().unwrap();
        prop_assert!(validate(&bytes, Dialect::Osc).is_ok());
        prop_assert!(validate(&bytes, Dialect::Ose).is_clean());
    }

    #[test]
    fn the_parser_the_builder_and_rosc_agree(tree in tree()) {
        let built = tree.built().encode().unwrap();
        prop_assert_eq!(&ose_ctosc::encode(&tree.notation()).unwrap(), &built);
        prop_assert_eq!(&rosc::encoder::encode(&tree.rosc()).unwrap(), &built);
    }

    #[test]
    fn a_valid_packet_prints_with_no_modifier(tree in tree()) {
        let bytes = tree.built().encode().unwrap();
        let text = show(&bytes).to_string();
        prop_assert!([" raw(", "(raw(", " pad(", " size(", " tags("].iter().all(|modifier| !text.contains(modifier)), "{}", text);
        invariants::print_then_encode(&bytes);
    }

    #[test]
    fn any_bytes_print_as_notation_for_the_same_bytes(bytes in prop_oneof![4 => damaged(), 1 => vec(any::<u8>(), 0..64)]) {
        invariants::print_then_encode(&bytes);
        invariants::walker(&bytes);
        invariants::framings(&bytes);
    }

    #[test]
    fn a_diff_is_short_and_finds_every_difference(tree in tree(), other in damaged(), index: Index, flip in 1..=255_u8) {
        let bytes = tree.built().encode().unwrap();
        let mut flipped = bytes.clone();
        *index.get_mut(&mut flipped) ^= flip;
        invariants::diff_between(&bytes, &flipped);
        invariants::diff_between(&flipped, &bytes);
        invariants::diff_between(&bytes, &other);
    }
}

/// rustc has to run the macro, so the random trees become a program.
#[test]
fn the_macro_agrees_with_the_builder() {
    let mut runner = TestRunner::new(config());
    let assertion = |tree: tree::Tree| {
        format!(
            "assert_eq!(&ose_fixtures::osc! {{ {} }}, b\"{}\");\n",
            tree.notation(),
            tree.built().encode().unwrap().escape_ascii()
        )
    };
    let assertions: String =
        (0..200).map(|_| assertion(tree().new_tree(&mut runner).unwrap().current())).collect();
    let program = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("random_trees.rs");
    std::fs::write(&program, format!("fn main() {{\n{assertions}}}\n")).unwrap();
    trybuild::TestCases::new().pass(program);
}
