//! What counts as an abort that a test expects.

use super::*;

const NOT_THE_ONE: &str = ", which does not count as the abort expected of the call";

/// An abort, where the call has printed `own` and what ran before it `earlier`.
fn aborting(trial: &Trial, earlier: &str, own: &str) -> Run {
    let run = trial.ending(Ending::Aborted, nothing);
    Run { output: format!("{earlier}{own}"), last_call_output: earlier.len(), ..run }
}

#[test]
fn an_expected_abort_passes_and_a_return_does_not() {
    let trial = context(&[]).expect_abort("");
    trial.assert_passes(aborting(&trial, "", ""));

    let failure = trial.rejects(nothing);
    assert_eq!(titles(&failure), ["the call returned; expected an abort"]);
    assert_eq!(harm(&failure), Harm::WrongResult);
}

#[test]
fn no_other_ending_stands_in_for_an_abort() {
    let trial = context(&[]).expect_abort("");
    let failure = trial.failure(trial.ending(Ending::Exited(134), nothing));
    assert_eq!(
        titles(&failure),
        ["the call called exit(134) and never returned; expected an abort"]
    );
    assert_eq!(harm(&failure), Harm::Exits);
}

#[test]
fn an_abort_before_or_after_the_call_does_not_count() {
    let trial = context(&[]).expect_abort("");
    let summary = |run| trial.failure(Run { ending: Ending::Aborted, ..run }).summary();
    assert_eq!(summary(trial.staged(|_| {})), format!("the set-up aborted{NOT_THE_ONE}"));
    let torn_down = trial.staged(|stage| {
        stage.begin_call();
        stage.end_call(true);
    });
    assert_eq!(summary(torn_down), format!("the tear-down aborted{NOT_THE_ONE}"));
}

#[test]
fn the_call_itself_must_print_the_text() {
    const LACKS: &str = "the call aborted, but its output does not have \"full\"";
    let trial = context(&[]).expect_abort("full");
    trial.assert_passes(aborting(&trial, "", "it is full\n"));
    trial.assert_passes(aborting(&trial, "full\n", "full\n"));
    assert_eq!(titles(&trial.failure(aborting(&trial, "", "it is empty\n"))), [LACKS]);
    assert_eq!(
        titles(&trial.failure(aborting(&trial, "full\n", "empty\n"))),
        [format!("{LACKS}; it was printed before the call")]
    );
}

#[test]
fn the_c_librarys_alarm_counts_only_if_the_test_gives_its_text() {
    const ALARM: &str = "free(): double free\n";
    let verdict = |text| {
        let trial = context(&[]).expect_abort(text);
        let run = aborting(&trial, "", &format!("pushing\n{ALARM}"));
        trial.verdict(&[Run { alarm_len: Some(ALARM.len()), ..run }])
    };
    verdict("double free").unwrap();
    for text in ["", "pushing"] {
        let failure = verdict(text).unwrap_err();
        assert_says(&failure, &format!("for corrupting memory{NOT_THE_ONE}"));
        assert_eq!(harm(&failure), Harm::Crashes);
    }
}

#[test]
fn ending_the_thread_is_no_abort_whatever_text_is_expected() {
    let alarm = crate::isolation::THREAD_ENDED;
    let trial = context(&[]).expect_abort("exception");
    let run = Run { alarm_len: Some(alarm.len()), ..aborting(&trial, "", alarm) };
    assert_says(&trial.failure(run), "the call ended its thread");
}

#[test]
fn an_aborted_call_has_no_result() {
    let trial = context(&[]).expect_abort("").expect(Expectation::Result(None));
    let failure = trial.failure(aborting(&trial, "", ""));
    assert_eq!(titles(&failure), ["the call aborted, so it has no result"]);
}

#[test]
fn an_abort_may_leave_the_image_half_done() {
    let trial = context(&[1]).expect_abort("");
    trial.assert_passes(trial.ending(Ending::Aborted, both(pokes(FREE, 1), sets(FIRST + INT, 2))));
}

#[test]
fn expect_unchanged_checks_what_an_abort_has_left() {
    let trial = context(&[1]).expect_abort("").expect(Expectation::Unchanged);
    trial.assert_passes(trial.ending(Ending::Aborted, nothing));
    let dirty = trial.failure(trial.ending(Ending::Aborted, pokes(FREE, 1)));
    let changed = trial.failure(trial.ending(Ending::Aborted, sets(FIRST + INT, 2)));
    assert_eq!([harm(&dirty), harm(&changed)], [Harm::InvalidImage, Harm::TouchesMore]);
}

#[test]
fn a_bundle_can_be_expected_of_an_aborted_call() {
    let trial = context(&[1]).expect_abort("").expect_bundle("bundle", bundle(&[2]));
    trial.assert_passes(trial.ending(Ending::Aborted, sets(FIRST + INT, 2)));
    let failure = trial.failure(trial.ending(Ending::Aborted, nothing));
    assert_eq!(titles(&failure), ["the working bundle is not as expected:"]);
}

#[test]
fn a_watched_function_need_not_return_from_an_abort() {
    let trial = context(&[]).watch("push").expect_abort("");
    trial.assert_passes(aborting(&trial, "", ""));
}
