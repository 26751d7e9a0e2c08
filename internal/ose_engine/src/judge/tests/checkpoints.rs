//! Steps and watched functions, and what had changed when a call went wrong.

use super::*;

type Work<'w> = &'w dyn Fn(&mut [u8]);

const LIMIT: usize = 3;

fn since(what: &str, when: &str) -> String {
    format!("{what} since {when} (< before, > after):")
}

/// A VM that finishes after `steps`, if it gets that far.
fn stepping(trial: &Trial, steps: &[Work<'_>]) -> Run {
    trial.staged(|stage| {
        stage.begin_call();
        let mut steps = steps.iter();
        while stage.next_step(steps.len() > 0, LIMIT) {
            steps.next().unwrap()(stage.area(Area::Image));
        }
        stage.end_call(false);
    })
}

/// A VM that aborts in the last of `steps`.
fn aborting(trial: &Trial, steps: &[Work<'_>]) -> Run {
    let run = trial.staged(|stage| {
        stage.begin_call();
        for step in steps {
            stage.next_step(true, LIMIT);
            step(stage.area(Area::Image));
        }
    });
    Run { ending: Ending::Aborted, ..run }
}

/// A call in which the watched function of each index does its work and returns.
fn watching(trial: &Trial, returns: &[(usize, Work<'_>)]) -> Run {
    trial.staged(|stage| {
        stage.begin_call();
        for (index, work) in returns {
            work(stage.area(Area::Image));
            stage.watched_returned(*index);
        }
        stage.end_call(false);
    })
}

#[test]
fn a_vm_must_finish_within_its_limit() {
    let trial = vm(&[]);
    trial.assert_passes(stepping(&trial, &[&nothing as Work<'_>; LIMIT]));
    let failure = trial.failure(stepping(&trial, &[&nothing as Work<'_>; LIMIT + 1]));
    assert_eq!(titles(&failure), ["the VM was still running at the limit of 3 steps"]);
}

#[test]
fn a_vm_that_is_expected_to_reach_its_limit_must_not_finish() {
    let trial = vm(&[]).expect(Expectation::Unfinished);
    trial.assert_passes(stepping(&trial, &[&nothing as Work<'_>; LIMIT + 1]));
    assert_eq!(
        titles(&trial.failure(stepping(&trial, &[&nothing]))),
        ["the VM finished after 1 step; expected it to reach the limit"]
    );
}

#[test]
fn a_step_that_breaks_the_image_is_named_with_what_it_alone_has_changed() {
    let trial = vm(&[]);
    let breaks = both(puts("/_s", bundle(&[1])), pokes(STACK + ROOM, 1));
    let failure = trial.failure(stepping(&trial, &[&puts("/_e", bundle(&[1])), &nothing, &breaks]));
    assert_eq!(
        titles(&failure),
        ["step 3 left the image invalid:", &since("the bundle of context /_s (stack)", "step 2")]
    );
    assert_eq!(harm(&failure), Harm::InvalidImage);
}

#[test]
fn a_step_that_never_ends_is_named_with_what_it_had_changed() {
    let (trial, push) = (vm(&[]), puts("/_s", bundle(&[1])));
    assert_eq!(
        titles(&trial.failure(aborting(&trial, &[&push]))),
        ["step 1 aborted", &since("the bundle of context /_s (stack)", "the start")]
    );
    assert_eq!(
        titles(&trial.failure(aborting(&trial, &[&push, &nothing, &nothing]))),
        ["step 3 aborted", "the image has not changed since step 2"]
    );
}

#[test]
fn an_ending_after_the_last_step_shows_no_changes() {
    let trial = vm(&[]);
    let run = Run { ending: Ending::Aborted, ..stepping(&trial, &[&nothing]) };
    assert_eq!(titles(&trial.failure(run)), ["the call aborted"]);
}

#[test]
fn a_return_that_leaves_the_image_invalid_fails_though_a_later_one_mends_it() {
    let trial = context(&[]).watch("pop").watch("push");
    let returns: [(_, Work<'_>); 5] =
        [(1, &nothing), (1, &nothing), (0, &nothing), (1, &pokes(FREE, 1)), (0, &pokes(FREE, 0))];
    assert_eq!(
        titles(&trial.failure(watching(&trial, &returns))),
        ["return 3 of push left the image invalid:", &since("the image", "return 1 of pop")]
    );
}

#[test]
fn a_crash_after_a_watched_return_shows_what_has_changed_since() {
    let trial = context(&[1]).watch("pop");
    let run = trial.staged(|stage| {
        stage.begin_call();
        stage.watched_returned(0);
        sets(FIRST + INT, 2)(stage.area(Area::Image));
    });
    assert_eq!(
        titles(&trial.failure(Run { ending: Ending::Aborted, ..run })),
        ["the call aborted", &since("the working bundle", "return 1 of pop")]
    );
}

#[test]
fn each_watched_function_must_return() {
    let trial = context(&[]).watch("pop").watch("push");
    trial.assert_passes(watching(&trial, &[(0, &nothing), (1, &nothing)]));
    assert_eq!(
        titles(&trial.failure(watching(&trial, &[(0, &nothing)]))),
        ["push never returned during the call, so watching it checked nothing"]
    );
}

#[test]
fn one_return_in_any_call_is_enough_for_a_watch() {
    let trial = context(&[]).watch("pop").then();
    trial.assert_passes(trial.staged(|stage| {
        call(stage, nothing);
        stage.begin_call();
        stage.watched_returned(0);
        stage.end_call(false);
    }));
}

#[test]
fn findings_that_stand_alone_come_with_what_the_call_has_changed() {
    let trial = context(&[1]).may_change(Place::WorkingBundle);
    let work = both(sets(FIRST + INT, 2), pokes(FREE, 1));
    assert_eq!(titles(&trial.rejects(&work)), [INVALID, &since("the working bundle", "the start")]);
    assert_eq!(titles(&trial.rejects(pokes(FREE, 1))), [INVALID, &since("the image", "the start")]);
    assert_eq!(titles(&trial.wrong_result("wrong").rejects(work)), ["wrong", INVALID]);
}

#[test]
fn a_bundle_that_has_become_unreadable_is_described_as_it_was() {
    assert_eq!(
        titles(&context(&[1]).rejects(sets(WORKING - SIZE, 3))),
        [
            INVALID,
            "the working bundle has been unreadable since the start, when it had 32 bytes and 240 free"
        ]
    );
}

#[test]
fn the_wreck_of_a_context_is_not_shown_as_a_change_in_the_bundle_around_it() {
    let trial = context_of(&nest()).may_change(Place::WorkingBundle);
    let failure = trial.rejects(pokes(FIRST + TAGS, b'?'));
    assert_eq!(titles(&failure), [INVALID, &since("the image", "the start")]);
}

#[test]
fn a_context_that_is_properly_removed_or_added_hides_no_change() {
    let trial = context_of(&nest());
    assert_eq!(
        titles(&trial.failure(aborting(&trial, &[&puts("/cx", bundle(&[1]))]))),
        ["step 1 aborted", &since("the working bundle", "the start")]
    );
    let trial = context(&[1]).may_change(Place::WorkingBundle);
    assert_eq!(
        titles(&trial.rejects(both(puts("/cx", nest()), pokes(FREE, 1)))),
        [INVALID, &since("the working bundle", "the start")]
    );
}
