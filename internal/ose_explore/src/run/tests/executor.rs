use ose_ctosc::tree::Item;
use ose_engine::Harm;

use crate::fakes::*;
use crate::inputs::Input;
use crate::observation::Observation;
use crate::run::executor::{Candidates, Executor, Until};

fn screen(target: &Fake<'_>, count: i32, until: Until<'_>) -> usize {
    let inputs = Vec::from_iter((0..count).map(input));
    Executor::default().screen(target, 0, &Vec::from_iter(&inputs), until).unwrap().len()
}

#[test]
fn screening_goes_on_slice_by_slice_until_it_is_time() {
    let mut target = Fake::new(|_| returns(0));
    target.slice = 3;
    assert_eq!(screen(&target, 9, Until::THE_END), 9);
    assert_eq!(target.screened_in(0), Vec::from_iter(0..9));
    assert_eq!(screen(&target, 9, Until { is_time: &|| true, ..Until::THE_END }), 3);
    target.slice = 0;
    assert_eq!(screen(&target, 9, Until::THE_END), 0);
}

#[test]
fn screening_ends_after_so_many_deaths_or_one_timeout() {
    let dying_of = |harm| {
        Fake::new(move |call| if call.n % 3 == 2 { fails(harm, 1).dying() } else { returns(0) })
    };
    assert_eq!(screen(&dying_of(Harm::Crashes), 9, Until { deaths: 1, ..Until::THE_END }), 3);
    assert_eq!(screen(&dying_of(Harm::Crashes), 9, Until::THE_END), 9);
    assert_eq!(screen(&dying_of(Harm::Hangs), 9, Until::THE_END), 3);
    assert_eq!(screen(&Fake::new(|_| fails(Harm::Hangs, 1)), 9, Until::THE_END), 9);
}

fn first_failing(target: &Fake<'_>, profile: usize, is_time: bool) -> Option<i32> {
    let which_fail = |_: &[&Input], all: &mut [Observation]| {
        Ok(all.iter().map(|it| it.behaviour.harm() == Some(Harm::Leaks)).collect())
    };
    let first = Executor::default().first_failing(
        target,
        profile,
        &mut Candidates::of(&mut (0..200).map(input)),
        &|| is_time,
        which_fail,
    );
    first.unwrap().as_ref().map(int_in)
}

#[test]
fn the_first_failing_candidate_is_found_past_others_that_die() {
    let target = Fake::new(|call| match call.n {
        150.. => fails(Harm::Leaks, 1),
        5 | 70 => fails(Harm::Crashes, 1).dying(),
        _ => returns(0),
    });
    assert_eq!(first_failing(&target, 0, false), Some(150));
    assert_eq!(target.screened_in(0)[..151], Vec::from_iter(0..=150));
    assert_eq!(first_failing(&target, 0, true), None);
    assert_eq!(first_failing(&Fake::new(|_| returns(0)), 0, false), None);
}

#[test]
fn outside_the_contract_a_candidate_must_return_in_the_contract() {
    let target = Fake::new(|call| match (call.profile, call.n) {
        (0, ..20) => aborts(),
        (1, 10..) => fails(Harm::Leaks, 1),
        _ => returns(0),
    });
    assert_eq!(first_failing(&target, 1, false), Some(20));
}

#[test]
fn a_hang_costs_as_much_as_the_inputs_that_could_have_run() {
    let mut executor = Executor::default();
    let hang = fails(Harm::Hangs, 1);
    let long = Input::of(vec![Item::Argument("a".repeat(1000).as_str().into())]);
    assert_eq!(executor.extra_cost(&input(0), &fails(Harm::Crashes, 1)), 0);
    assert_eq!(executor.extra_cost(&input(0), &hang), 19);
    assert_eq!(executor.extra_cost(&input(0), &hang.clone().dying()), 999);
    assert_eq!(executor.extra_cost(&long, &hang), 0);
    executor.allow_more_steps();
    assert_eq!(executor.extra_cost(&input(0), &hang), 159);
    executor.allow_more_steps();
    assert_eq!(executor.extra_cost(&input(0), &hang), 999);
}

#[test]
fn a_call_is_slow_once_it_has_used_an_eighth_of_its_steps() {
    let is_slow = |steps_left| {
        let mut observation = returns(0);
        observation.coverage.steps_left = steps_left;
        Executor::default().is_slow(&observation)
    };
    assert!(is_slow(87_499) && !is_slow(87_500));
}
