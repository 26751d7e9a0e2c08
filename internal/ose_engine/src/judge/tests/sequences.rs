//! Several calls in a run, and several runs of a test.

use super::*;
use crate::isolation::Leak;

const ELSEWHERE: &str = "its second, with the image at another address";

fn two_calls(trial: &Trial, first: impl Fn(&mut [u8]), second: impl Fn(&mut [u8])) -> Run {
    trial.staged(|stage| {
        call(stage, &first);
        call(stage, &second);
    })
}

fn leaking(run: Run) -> Run {
    Run { leak: Some(Leak { blocks: 1, len: 24 }), ..run }
}

#[test]
fn each_call_starts_from_what_the_last_has_left() {
    let trial = context(&[1]).expect_bundle("bundle", bundle(&[2])).then();
    trial.assert_passes(two_calls(&trial, sets(FIRST + INT, 2), nothing));
}

#[test]
fn what_may_change_in_one_call_may_not_in_the_next() {
    let trial = context(&[]).may_change(Place::Status).then();
    let status = |status| sets(WORKING - STATUS, status);
    let failure = trial.failure(two_calls(&trial, status(1), status(2)));
    assert_eq!(
        titles(&failure),
        [
            "call 2 of 2 fell short:",
            "the status changed from 1 to 2, and the test does not mention it"
        ]
    );
    assert_eq!(failure.damage().unwrap().call, 1);
    let bytes = DamagedBytes { call: 1, ..DamagedBytes::of(Area::Image, WORKING - STATUS, 4) };
    assert_eq!(failure.watchpoint(), Some(Watchpoint::Write(bytes)));
}

#[test]
fn a_wrong_value_does_not_hide_a_later_crash() {
    let trial = context(&[]).wrong_result("wrong").then();
    let run = trial.staged(|stage| {
        call(stage, nothing);
        stage.begin_call();
    });
    let failure = trial.failure(Run { ending: Ending::Aborted, ..run });
    assert_eq!(
        titles(&failure),
        ["call 1 of 2 fell short:", "wrong", "call 2 of 2 fell short:", "the call aborted"]
    );
    assert_eq!((harm(&failure), failure.damage().unwrap().call), (Harm::Aborts, 1));
}

#[test]
fn a_later_call_is_reported_only_if_it_does_worse() {
    let calls_at_fault = |trial: &Trial, run| {
        let titles = titles(&trial.failure(run));
        titles.iter().filter(|title| title.ends_with("fell short:")).count()
    };
    let trial = context(&[]).wrong_result("one").then().wrong_result("another");
    assert_eq!(calls_at_fault(&trial, two_calls(&trial, nothing, nothing)), 1);

    let (trial, touches) = (context(&[]).then(), |status| sets(WORKING - STATUS, status));
    let mends = both(pokes(FREE, 0), touches(1));
    assert_eq!(calls_at_fault(&trial, two_calls(&trial, touches(1), touches(2))), 1);
    assert_eq!(calls_at_fault(&trial, two_calls(&trial, pokes(FREE, 1), mends)), 1);
    assert_eq!(calls_at_fault(&trial, two_calls(&trial, touches(1), pokes(FREE, 1))), 2);
}

#[test]
fn every_call_must_be_made() {
    let trial = context(&[]).then().then();
    let failure = trial.failure(two_calls(&trial, nothing, nothing));
    assert_eq!(titles(&failure), ["call 3 was never made"]);
}

#[test]
fn a_leak_fails_a_run_that_is_otherwise_sound() {
    let trial = null();
    let failure = trial.failure(leaking(trial.returning(nothing)));
    assert_eq!(
        titles(&failure),
        ["it leaked 24 bytes in 1 block, to which nothing points any more"]
    );
    assert_says(&failure, "help: if the caller is to free them");
    assert_eq!((harm(&failure), failure.watchpoint()), (Harm::Leaks, Some(Watchpoint::Leak(0))));
}

#[test]
fn a_leak_hides_nothing_else() {
    for trial in [null().wrong_result("wrong"), context(&[]).watch("pop"), null().then()] {
        assert_eq!(harm(&trial.failure(leaking(trial.returning(nothing)))), Harm::WrongResult);
    }
}

#[test]
fn both_runs_must_pass() {
    let trial = context(&[]);
    let (good, bad) = (|| trial.returning(nothing), || trial.ending(Ending::Aborted, nothing));
    trial.verdict(&[good(), good()]).unwrap();
    assert_eq!(titles(&trial.verdict(&[bad(), good()]).unwrap_err()), ["the call aborted"]);
    assert_eq!(
        titles(&trial.verdict(&[good(), bad()]).unwrap_err()),
        ["the call aborted", &format!("it passed its first run and failed {ELSEWHERE}")]
    );
}

#[test]
fn the_second_run_is_reported_with_its_output_only_if_it_does_worse() {
    let trial = context(&[]);
    let failure = |first, second| {
        let run =
            |ending, output: &str| Run { output: output.into(), ..trial.ending(ending, nothing) };
        trial.verdict(&[run(first, "first"), run(second, "second")]).unwrap_err()
    };
    let worse = failure(Ending::Aborted, Ending::Panicked("no".into()));
    assert_eq!(titles(&worse), ["the call panicked: no", &format!("it did worse in {ELSEWHERE}")]);
    assert_says(&worse, "| second");

    for second in [Ending::Aborted, Ending::Exited(2)] {
        let no_worse = failure(Ending::Exited(1), second);
        assert_eq!(titles(&no_worse), ["the call called exit(1) and never returned"]);
        assert_says(&no_worse, "| first");
    }
}

#[test]
fn each_run_has_its_own_results() {
    let trial = null();
    let runs = [trial.returning(nothing), trial.returning(nothing)];
    let results = |run| vec![vec![Expectation::Result((run == 1).then(|| Problem::new("wrong")))]];
    assert_eq!(trial.judge().verdict(&runs, results).unwrap_err().summary(), "wrong");
}

#[test]
fn nothing_else_hides_a_leak() {
    let trial = null().wrong_result("wrong");
    let run = || trial.returning(nothing);
    let also_leaks = |runs: &[Run]| trial.verdict(runs).unwrap_err().also_leaks();
    assert!(also_leaks(&[leaking(run()), run()]) && also_leaks(&[run(), leaking(run())]));
    assert!(!also_leaks(&[run(), run()]));
    assert!(!null().failure(leaking(null().returning(nothing))).also_leaks());
}
