//! What is made of a worker's answer, and of a run alone.

use ose_engine::isolation::{Execution, Process, Run, Settings, SideEffects, Stage};
use ose_engine::screening::{Behaviour, ResultPart};
use ose_engine::{Ending, Exception, Failure, Harm, Subject};

use super::Observation;
use super::result::ResultReader;
use crate::fakes::*;

#[test]
fn a_screened_call_keeps_what_it_ran_and_did_and_whether_it_died() {
    let observe = |answer| {
        let side_effects = SideEffects { in_scratch: 1, ..SideEffects::default() };
        let execution =
            Execution { answer, coverage: returns(0).reaching(2).coverage, side_effects };
        let it = Observation::screened(execution, |answer| {
            answer.unwrap_or_else(Behaviour::of_harm).into()
        });
        assert_eq!((&it.coverage.reached[..], it.side_effects), (&[mark_of(1)][..], side_effects));
        (it.has_died, it.has_timed_out())
    };
    let answers = [Ok(Behaviour::of_harm(Harm::Hangs)), Err(Harm::Crashes), Err(Harm::Hangs)];
    assert_eq!(answers.map(observe), [(false, false), (true, false), (true, true)]);
}

/// It makes two calls, and ends so.
fn run_with(ending: Ending<()>, has_leaked: bool) -> Run {
    let settings = Settings { in_process: true, calls: 2, ..Settings::default() };
    let body = |stage: &mut Stage<'_>| {
        for _ in 0..2 {
            stage.begin_call();
            stage.end_call(false);
        }
    };
    let mut run =
        ose_engine::isolation::run(&Subject::default(), &settings, Process::default(), &body)
            .remove(0);
    run.ending = ending;
    run.leak = has_leaked.then_some(ose_engine::isolation::Leak { blocks: 1, len: 1 });
    run
}

fn compare(run: Run, failure: Option<Failure>) -> Observation {
    let reader = ResultReader {
        subject: &Subject::default(),
        ignored: &[],
        values: &|_, call| vec![ResultPart::text("value", call)],
        knows_what_may_change: false,
    };
    Observation::compared(&run, failure, &reader)
}

#[test]
fn a_refusal_does_not_excuse_a_leak() {
    let threw = || Ending::Threw(Exception::new("Bad", ""));
    assert!(Observation::refused(&run_with(threw(), false)).behaviour.is_refusal());
    assert_eq!(Observation::refused(&run_with(threw(), true)).failure.unwrap().harm(), Harm::Leaks);
}

#[test]
fn a_leak_leaves_a_result_to_compare_with_a_part_for_each_call() {
    let leaking = compare(run_with(Ending::Returned(()), true), Some(failure(Harm::Leaks, 1)));
    assert!(matches!(leaking.behaviour, Behaviour::Returned { has_leaked: true, .. }));
    assert_eq!(leaking.failure.unwrap().harm(), Harm::Leaks);
    assert!(leaking.result.iter().map(|part| &part.name).eq([
        "value after call 1",
        "value after call 2",
        "value at the end"
    ]));
}

#[test]
fn harm_before_an_exception_outweighs_it_and_is_explained() {
    let threw = Ending::Threw(Exception::new("Bad", ""));
    let observation = compare(run_with(threw, false), Some(failure(Harm::Crashes, 1)));
    assert_eq!(observation.behaviour.harm(), Some(Harm::Crashes));
    assert!(observation.failure.is_some());
}
