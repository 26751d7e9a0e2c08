//! What a search for harm finds in targets whose faults are known.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ose_engine::screening::Behaviour;
use ose_engine::search::Oracle;
use ose_engine::{Failure, Harm, Share};

use crate::fakes::*;
use crate::inputs::Input;
use crate::judge::blame::Blame;
use crate::judge::discoveries::{Discoveries, Discovery};
use crate::judge::oracle::{HarmOracle, Leads};
use crate::judge::search_for_harm;
use crate::judge::shrinking::Shrinker;
use crate::judge::wrong_results::{WrongResults, measure_share};
use crate::limits::FIRST_STEPS;
use crate::observation::Observation;
use crate::targets::ordinary::Family;

/// The profile, the harm and the int of each discovery.
fn found_in(target: &Fake<'_>) -> Vec<(usize, Harm, i32)> {
    let found = discoveries_in(target).smallest;
    found.iter().map(|it| (it.profile, it.failure.harm(), int_in(&it.input))).collect()
}

fn discoveries_in(target: &Fake<'_>) -> Discoveries {
    search_for_harm(target, 0, 600).unwrap().1
}

fn in_two_profiles(call: fn(FakeCall) -> Observation) -> Fake<'static> {
    Fake::new(call).in_profiles(&[0, 1])
}

fn discovery(n: i32, spare: Option<usize>, failure: Failure) -> Discovery {
    Discovery {
        profile: 0,
        input: Input { spare, ..input(n) },
        is_shrunk: false,
        seen_as: failure.symptoms(),
        failure,
        blame: Blame::Library,
        family: Family::default(),
    }
}

#[test]
fn a_sound_target_gets_just_the_inputs_that_were_asked_for() {
    let (stats, found) = search_for_harm(&Fake::new(|_| returns(0)), 0, 300).unwrap();
    assert_eq!((stats.inputs, found.smallest.len(), found.may_keep_state()), (300, 0, false));
}

#[test]
fn each_harm_is_found_with_its_smallest_input_and_its_site() {
    let target = Fake::new(|call| match call.n {
        700.. => fails(Harm::Crashes, 7),
        300.. => fails(Harm::Leaks, 3),
        _ => returns(0),
    });
    assert_eq!(found_in(&target), [(0, Harm::Crashes, 700), (0, Harm::Leaks, 300)]);
    assert_eq!(discoveries_in(&target).smallest[0].failure.site().unwrap().frame().line, Some(7));
}

#[test]
fn a_new_way_to_a_known_symptom_is_followed_to_its_own_cause() {
    let target = Fake::new(|call| match call.n {
        600.. => fails(Harm::Crashes, 6).by_edge(6),
        300.. => fails(Harm::Crashes, 3).by_edge(3),
        _ => returns(0),
    });
    assert_eq!(found_in(&target), [(0, Harm::Crashes, 300), (0, Harm::Crashes, 600)]);
}

#[test]
fn only_so_many_leads_are_followed_and_fewer_if_they_hang() {
    let confirmations = |harm| {
        let target = Fake::new(move |call| fails(harm, 1).by_edge(call.n));
        let mut campaign = target.campaign();
        campaign.screener.stats.inputs = 500;
        let mut oracle = HarmOracle {
            target: &target,
            screener: &mut campaign.screener,
            discoveries: &mut Discoveries::default(),
            leads: &mut Leads::default(),
            round: WHOLE_ROUND,
        };
        oracle.screen(&Vec::from_iter((0..100).map(input))).unwrap().suspects.len() - 100
    };
    assert_eq!([Harm::Crashes, Harm::Hangs].map(confirmations), [48 + 2, 1]);
}

#[test]
fn a_cause_that_is_met_late_is_found_though_its_symptom_is_settled() {
    let calls = AtomicUsize::new(0);
    let target = Fake::new(|call| {
        let is_late = calls.fetch_add(1, Relaxed) > 300;
        let line = if is_late && call.n >= 500 { 2 } else { 1 };
        fails(Harm::Crashes, line).by_edge(line as i32)
    });
    assert_eq!(found_in(&target), [(0, Harm::Crashes, 0), (0, Harm::Crashes, 500)]);
}

#[test]
fn shrinking_keeps_to_its_cause_and_tells_of_one_that_it_has_slid_to() {
    let target = Fake::new(|call| match call.n {
        600.. => fails(Harm::Crashes, 6),
        _ => fails(Harm::Crashes, 3),
    });
    let shrunk = |is_time| {
        let found = discovery(1000, None, failure(Harm::Crashes, 6));
        let all = Shrinker::new(&target, &target.campaign(), &found, &|| is_time).shrink().unwrap();
        Vec::from_iter(all.iter().map(|it| int_in(&it.input)))
    };
    assert_eq!((shrunk(false), shrunk(true)), (vec![0, 600], vec![1000]));
}

#[test]
fn another_profile_is_judged_only_on_what_the_contract_takes() {
    let target = in_two_profiles(|call| match (call.profile, call.n) {
        (0, ..500) => aborts(),
        (1, 200..) => fails(Harm::Crashes, 1),
        _ => returns(0),
    });
    assert_eq!(found_in(&target), [(1, Harm::Crashes, 500)]);

    let target = in_two_profiles(|_| fails(Harm::Crashes, 1));
    assert_eq!((found_in(&target), target.screened_in(1)), (vec![(0, Harm::Crashes, 0)], vec![]));
}

#[test]
fn harm_in_one_other_profile_does_not_hide_the_next() {
    let target =
        Fake::new(|call| if call.profile > 0 { fails(Harm::Exits, 1) } else { returns(0) });
    assert_eq!(
        found_in(&target.in_profiles(&[0, 1, 2])),
        [(1, Harm::Exits, 0), (2, Harm::Exits, 0)]
    );
}

#[test]
fn an_input_that_the_contract_does_not_take_alone_is_no_finding() {
    for alone in [Behaviour::Aborted, Behaviour::Skipped] {
        let target = Fake::new(move |call| match call.profile {
            0 if call.is_alone => alone.into(),
            0 => returns(0),
            _ => fails(Harm::Crashes, 1),
        });
        assert_eq!(found_in(&target.in_profiles(&[0, 1])), []);
    }
}

#[test]
fn harm_that_is_not_done_alone_is_a_sign_of_state_but_a_slow_call_is_not() {
    let among_others =
        |harm| Fake::new(move |call| if call.is_alone { returns(0) } else { fails(harm, 1) });
    let found = discoveries_in(&among_others(Harm::Crashes));
    assert!(found.smallest.is_empty() && found.may_keep_state());

    let slow = among_others(Harm::Hangs);
    let (_, found) = search_for_harm(&slow, 0, 2000).unwrap();
    assert!(!found.may_keep_state());
    assert!(slow.calls.lock().unwrap().iter().any(|call| call.steps > FIRST_STEPS));
}

#[test]
fn a_true_hang_gets_no_more_steps() {
    let target = Fake::new(|_| fails(Harm::Hangs, 1));
    search_for_harm(&target, 0, 3000).unwrap();
    assert!(target.calls.lock().unwrap().iter().all(|call| call.steps <= FIRST_STEPS));
}

#[test]
fn a_stray_access_accounts_for_what_is_not_confirmed() {
    let may_keep_state = |harm| {
        let smallest = vec![discovery(0, None, failure(harm, 1))];
        Discoveries { smallest, unconfirmed: 1, ..Discoveries::default() }.may_keep_state()
    };
    assert_eq!([Harm::Crashes, Harm::Sanitizer].map(may_keep_state), [false, true]);
}

#[test]
fn a_failure_that_needs_little_room_is_found_with_none() {
    let mut target =
        Fake::new(|call| if call.spare.is_some() { fails(Harm::Crashes, 1) } else { returns(0) });
    target.shape.may_cut_room = true;
    let found = discoveries_in(&target).smallest;
    assert!(found.iter().map(|it| (it.input.spare, int_in(&it.input))).eq([(Some(0), 0)]));
}

#[test]
fn merging_keeps_the_input_with_room_and_then_the_smaller() {
    let one = |n, spare| {
        let mut found = Discoveries { unconfirmed: 2, ..Discoveries::default() };
        found.add(vec![discovery(n, spare, failure(Harm::Exits, 1))]);
        found.wrong_results.entry(0).or_default().add(&input(n));
        found
    };
    let mut all = one(1, Some(0));
    [one(500, None), one(50, None)].iter().for_each(|other| all.merge(other));
    assert!(all.smallest.iter().map(|it| int_in(&it.input)).eq([50]));
    assert_eq!((all.unconfirmed, all.wrong_results[&0].inputs().count()), (6, 3));
}

fn wrong_on(values: impl IntoIterator<Item = i32>) -> WrongResults {
    let mut wrong = WrongResults::default();
    values.into_iter().for_each(|value| wrong.add(&input(value)));
    wrong
}

#[test]
fn wrong_values_that_come_again_are_few() {
    assert!(wrong_on([7]).are_few());
    assert!(wrong_on([0, -1, 0, -1]).are_few() && !wrong_on([0, -1, 0]).are_few());
    assert!(
        wrong_on((0..8).cycle().take(900)).are_few()
            && !wrong_on((0..9).cycle().take(900)).are_few()
    );

    let mut merged = wrong_on([1, 2, 3]);
    merged.merge(&wrong_on([1, 2]));
    assert!(!merged.are_few());
    merged.merge(&wrong_on([3]));
    assert!(merged.are_few());
}

#[test]
fn only_the_smallest_wrong_values_are_kept() {
    assert!(wrong_on((0..100).rev()).inputs().map(int_in).eq(0..9));
    let target = Fake::new(|call| match call.n {
        0 => fails(Harm::WrongResult, 0),
        1 => fails(Harm::Crashes, 1),
        _ => returns(0),
    });
    assert!(discoveries_in(&target).wrong_results[&0].inputs().map(int_in).eq([0]));
}

#[test]
fn a_share_is_of_the_whole_sample_even_past_a_hang() {
    let target = Fake::new(|call| match call.n {
        0 => fails(Harm::Hangs, 1).dying(),
        ..500 => fails(Harm::WrongResult, 0),
        _ => returns(0),
    });
    let share = measure_share(&target, 0).unwrap();
    let screened = target.screened_in(0);
    assert!(screened.contains(&0) && screened.len() == 1000);
    assert_eq!(
        share,
        Share { wrong: screened.iter().filter(|n| (1..500).contains(*n)).count(), of: 1000 }
    );
}
