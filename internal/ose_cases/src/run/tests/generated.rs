//! A case with `any`: what is drawn, and what is made of a row that fails.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::*;

const RETURNS_ZERO: &str = "any n: int in 0..=1000 call \"f(n)\" expect returns 0";

/// It is given one element of 12 bytes.
const ON_A_STACK: &str =
    "any n: int in 0..=1000 given bundle { \"\"(n) } call \"f(bundle, n)\" expect returns 0";

/// How much free space the row's context had before it was filled.
fn space(row: &RowRun) -> usize {
    let layout = row.subject.layout().unwrap();
    row.subject.memory.image().len()
        - ImageBuilder::context(layout).free_space(0).build().unwrap().len()
}

fn spaces(body: &str) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(test(body, |_, _| int(0)).rows.iter().map(space)))
}

#[test]
fn the_seed_and_the_count_decide_the_values() {
    let values = |seed, draws| {
        let mut project = Project::new();
        project.settings = RunSettings { seed, draws, ..project.settings };
        Vec::from_iter(project.test(RETURNS_ZERO, |_, _| int(0)).rows.iter().map(n))
    };
    assert_eq!([values(0, None).len(), values(0, Some(7)).len()], [200, 7]);
    assert_eq!(values(1, Some(9)), values(1, Some(9)));
    assert_ne!(values(1, Some(9)), values(2, Some(9)));
}

#[test]
fn long_values_come_first_and_leave_a_quarter_to_chance() {
    let mut project = Project::new();
    project.settings.draws = Some(4);
    let tested = project.test("any s: string call \"f(s)\" expect returns 0", |_, _| int(0));
    let is_long =
        |row: &RowRun| matches!(row.script.values[0], ScriptValue::Bytes { len: 256.., .. });
    assert!(tested.rows.iter().map(is_long).eq([true, true, true, false]));
}

#[test]
fn a_sweep_cuts_the_draws_short() {
    let tested = test("any n: int for m in 0..50 call \"f(n, m)\" expect returns 0", |_, _| int(0));
    assert!((400..450).contains(&tested.rows.len()), "{}", tested.rows.len());
}

#[test]
fn the_first_failure_ends_the_draws_and_is_shrunk_to_a_plain_case() {
    let tested = test(RETURNS_ZERO, |row, _| int(n(row) >= 100));
    assert_eq!(tested.summary(), "with n = 100: the call returned 1; expected 0");
    assert_eq!(tested.counts()[1], 1);
    let plain = "case \"a, shrunk\" {\n    let n = 100\n    call \"f(n)\"\n    expect returns 0\n}";
    assert!(
        tested
            .failure()
            .to_string()
            .ends_with(&format!("0\n\nthe seed was 0; shrunk, it is this case:\n\n{plain}\n"))
    );
}

#[test]
fn shrinking_keeps_to_the_harm_that_was_found() {
    let has_crashed = Cell::new(false);
    let tested = test(RETURNS_ZERO, |row, _| {
        has_crashed.set(has_crashed.get() || n(row) >= 100);
        if n(row) >= 100 { crash() } else { int(has_crashed.get()) }
    });
    assert_eq!(tested.summary(), "with n = 100: the call was killed by SIGSEGV");
    assert!(tested.failure().site().is_some());
}

#[test]
fn shrinking_does_not_end_at_the_known_failure() {
    let body = format!("known failure \"why\" as invalid-image by context-free-dirty {ON_A_STACK}");
    let tested = test(&body, |row, stage| {
        // The first is free space, and the second is the padding of the address.
        let at = stage.bundle().offset() + if n(row) < 100 { 40 } else { 22 };
        stage.bundle().image()[at] = 1;
        int(0)
    });
    assert!(tested.summary().starts_with("with n = 100:"), "{}", tested.summary());
}

#[test]
fn shrinking_keeps_to_its_row_of_a_table() {
    let body = "any n: int in 0..=1000 for p in [1, 2] call \"f(n, p)\" expect returns p";
    let tested = test(body, |row, _| int(if n(row) >= 10 { 1 } else { value(row, 1) }));
    assert_eq!(tested.summary(), "with n = 10, p = 2: the call returned 1; expected 2");
}

#[test]
fn a_failure_that_does_not_repeat_still_fails_and_says_so() {
    let calls = Cell::new(0);
    let tested = test(RETURNS_ZERO, |_, _| int(calls.replace(calls.get() + 1) == 5));
    assert_eq!((tested.counts(), tested.rows.len()), ([5, 1, 0], 7));
    tested.assert_says("the call returned 1; expected 0");
    tested.assert_says("it passed when it was run again");
}

#[test]
fn a_hang_is_not_waited_for_again_and_is_shrunk_three_times_at_most() {
    let tested =
        test("any s: string call \"f(s)\" expect returns 0", |row, _| match row.script.values[0] {
            ScriptValue::Bytes { len: 3.., .. } => hang(),
            _ => int(0),
        });
    let hangs = tested
        .rows
        .iter()
        .filter(|row| matches!(row.script.values[0], ScriptValue::Bytes { len: 3.., .. }));
    assert_eq!(hangs.count(), 1 + 3);
    tested.assert_says("timed out");
}

#[test]
fn known_hangs_end_the_draws_too() {
    let tested = test(&format!("known failure \"why\" as hang {RETURNS_ZERO}"), |_, _| hang());
    assert_eq!((tested.summary(), tested.counts()), ("known".into(), [0, 3, 0]));
}

#[test]
fn some_rows_get_barely_enough_room() {
    // The element takes 16 bytes with its size, and a call may work on a copy.
    assert_eq!(spaces(ON_A_STACK), [32, 36, 1024]);
    let grows =
        "any n: int given bundle { \"\"(n) } call \"f(bundle)\" expect bundle { \"\"(n, n) }";
    let tested = test(&format!("known failure \"why\" {grows}"), |_, _| int(0));
    assert!(BTreeSet::from_iter(tested.rows.iter().map(space)).into_iter().eq([20, 24, 1024]));
}

#[test]
fn room_is_not_cut_for_a_case_that_may_need_more_than_it_says() {
    assert_eq!(spaces(&format!("space 64 {ON_A_STACK}")), [64]);
    assert_eq!(spaces(&format!("given fixture context {ON_A_STACK}")), [64]);
    assert_eq!(spaces(&format!("may change bundle {ON_A_STACK}")), [1024]);
    assert_eq!(spaces(&format!("setup \"push(bundle)\" {ON_A_STACK}")), [1024]);
    assert_eq!(spaces(&ON_A_STACK.replace("given bundle", "given stack = bundle")).len(), 1);
}

#[test]
fn a_long_bundle_gets_room_for_four() {
    let body = "any s: string may change bundle given bundle { \"\"(s) } call \"f(bundle, s)\" expect returns 0";
    for row in test(body, |_, _| int(0)).rows {
        let ScriptValue::Bytes { len, .. } = row.script.values[0] else {
            panic!("it is no string")
        };
        assert!(space(&row) >= 4 * len);
    }
}

#[test]
fn a_failure_that_needs_little_room_says_so_and_the_draws_go_on_with_plenty() {
    let tested = test(ON_A_STACK, |row, _| int(space(row) < 1024));
    assert_eq!(tested.counts(), [39, 1, 0]);
    tested.assert_says("it fails only with barely enough free space");
    tested.assert_says("    space 32\n");

    let report =
        test(ON_A_STACK, |row, _| int(space(row) < 1024 || n(row) > 900)).failure().to_string();
    assert!(report.starts_with("with n = 901:") && !report.contains("space"), "{report}");
}

#[test]
fn rows_that_do_not_fit_are_set_aside_but_not_nearly_all() {
    let writing = |room: usize| {
        let body = format!(
            "known failure \"why\" any s: string given buffer {room} call \"f(buffer)\" expect written \"/a\"(s)"
        );
        test(&body, |_, _| int(0))
    };
    let [_, ran, set_aside] = writing(12).counts();
    assert!(ran > 0 && set_aside > 0 && ran + set_aside == 40);

    let fitting = |room: usize| {
        let body = format!(
            "any n: int in 0..=1000 space {room} given bundle {{ \"\"(n) }} call \"f(bundle)\" expect returns 0"
        );
        test(&body, |_, _| int(0)).summary()
    };
    assert_eq!(fitting(16), "passed");
    assert!(fitting(12).starts_with("40 of 40 generated rows do not fit"));
}

#[test]
fn one_row_in_ten_is_enough() {
    // Only the empty string fits, and each draw is followed by a sweep that has it once.
    let up_to = |longest: usize| {
        let mut project = Project::new();
        project.settings.draws = Some(1);
        let body = format!(
            "any n: int in 0..=0 for s in strings(n..={longest}) space 16 given bundle {{ \"\"(concat(s, s, s, s)) }} \
             call \"f(bundle)\" expect returns 0"
        );
        project.test(&body, |_, _| int(0)).summary()
    };
    assert_eq!(up_to(9), "passed");
    assert!(up_to(10).starts_with("10 of 11 generated rows do not fit"));
}

#[test]
fn a_line_of_a_table_that_never_fits_fails() {
    let body = "for room in [64, 4] any n: int space room given bundle { \"\"(n) } call \"f(bundle)\" expect returns 0";
    test(body, |_, _| int(0)).assert_says("room = 4");
}
