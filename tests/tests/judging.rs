//! What a call owes besides its expectations, and how suites count.

use ose_fixtures::{Fixture, Suite, Transform, WorkingBundle, osc};
use ose_verify_tests::sample::ose_test_vm_offsets::*;
use ose_verify_tests::sample::{CONTEXT, LAYOUT, VM};

const WORKING: usize = CONTEXT_MESSAGE_WORKINGBUNDLE_ID_OFFSET;
const STACK: usize = STACK_MESSAGE_WORKINGBUNDLE_ID_OFFSET;
const SLOTS: usize = CACHE_MESSAGE_WORKINGBUNDLE_ID_OFFSET + 16 + 40;

fn sets(offset: usize, word: i32) -> impl Fn(&mut WorkingBundle<'_>) + Copy {
    move |bundle| bundle.image()[offset..offset + 4].copy_from_slice(&word.to_be_bytes())
}

fn first_line(transform: Transform<'_>, call: impl Fn(&mut WorkingBundle<'_>)) -> String {
    transform
        .when(call)
        .verify()
        .map_or_else(|failure| failure.to_string().lines().next().unwrap().into(), |()| "ok".into())
}

#[test]
fn the_cache_the_scratch_fields_and_the_hosts_slots_may_change() {
    for offset in [STACK - 288, STACK - 24, STACK - 20, WORKING - 20, SLOTS + 4 * 7, SLOTS + 4 * 29]
    {
        VM.transform().when(sets(offset, 1)).assert();
    }
}

#[test]
fn all_else_must_be_mentioned() {
    let status = STATUS_MESSAGE_WORKINGBUNDLE_ID_OFFSET - 16;
    for (offset, name, start) in [
        (WORKING - 16, "status", "the status changed from 0 to 5"),
        (STACK - 16, "stack", "the status of context /_s (stack) changed"),
        (status, "/sx", "the status of context /sx changed"),
        (STACK + 28, "stack", "the bundle of context /_s (stack) changed"),
        (WORKING + 12, "bundle", "the working bundle changed"),
        (SLOTS + 4, "/_0", "the bundle of context /_0 (register table) changed"),
    ] {
        let given = || VM.given_register("stack", osc! { bundle { ""(1) } });
        let failure = given().when(sets(offset, 5)).verify().unwrap_err().to_string();
        assert!(
            failure.starts_with(start)
                && failure.ends_with(&format!("say that {name:?} may change\n")),
            "{failure}"
        );
        given().may_change(name).when(sets(offset, 5)).assert();
        assert!(given().may_change("env").when(sets(offset, 5)).verify().is_err());
    }
}

#[test]
fn a_bundle_and_its_status_are_mentioned_apart() {
    let given = || CONTEXT.given(osc! { bundle { ""(1) } });
    assert!(
        given()
            .when(sets(WORKING - 16, 2))
            .expect_bundle(osc! { bundle { ""(1) } })
            .verify()
            .is_err()
    );
    assert!(given().when(sets(WORKING + 28, 2)).expect_status(0).verify().is_err());
    assert!(given().may_change("bundle").when(sets(WORKING - 16, 2)).verify().is_err());
    assert!(given().may_change("status").when(sets(WORKING + 28, 2)).verify().is_err());
    VM.transform().when(sets(STACK - 16, 2)).expect_register_status("stack", 2).assert();
}

#[test]
fn nested_contexts_count_on_their_own() {
    let layout = ose_fixtures::Layout::builtin("libose-2022").unwrap();
    let holding = |status, address: &[u8; 3]| {
        let mut bundle =
            osc! { bundle { "/_a"(0, i32(status), 52, 20, blob(bundle {}), blob(zeros(4))) } };
        bundle[20..23].copy_from_slice(address);
        bundle
    };
    let given = || Fixture::context(&layout).unwrap().given(holding(0, b"/_a"));
    let (status, address) = (128 + 36, 128 + 20);
    assert!(
        first_line(given().may_change("bundle"), sets(status, 1))
            .starts_with("the status of context /_a changed")
    );
    assert!(
        first_line(given(), sets(address, 0x2f5f_6200))
            .starts_with("the set of contexts in the working bundle changed")
    );
    given().may_change("/_a").when(sets(status, 1)).assert();
    given().when(sets(status, 1)).assert_bundle(holding(1, b"/_a"));
    given().when(sets(address, 0x2f5f_6200)).assert_bundle(holding(0, b"/_b"));
}

#[test]
fn all_that_is_wrong_with_one_call_is_reported_together() {
    let failure = CONTEXT
        .transform()
        .when(|bundle| {
            sets(WORKING - 16, 0x0200_0000)(bundle);
            sets(WORKING + 100, 1)(bundle);
            7
        })
        .expect_result(8)
        .expect_status(2)
        .expect_bundle(osc! { bundle { ""(1) } })
        .verify();
    snapbox::assert_data_eq!(
        failure.unwrap_err().to_string(),
        snapbox::str![[r#"
the result is 7; expected 8

the status is swapped(2); expected 2
help: it is merely byte-swapped: the status is big-endian, and one side has it in the host's order

the working bundle is not as expected:
bytes differ at 0x10: element 0 "" is missing
  expected  ""(1)
  found     nothing

notation (< expected, > found):
<bundle {
<    ""(1),
<}
>bundle {}

expected  0x0008  00 00 00 00  00 00 00 00  00 00 00 0c  00 00 00 00  2c 69 00 00
found     0x0008  00 00 00 00  00 00 00 00
                                            ^^ ^^ ^^ ^^  ^^ ^^ ^^ ^^  ^^ ^^ ^^ ^^

the call left the image invalid:
error[context-free-dirty]: the free space must be zero, and has 1 dirty byte, from byte 83: 01
  --> at 0x30f, context /cx, free space
  = note: libose's pushes leave padding unwritten, so this corrupts a later message

"#]]
    );
}

#[test]
fn the_call_is_judged_from_after_set_up_to_before_tear_down() {
    let hooked = CONTEXT
        .given(osc! { bundle { ""(1) } })
        .set_up(sets(WORKING + 28, 2))
        .tear_down(sets(WORKING + 200, 3));
    hooked.when(|bundle| bundle.image()[WORKING + 31]).assert_result(2);
}

#[test]
fn a_set_up_must_leave_the_image_valid_even_if_the_call_mends_it() {
    let dirty = CONTEXT.transform().set_up(sets(WORKING + 200, 1));
    let failure = dirty.clone().when(sets(WORKING + 200, 0)).verify().unwrap_err();
    assert!(failure.summary().starts_with("the set-up left the image invalid"), "{failure}");
    dirty.allow(ose_validate::Rule::ContextFreeDirty).when(sets(WORKING + 200, 0)).assert();
}

#[test]
fn hooks_nest() {
    let appends = |digit| {
        move |bundle: &mut WorkingBundle<'_>| bundle.image()[4] = bundle.image()[4] * 10 + digit
    };
    let outcome = Transform::bare([0; 8])
        .set_up(appends(1))
        .tear_down(|_| print!("outer"))
        .set_up(appends(2))
        .tear_down(|_| print!("inner "))
        .when(|bundle| bundle.image()[4]);
    assert_eq!(outcome.output(), "inner outer");
    outcome.assert_result(12);
}

#[test]
fn both_runs_are_judged() {
    let is_second_run = |bundle: &mut WorkingBundle<'_>| bundle.image().as_ptr().addr() % 4096 != 0;
    let dirties = |offset| {
        move |bundle: &mut WorkingBundle<'_>| bundle.image()[offset] = is_second_run(bundle).into()
    };
    assert_eq!(
        first_line(CONTEXT.transform(), dirties(WORKING + 100)),
        "the call left the image invalid:"
    );
    assert_eq!(
        first_line(CONTEXT.transform(), dirties(WORKING - 100)),
        "ok",
        "the cache may differ"
    );
    assert!(CONTEXT.transform().when(is_second_run).expect_result(false).verify().is_err());
}

#[test]
fn a_vm_must_stay_one() {
    let empties = |bundle: &mut WorkingBundle<'_>| {
        let free = bundle.image().len() - WORKING - 20;
        bundle.image()[WORKING + 16..].fill(0);
        sets(WORKING - 4, 16)(bundle);
        sets(WORKING + 16, free as i32)(bundle);
    };
    let failure = VM.transform().may_change("bundle").when(empties).verify().unwrap_err();
    assert!(failure.to_string().contains("the VM's stack, /_s, is missing"), "{failure}");
    CONTEXT.given(osc! { bundle { ""(1) } }).may_change("bundle").when(empties).assert();
}

#[test]
fn an_anonymous_address_is_not_called_malformed() {
    let outcome = CONTEXT.given(osc! { bundle { ""(1) } }).when(|_| ());
    let failure = outcome.expect_bundle(osc! { bundle {} }).verify().unwrap_err().to_string();
    assert!(failure.contains("is not expected") && !failure.contains("malformed"), "{failure}");
}

#[test]
fn a_bundle_that_a_step_wrecks_is_shown_as_it_last_was() {
    let wrecks = |bundle: &mut WorkingBundle<'_>| {
        sets(STACK - 4, 2000)(bundle);
        true
    };
    let failure = VM.transform().run(2, wrecks).verify().unwrap_err().to_string();
    let last_good =
        "(stack) has been unreadable since the start, when it had 16 bytes and 1024 free\n";
    assert!(failure.ends_with(last_good), "{failure}");
    assert!(Transform::null().run(2, |_| false).verify().is_err());
}

#[test]
fn a_bare_bundle_is_compared_by_its_size_word() {
    let bare = || Transform::bare(osc! { sized bundle { ""(1), ""(2) } });
    bare().when(sets(0, 32)).assert_bundle(osc! { bundle { ""(1) } });
    bare().may_change("bundle").when(sets(32, 5)).assert();
    assert_eq!(
        first_line(bare(), sets(32, 5)),
        "the bundle changed, and the test does not mention it:"
    );
    let overlong = bare().when(sets(0, 52)).expect_bundle(osc! { bundle {} }).verify();
    assert_eq!(
        overlong.unwrap_err().to_string(),
        "the bundle's size word is 52, and 48 bytes follow it\n"
    );
}

#[test]
fn a_mistake_in_the_test_is_a_failure_that_names_it() {
    let mistakes = [
        VM.given(osc! { bundle {} }),
        VM.given_register("stak", osc! { bundle {} }),
        VM.transform().may_change("output"),
        CONTEXT.given_register("stack", osc! { bundle {} }),
        CONTEXT.given(osc! { ""(1) }),
        CONTEXT.given(osc! { bundle { ""(blob(zeros(1012))) } }),
        CONTEXT.given(osc! { bundle { size(8) ""(1) } }),
        Transform::null().given(osc! { bundle {} }),
        Transform::bare([]),
    ];
    snapbox::assert_data_eq!(
        mistakes.map(|transform| first_line(transform, |_| ()) + "\n").concat(),
        snapbox::str![[r#"
a VM's working bundle holds its registers; fill one of those: input, stack, env, control, dump
the VM has no register "stak"; it should have input, stack, env, control, dump
the VM has no register "output"; it should have input, stack, env, control, dump
there is no register "stack": the image is a context, not a VM
context /cx must be given a bundle: write `bundle { … }`
the given bundle has 1044 bytes, and context /cx has room for 1040; use a larger fixture
the image is malformed before the call:
only a fixture has a context to fill
a bare bundle starts with its size word

"#]]
    );
    CONTEXT.given(osc! { bundle { ""(blob(zeros(1008))) } }).when(|_| ()).assert();
    assert!(Fixture::vm(&LAYOUT).unwrap().image() == VM.image());
}

#[test]
#[should_panic = "these expectations were never checked"]
fn an_expectation_cannot_be_left_unchecked() {
    let _ = Transform::null().when(|_| 1).expect_result(2);
}

#[test]
fn a_suite_goes_on_after_a_failure_and_ends_with_them_all() {
    let mut suite =
        Suite::new(CONTEXT.given(osc! { bundle { ""(0) } }).set_up(sets(WORKING + 28, 1)));
    suite.case("changes its copy", |case| {
        case.transform()
            .when(sets(WORKING + 28, 9))
            .expect_status(0)
            .assert_bundle(osc! { bundle { ""(9) } })
    });
    suite
        .case("aborts", |case| case.transform().when(|_| -> () { std::process::abort() }).assert());
    suite.case("asserts nothing", |case| drop(case.transform().when(|_| ())));
    suite.case("panics", |case| std::panic::resume_unwind(Box::new(format!("in {}", case.name()))));
    suite.case("fails twice", |case| {
        case.transform().when(|_| 1).assert_result(2);
        case.assert_osc_eq(osc! { "/a"(nil) }, osc! { "/a"() });
    });
    suite.case("starts afresh", |case| {
        case.transform().when(|_| ()).assert_bundle(osc! { bundle { ""(1) } })
    });
    snapbox::assert_data_eq!(
        suite.verify().unwrap_err().to_string(),
        snapbox::str![[r#"
case "aborts" failed:
the call aborted

case "asserts nothing" failed:
it asserts nothing

case "panics" failed:
it panicked: in panics

case "fails twice" failed:
the result is 1; expected 2

the packet is not as expected:
bytes differ at 0x4: "/a", type tags
  expected  2c 00 00 00     ","
  found     2c 4e 00 00     ",N"

notation (< expected, > found):
<"/a"()
>"/a"(nil)

expected  0x0000  2f 61 00 00  2c 00 00 00
found     0x0000  2f 61 00 00  2c 4e 00 00
                                  ^^

4 failed of 6 cases, 6 assertions

"#]]
    );
}

#[test]
#[should_panic = "1 failed of 1 case, 0 assertions"]
fn a_suite_that_is_dropped_still_fails() {
    Suite::new(Transform::null()).case("empty", |_| ());
}

#[test]
#[should_panic = "1 failed of 2 cases"]
fn so_does_one_that_goes_on_after_it_has_finished() {
    let mut suite = Suite::new(Transform::null());
    suite.case("passes", |case| case.assert_osc_eq([1], [1])).finish();
    suite.case("empty", |_| ());
}

#[test]
#[should_panic = "the suite has no case"]
fn a_suite_with_no_case_fails() {
    Suite::new(Transform::null()).finish();
}

#[test]
fn the_outer_time_tag_is_no_ones_to_change() {
    let outer_time_tag = 16;
    assert_eq!(
        first_line(CONTEXT.transform(), sets(outer_time_tag, 1)),
        "the call wrote to the time tag of the image's outer bundle"
    );
    CONTEXT
        .transform()
        .allow(ose_fixtures::Rule::ContextTimetag)
        .when(sets(outer_time_tag, 1))
        .assert();
}

#[test]
fn a_hint_is_given_only_where_it_fits() {
    let status = |found| {
        CONTEXT
            .transform()
            .when(sets(WORKING - 16, found))
            .expect_status(2)
            .verify()
            .unwrap_err()
            .to_string()
    };
    assert!(status(2_i32.swap_bytes()).contains("swapped") && !status(3).contains("swapped"));

    #[allow(unsafe_code)]
    fn write_to(address: usize) {
        // SAFETY: it crashes only the child, as it is meant to.
        unsafe { std::ptr::without_provenance_mut::<u8>(address).write_volatile(0) }
    }
    let writes = |address| first_line(CONTEXT.transform(), move |_| write_to(address));
    assert!(
        writes(8).ends_with("through a null pointer")
            && writes(1 << 20).ends_with("at the address 0x100000")
    );
}

#[test]
fn an_abort_has_no_result_and_an_exit_is_no_abort() {
    let aborts = CONTEXT.transform().when(|_| -> i32 { std::process::abort() });
    assert!(
        aborts
            .expect_abort("")
            .expect_result(0)
            .verify()
            .unwrap_err()
            .to_string()
            .contains("so it has no result")
    );
    let exits = CONTEXT.transform().when(|_| -> i32 { std::process::exit(0) });
    assert!(
        exits.expect_abort("").verify().unwrap_err().summary().ends_with("; expected an abort")
    );
}
