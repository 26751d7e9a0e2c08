//! Bundles, status words and results that a test expects.

use ose_ctosc::{Bundle, ImageBuilder, Message};
use ose_layout::Layout;

use super::*;

#[test]
fn the_working_bundle_must_be_as_expected_to_the_byte() {
    let trial = context(&[1]).expect_bundle("bundle", bundle(&[1, 2]));
    trial.assert_accepts(puts("/cx", bundle(&[1, 2])));

    let failure = trial.rejects(puts("/cx", bundle(&[1, 3])));
    assert_eq!(titles(&failure), ["the working bundle is not as expected:"]);
    assert_eq!(harm(&failure), Harm::WrongResult);
    assert_eq!(failure.watchpoint(), write_in((SECOND, SECOND + 16), SECOND + INT + 3, 1));
}

#[test]
fn a_bundle_that_is_only_too_long_or_too_short_is_blamed_on_its_size_word() {
    let trial = context(&[1]).expect_bundle("bundle", bundle(&[1, 2]));
    for found in [&[1][..], &[1, 2, 3]] {
        let failure = trial.rejects(puts("/cx", bundle(found)));
        assert_eq!(failure.watchpoint(), write(WORKING - SIZE, 4));
    }
}

#[test]
fn an_anonymous_address_is_not_called_malformed() {
    let anonymous = |int| Bundle::new().element(Message::new("").arg(int)).encode().unwrap();
    let failure = context_of(&anonymous(1)).expect_bundle("bundle", anonymous(2)).rejects(nothing);
    assert_eq!(titles(&failure), ["the working bundle is not as expected:"]);
    assert!(!failure.to_string().contains("malformed"), "{failure}");
}

#[test]
fn a_register_is_expected_by_its_name_or_its_address() {
    for name in ["stack", "/_s"] {
        let trial = vm(&[]).expect_bundle(name, bundle(&[1]));
        trial.assert_accepts(puts("/_s", bundle(&[1])));
        assert_eq!(
            titles(&trial.rejects(nothing)),
            ["the bundle of context /_s (stack) is not as expected:"]
        );
    }
}

#[test]
fn a_bundle_that_cannot_be_read_is_not_as_expected() {
    let trial = context(&[]).allow(Rule::ContextBundleSize).expect_bundle("bundle", bundle(&[]));
    let failure = trial.rejects(sets(WORKING - SIZE, 3));
    assert_eq!(titles(&failure), ["the working bundle cannot be read"]);
}

#[test]
fn nothing_can_be_expected_of_a_place_that_is_not_there() {
    assert_eq!(
        titles(&context(&[]).expect_bundle("stack", bundle(&[])).rejects(nothing)),
        ["there is no register \"stack\": the image is a context, not a VM"]
    );
    assert_eq!(
        titles(&context(&[]).expect_bundle("status", bundle(&[])).rejects(nothing)),
        ["there is no register \"status\""]
    );
}

#[test]
fn a_context_is_missing_only_if_the_call_neither_found_nor_made_it() {
    fn missing(trial: Trial, work: impl Fn(&mut [u8])) -> Option<String> {
        trial.judge().missing_context(&trial.returning(work), &trial.expectations)
    }
    let of_nested = |trial: Trial| trial.expect_bundle("/_x", bundle(&[]));
    let why = Some("there is no register \"/_x\": the image is a context, not a VM".to_owned());
    assert_eq!(missing(of_nested(context(&[])), nothing), why);
    assert_eq!(missing(context(&[]).expect_status("/_x", 0), nothing), why);
    assert_eq!(missing(of_nested(context(&[])), puts("/cx", nest())), None);
    assert_eq!(missing(of_nested(context_of(&nest())), puts("/cx", bundle(&[]))), None);
    assert_eq!(missing(context(&[]).expect(Expectation::Unchanged), nothing), None);
    assert_eq!(missing(of_nested(bare(&[])), nothing), None);
}

#[test]
fn the_status_must_be_as_expected() {
    let trial = context(&[]).expect_status("bundle", 2);
    trial.assert_accepts(sets(WORKING - STATUS, 2));

    let failure = trial.rejects(sets(WORKING - STATUS, 3));
    assert_eq!(failure.to_string(), "the status is 3; expected 2\n");
    assert_eq!(harm(&failure), Harm::WrongResult);
    assert_eq!(failure.watchpoint(), write(WORKING - STATUS, 4));
}

#[test]
fn a_register_has_a_status_of_its_own() {
    let trial = vm(&[]).expect_status("stack", -1);
    trial.assert_accepts(sets(STACK - STATUS, -1));
    let failure = trial.rejects(nothing);
    assert_eq!(titles(&failure), ["the status of context /_s (stack) is 0; expected -1"]);
    assert_eq!(failure.watchpoint(), write(STACK - STATUS, 4));
}

#[test]
fn a_status_in_the_other_byte_order_fails_and_says_so() {
    let failure = |expected, found| {
        context(&[]).expect_status("bundle", expected).rejects(sets(WORKING - STATUS, found))
    };
    let swapped = i32::swap_bytes;
    assert_eq!(failure(1, swapped(1)).summary(), "the status is swapped(1); expected 1");
    assert_eq!(failure(swapped(255), 255).summary(), "the status is 255; expected swapped(255)");
    assert_eq!(failure(256, swapped(256)).summary(), "the status is 65536; expected 256");
    assert_says(&failure(1, swapped(1)), "help: it is merely byte-swapped");
}

#[test]
fn no_status_can_be_expected_where_there_is_none() {
    let old = Layout::builtin("libose-2021").unwrap();
    let subject = Subject::image(ImageBuilder::context(&old).build().unwrap(), &old);
    let titles = |trial: Trial| titles(&trial.expect_status("bundle", 0).rejects(nothing));
    assert_eq!(titles(Trial::of(subject)), ["a context of libose-2021 has no status"]);
    assert_eq!(titles(bare(&[])), ["only a fixture has a status"]);
}

#[test]
fn a_bare_bundle_must_be_as_expected() {
    let trial = bare(&[1]).expect_bundle("bundle", bundle(&[2]));
    trial.assert_accepts(sets(32, 2));

    let failure = trial.rejects(nothing);
    assert_eq!(titles(&failure), ["the bundle is not as expected:"]);
    assert_eq!(failure.watchpoint(), write_in((20, 36), 35, 1));
}

#[test]
fn a_bare_bundle_ends_where_its_size_word_says() {
    let trial = bare(&[1]).expect_bundle("bundle", bundle(&[]));
    trial.assert_accepts(sets(0, 16));
    assert_eq!(trial.rejects(nothing).watchpoint(), write(0, 4));
    for size in [33, -1] {
        assert_eq!(
            titles(&trial.rejects(sets(0, size))),
            [format!("the bundle's size word is {size}, and 32 bytes follow it")]
        );
    }
}

#[test]
fn a_bare_bundle_has_no_registers_and_a_null_pointer_no_bundle() {
    for (trial, name) in [(bare(&[]), "stack"), (null(), "bundle")] {
        assert_eq!(
            titles(&trial.expect_bundle(name, bundle(&[])).rejects(nothing)),
            [format!("the call was given no {name} to expect anything of")]
        );
    }
}

#[test]
fn a_result_is_as_wrong_as_the_judge_is_told() {
    null().expect(Expectation::Result(None)).assert_accepts(nothing);
    assert_eq!(titles(&null().wrong_result("it returned 1").rejects(nothing)), ["it returned 1"]);
}

#[test]
fn unmet_expectations_come_first_then_findings_then_other_changes() {
    let trial = context(&[1]).wrong_result("it returned 1").expect_status("bundle", 2);
    let failure = trial.rejects(both(pokes(FREE, 1), sets(FIRST + INT, 2)));
    assert_eq!(
        titles(&failure),
        [
            "it returned 1",
            "the status is 0; expected 2",
            INVALID,
            "the working bundle changed, and the test does not mention it:"
        ]
    );
    assert_eq!(harm(&failure), Harm::InvalidImage);
}

#[test]
fn converting_an_expectation_changes_only_its_value() {
    type Numbered = Expectation<u8, u8, u8>;
    let convert = |expectation: Numbered| {
        let add = |more| move |value: &u8| value.checked_add(more).ok_or("too large");
        format!("{:?}", expectation.convert(add(10), add(20), add(30)))
    };
    let place = || Place::named("env");
    for (from, to) in [
        (Numbered::Result(1), Numbered::Result(31)),
        (
            Numbered::Bundle { place: place(), bundle: 1 },
            Numbered::Bundle { place: place(), bundle: 11 },
        ),
        (
            Numbered::Status { place: place(), status: 1 },
            Numbered::Status { place: place(), status: 21 },
        ),
        (Numbered::Abort { text: "full".into() }, Numbered::Abort { text: "full".into() }),
        (Numbered::Unfinished, Numbered::Unfinished),
        (Numbered::Unchanged, Numbered::Unchanged),
    ] {
        assert_eq!(convert(from), format!("Ok({to:?})"));
    }
    assert_eq!(convert(Numbered::Result(255)), "Err(\"too large\")");
}
