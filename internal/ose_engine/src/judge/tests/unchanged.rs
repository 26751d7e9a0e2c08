//! What a test does not mention must be as it was.

use super::*;

const OUTER_TIME_TAG: usize = 12;

fn unmentioned(what: &str) -> String {
    format!("{what} changed, and the test does not mention it:")
}

fn remedy(name: &str) -> String {
    format!("help: if that is right, expect its new value, or say that {name:?} may change")
}

#[test]
fn a_change_to_the_working_bundle_fails() {
    let failure = context(&[1]).rejects(sets(FIRST + INT, 2));
    assert_eq!(titles(&failure), [unmentioned("the working bundle")]);
    assert_says(&failure, &remedy("bundle"));
    assert_eq!(harm(&failure), Harm::TouchesMore);
    assert_eq!(failure.watchpoint(), write_in((FIRST, SECOND), FIRST + INT + 3, 1));
}

#[test]
fn a_change_to_the_status_fails() {
    let failure = context(&[]).rejects(sets(WORKING - STATUS, 2));
    assert_eq!(
        titles(&failure),
        ["the status changed from 0 to 2, and the test does not mention it"]
    );
    assert_says(&failure, &remedy("status"));
    assert_eq!(harm(&failure), Harm::TouchesMore);
    assert_eq!(failure.watchpoint(), write(WORKING - STATUS, 4));
}

#[test]
fn the_scratch_fields_are_the_librarys_own() {
    vm(&[]).assert_accepts(both(sets(WORKING - MEMORY_USAGE, 9), sets(STACK - MEMORY_USAGE, 9)));
}

#[test]
fn the_working_bundle_and_its_status_are_mentioned_apart() {
    let (of_bundle, of_status) = (sets(FIRST + INT, 2), sets(WORKING - STATUS, 2));
    for trial in [
        context(&[1]).may_change(Place::WorkingBundle),
        context(&[1]).expect_bundle("bundle", bundle(&[2])),
    ] {
        trial.assert_accepts(&of_bundle);
        let failure = trial.rejects(both(&of_bundle, &of_status));
        assert!(failure.summary().starts_with("the status changed"), "{failure}");
    }
    for trial in [context(&[1]).may_change(Place::Status), context(&[1]).expect_status("bundle", 2)]
    {
        trial.assert_accepts(&of_status);
        let failure = trial.rejects(both(&of_bundle, &of_status));
        assert_eq!(titles(&failure), [unmentioned("the working bundle")]);
    }
}

#[test]
fn a_register_that_may_change_does_so_with_its_status_and_alone() {
    let trial = vm(&[]).may_change(Place::named("stack"));
    trial.assert_accepts(both(puts("/_s", bundle(&[1])), sets(STACK - STATUS, 1)));

    let failure = trial.rejects(puts("/_e", bundle(&[1])));
    assert_eq!(titles(&failure), [unmentioned("the bundle of context /_e (env)")]);
    assert_says(&failure, &remedy("env"));
    assert_eq!(failure.watchpoint(), write(ENV - SIZE, 4));

    let failure = trial.rejects(sets(ENV - STATUS, 1));
    assert_says(&failure, "the status of context /_e (env) changed from 0 to 1");
    assert_says(&failure, &remedy("env"));
}

#[test]
fn a_vms_working_bundle_that_may_change_does_not_free_its_registers() {
    let failure = vm(&[]).may_change(Place::WorkingBundle).rejects(puts("/_s", bundle(&[1])));
    assert_eq!(titles(&failure), [unmentioned("the bundle of context /_s (stack)")]);
}

#[test]
fn a_context_that_is_no_register_is_mentioned_by_its_address() {
    let failure = context(&[]).rejects(puts("/sx", bundle(&[1])));
    assert_eq!(titles(&failure), [unmentioned("the bundle of context /sx")]);
    assert_says(&failure, &remedy("/sx"));
    context(&[]).may_change(Place::named("/sx")).assert_accepts(puts("/sx", bundle(&[1])));
}

#[test]
fn a_place_that_is_not_there_cannot_be_let_change() {
    let failure = vm(&[]).may_change(Place::named("stak")).rejects(nothing);
    assert!(failure.summary().starts_with("the VM has no register \"stak\""), "{failure}");
}

#[test]
fn only_the_hosts_slots_of_the_register_table_may_change() {
    // The slots follow the bundle's header, a size word, an empty address and 32 bytes of tags.
    let slot = |index: usize| TABLE + 16 + 4 + 4 + 32 + 4 * index;
    let trial = vm(&[]).allow(Rule::VmRegisterTable);
    for hosts in [8, 29] {
        trial.assert_accepts(sets(slot(hosts), -1));
    }
    for other in [slot(0), slot(1), slot(8) - 4] {
        assert_eq!(
            titles(&trial.rejects(pokes(other + 3, 0xff))),
            [unmentioned("the bundle of context /_0 (register table)")]
        );
    }
}

#[test]
fn a_register_table_of_another_length_has_changed() {
    let failure = vm(&[]).allow(Rule::VmRegisterTable).rejects(puts("/_0", bundle(&[])));
    assert_eq!(titles(&failure), [unmentioned("the bundle of context /_0 (register table)")]);
}

#[test]
fn a_change_in_a_nested_context_is_that_contexts_alone() {
    let failure = context_of(&nest()).rejects(puts("/_x", bundle(&[1])));
    assert_eq!(titles(&failure), [unmentioned("the bundle of context /_x")]);
}

#[test]
fn an_expected_bundle_speaks_for_the_contexts_in_it() {
    let mut expected = nest();
    sets(NESTED - WORKING - STATUS, 5)(&mut expected);
    context_of(&nest()).expect_bundle("bundle", expected).assert_accepts(sets(NESTED - STATUS, 5));
}

#[test]
fn a_context_that_comes_goes_or_is_renamed_changes_the_bundle_around_it() {
    let renames = both(pokes(FIRST + ADDRESS + 2, b'y'), sets(NESTED - STATUS, 5));
    for failure in [
        context(&[]).rejects(puts("/cx", nest())),
        context_of(&nest()).rejects(puts("/cx", bundle(&[]))),
        context_of(&nest()).rejects(&renames),
    ] {
        assert_eq!(
            titles(&failure),
            ["the set of contexts in the working bundle changed, and the test does not mention it"]
        );
        assert_eq!(harm(&failure), Harm::TouchesMore);
    }
    context_of(&nest()).may_change(Place::WorkingBundle).assert_accepts(renames);
}

#[test]
fn the_outer_time_tag_must_stay_unless_its_rule_is_allowed() {
    for offset in [OUTER_TIME_TAG, OUTER_TIME_TAG + 7] {
        let failure = context(&[]).rejects(pokes(offset, 1));
        assert_eq!(
            titles(&failure),
            ["the call wrote to the time tag of the image's outer bundle"]
        );
        assert_eq!(harm(&failure), Harm::TouchesMore);
        assert_eq!(failure.watchpoint(), write(OUTER_TIME_TAG, 8));
        context(&[]).allow(Rule::ContextTimetag).assert_accepts(pokes(offset, 1));
    }
}

#[test]
fn a_bare_bundle_must_stay_unless_it_may_change() {
    let failure = bare(&[1]).may_change(Place::Packet).rejects(sets(32, 2));
    assert_eq!(titles(&failure), [unmentioned("the bundle")]);
    assert_eq!(harm(&failure), Harm::TouchesMore);
    bare(&[1]).may_change(Place::WorkingBundle).assert_accepts(sets(32, 2));
}

#[test]
fn the_packet_must_stay_unless_it_may_change() {
    let writing = |trial: &Trial| {
        trial.staged(|stage| {
            stage.begin_call();
            sets(8, 2)(stage.area(Area::Packet));
            stage.end_call(false);
        })
    };
    for trial in [null(), context(&[]), bare(&[]).expect_bundle("bundle", bundle(&[]))] {
        let trial = trial.with_packet(message(1).encode().unwrap());
        trial.assert_accepts(nothing);

        let failure = trial.failure(writing(&trial));
        assert_eq!(titles(&failure), [unmentioned("the packet")]);
        assert_says(&failure, "help: if that is right, say `may change packet`");
        let bytes =
            DamagedBytes { element: Some((0, 12)), ..DamagedBytes::of(Area::Packet, 11, 1) };
        assert_eq!(failure.watchpoint(), Some(Watchpoint::Write(bytes)));

        let trial = trial.may_change(Place::Packet);
        trial.assert_passes(writing(&trial));
    }
}
