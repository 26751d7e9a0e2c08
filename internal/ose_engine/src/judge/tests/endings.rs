//! A call must return.

use std::time::Duration;

use super::*;
use crate::isolation::THREAD_ENDED;
use crate::{Exception, OutOfBounds};

fn failure_of(ending: Ending<()>, amend: impl FnOnce(Run) -> Run) -> Failure {
    let trial = context(&[]);
    trial.failure(amend(trial.ending(ending, nothing)))
}

#[test]
fn a_call_that_returns_and_changes_nothing_passes() {
    for trial in [context(&[1]), vm(&[1]), bare(&[1]), null()] {
        trial.assert_accepts(nothing);
    }
}

#[test]
fn each_other_ending_has_its_words_its_harm_and_its_watchpoint() {
    let access = |offset, is_write| {
        Ending::OutOfBounds(OutOfBounds { offset, area: Area::Image, area_len: 8, is_write })
    };
    let thrown = Ending::Threw(Exception::new("int", ""));
    let timed_out = Ending::TimedOut(Duration::from_secs(2));
    for (ending, words, expected, watchpoint) in [
        (Ending::Aborted, "aborted", Harm::Aborts, Watchpoint::Ending),
        (Ending::Panicked("no".into()), "panicked: no", Harm::Crashes, Watchpoint::Ending),
        (Ending::Exited(0), "called exit(0)", Harm::Exits, Watchpoint::Ending),
        (Ending::OutOfMemory, "held more than 2 GiB", Harm::OutOfMemory, Watchpoint::Ending),
        (access(8, Some(true)), "wrote past the end", Harm::WritesOutside, Watchpoint::Ending),
        (access(-1, Some(false)), "read out of bounds", Harm::ReadsOutside, Watchpoint::Ending),
        (thrown, "threw int", Harm::Throws, Watchpoint::Throw),
        (timed_out, "timed out after 2s", Harm::Hangs, Watchpoint::Hang),
    ] {
        let failure = failure_of(ending, |run| run);
        assert_eq!(titles(&failure).len(), 1, "{failure}");
        assert!(failure.summary().starts_with(&format!("the call {words}")), "{failure}");
        assert_eq!((harm(&failure), failure.watchpoint()), (expected, Some(watchpoint)));
    }
}

#[test]
fn a_body_that_leaves_in_the_middle_of_its_call_fails_with_no_harm() {
    let failure = failure_of(Ending::Returned(()), |run| run);
    assert_eq!(titles(&failure), ["the call returned before its end"]);
    assert_eq!((failure.damage(), failure.watchpoint()), (None, None));
}

#[test]
fn an_overrun_of_a_variable_names_it() {
    let mut trial = null();
    trial.subject.variable_names = vec!["address".into(), "text".into()];
    trial.subject.memory.set(Area::Variable(1), vec![0; 3]);
    let access =
        OutOfBounds { offset: 3, area: Area::Variable(1), area_len: 3, is_write: Some(false) };
    assert_eq!(
        trial.failure(trial.ending(Ending::OutOfBounds(access), nothing)).summary(),
        "the call read past the end of the variable `text`, and was stopped at offset 3 of 3"
    );
}

#[test]
fn an_address_within_64_kib_of_null_is_taken_for_a_null_pointer() {
    let summary = |address: isize| {
        let stray_address = Some(address.cast_unsigned());
        failure_of(Ending::Signalled(11), |run| Run { stray_address, ..run }).summary()
    };
    for address in [0, 0xffff, -4, -0xffff] {
        assert!(summary(address).ends_with(", through a null pointer"), "{address}");
    }
    assert!(summary(0x10000).ends_with(", at the address 0x10000"));
    assert!(summary(-0x10000).ends_with("ffff0000"));
}

#[test]
fn a_sanitizers_report_is_named_in_place_of_the_exit() {
    let failure = |output: &str| {
        let output = output.into();
        failure_of(Ending::Exited(1), |run| Run { is_sanitizer_report: true, output, ..run })
    };
    let known = failure("ERROR: AddressSanitizer: heap-use-after-free on address 0x60");
    assert_eq!(known.summary(), "the call drew a sanitizer's report of heap-use-after-free");
    assert_eq!(harm(&known), Harm::Sanitizer);
    let other = failure("a.c:1:2: runtime error: overflow");
    assert_eq!(other.summary(), "the call drew a sanitizer's report");
    assert_says(&other, "its output:\n  | a.c:1:2: runtime error: overflow");
}

#[test]
fn an_abort_by_the_c_library_is_a_crash() {
    for (alarm, words) in [
        ("free(): invalid pointer", "the call was stopped by the C library for corrupting memory"),
        (THREAD_ENDED, "the call ended its thread, and never returned"),
    ] {
        let alarmed = |run| Run { output: alarm.into(), alarm_len: Some(alarm.len()), ..run };
        let failure = failure_of(Ending::Aborted, alarmed);
        assert_eq!((failure.summary().as_str(), harm(&failure)), (words, Harm::Crashes));
    }
}

#[test]
fn an_ending_after_the_call_is_the_tear_downs_if_there_is_one() {
    let summary = |has_tear_down| {
        let trial = context(&[]);
        let run = trial.staged(|stage| {
            stage.begin_call();
            stage.end_call(has_tear_down);
        });
        trial.failure(Run { ending: Ending::Aborted, ..run }).summary()
    };
    assert_eq!(summary(true), "the tear-down aborted");
    assert_eq!(summary(false), "the call aborted");
}

#[test]
fn an_ending_before_the_call_is_the_set_ups() {
    let trial = context(&[]);
    let failure = trial.failure(Run { ending: Ending::Aborted, ..trial.staged(|_| {}) });
    assert_eq!(titles(&failure), ["the set-up aborted"]);
    assert_eq!(harm(&failure), Harm::Aborts);
}

#[test]
fn a_run_that_was_never_made_fails_with_no_harm() {
    let failure = null().failure(Run::not_made("no fork"));
    assert_eq!(titles(&failure), ["the call could not run: no fork"]);
    assert_eq!(failure.damage(), None);
}

#[test]
fn the_set_up_may_change_the_image_but_must_leave_it_valid() {
    fn after(trial: &Trial, set_up: impl Fn(&mut [u8])) -> Run {
        trial.staged(|stage| {
            set_up(stage.area(Area::Image));
            call(stage, pokes(FREE, 0));
        })
    }
    let trial = context(&[]);
    trial.assert_passes(after(&trial, puts("/cx", bundle(&[1]))));

    let failure = trial.failure(after(&trial, pokes(FREE, 1)));
    assert_eq!(titles(&failure), ["the set-up left the image invalid:"]);
    assert_says(&failure, "help: if that is what the test is about, allow the rule");
    assert_eq!(failure.damage(), None);
}

#[test]
fn the_set_up_is_not_blamed_for_an_image_that_it_has_not_touched() {
    let mut trial = context(&[]);
    trial.subject.memory.image_mut()[FREE] = 1;
    assert!(trial.judge().set_up_problem(&trial.returning(nothing), &[]).is_none());
}
