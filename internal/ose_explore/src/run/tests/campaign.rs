use std::time::{Duration, Instant};

use ose_engine::Harm;
use ose_engine::screening::{Behaviour, Effect};
use ose_engine::search::Screened;

use crate::fakes::*;
use crate::inputs::feedback::Feedback;
use crate::run::campaign::{FirstSight, Novelty, ProfileRuns, Round, Screener};
use crate::run::stats::Stats;

/// The odd inputs go on to the next profile, and 3 is a suspect in each.
fn screen(
    screener: &mut Screener,
    target: &Fake<'_>,
    count: i32,
    round: Round<'_>,
) -> Screened<Feedback, usize> {
    let look = |runs: ProfileRuns<'_>| {
        let sight = |n| FirstSight {
            signatures: Vec::from_iter((n == 3).then_some(runs.profile)),
            goes_on: n % 2 == 1,
        };
        Ok(runs.inputs.iter().map(|input| sight(int_in(input))).collect())
    };
    screener.screen(target, &Vec::from_iter((0..count).map(input)), round, look).unwrap()
}

#[test]
fn each_profile_gets_what_the_one_before_has_passed_on() {
    let target = Fake::new(|call| returns(0).reaching(1 << call.profile)).in_profiles(&[0, 1]);
    let screened = screen(&mut Screener::default(), &target, 5, WHOLE_ROUND);
    assert_eq!(target.screened_in(1), [1, 3]);
    assert_eq!(screened.suspects, [(3, 0), (3, 1)]);
    assert!(screened.feedback.iter().map(|it| it.reached.len()).eq([1, 2, 1, 2, 1]));
}

#[test]
fn an_input_that_a_profile_had_no_time_for_does_not_count() {
    let hangs = |call: FakeCall| {
        if (call.profile, call.n) == (1, 3) { fails(Harm::Hangs, 1).dying() } else { returns(0) }
    };
    let mut screener = Screener::default();
    screen(&mut screener, &Fake::new(hangs).in_profiles(&[0, 1]), 9, WHOLE_ROUND);
    assert_eq!((screener.stats.inputs, screener.stats.spent), (5, 5 + 999));
}

#[test]
fn a_round_ends_at_its_deadline_or_when_it_is_interrupted() {
    let mut target = Fake::new(|_| returns(0));
    target.slice = 2;
    let count = |round| screen(&mut Screener::default(), &target, 9, round).feedback.len();
    let hour = Duration::from_secs(3600);
    assert_eq!(count(Round { deadline: Some(Instant::now() + hour), ..WHOLE_ROUND }), 9);
    assert_eq!(count(Round { deadline: Some(Instant::now()), ..WHOLE_ROUND }), 2);
    assert_eq!(count(Round { is_interrupted: &|| true, ..WHOLE_ROUND }), 2);
}

#[test]
fn inputs_are_counted_by_what_the_contract_made_of_them() {
    let target = Fake::new(|call| {
        let mut observation = match call.n {
            0 => Behaviour::Skipped.into(),
            1 => aborts(),
            2 => fails(Harm::Crashes, 1),
            3 => Behaviour::Returned {
                result: 0,
                damage: None,
                has_leaked: false,
                effect: Effect::SetStatus,
            }
            .into(),
            _ => returns(0),
        };
        observation.side_effects.in_scratch = 1;
        observation
    });
    let mut screener = Screener::default();
    screen(&mut screener, &target, 6, WHOLE_ROUND);
    let counts = |stats: &Stats| {
        [stats.spent, stats.inputs, stats.tested, stats.accepted, stats.side_effects.in_scratch]
    };
    assert_eq!(counts(&screener.stats), [6, 5, 4, 2, 6]);

    let mut merged = Stats::default();
    (0..3).for_each(|_| merged.merge(&screener.stats));
    assert_eq!(counts(&merged), [18, 15, 12, 6, 18]);
    assert_eq!(merged.example.as_ref().map(int_in), Some(4));
}

#[test]
fn a_hundred_tested_inputs_are_enough() {
    assert!(
        [99, 100].map(|tested| Stats { tested, ..Stats::default() }.is_hardly_explored())
            == [true, false]
    );
    assert!(
        [199, 200].map(|spent| Stats { spent, ..Stats::default() }.was_cut_short())
            == [true, false]
    );
}

#[test]
fn a_feature_is_novel_once() {
    let target = Fake::new(|call| {
        let mut observation = returns(0).by_edge(call.n / 2).reaching(1 << call.n);
        observation.coverage.is_first = call.n == 0;
        observation
    });
    let mut screener = Screener::default();
    assert!(
        screen(&mut screener, &target, 3, WHOLE_ROUND)
            .feedback
            .iter()
            .map(|it| it.is_novel)
            .eq([true, false, true])
    );
    screen(&mut screener, &target, 5, WHOLE_ROUND);
    screen(&mut screener, &target, 5, WHOLE_ROUND);
    let Novelty { reached, last_feature, last_block, .. } = screener.novelty;
    assert_eq!((reached, last_feature, last_block), ((0..5).map(mark_of).collect(), 8, 3));
}

#[test]
fn rounds_double_up_to_a_share_of_what_has_been_spent() {
    let target = Fake::new(|_| returns(0));
    let mut campaign = target.campaign();
    let mut next = |most_inputs| {
        campaign.size_round(Round { most_inputs, ..WHOLE_ROUND });
        screen(&mut campaign.screener, &target, campaign.inputs.round_len as i32, WHOLE_ROUND)
            .feedback
            .len()
    };
    assert_eq!([999, 999, 999, 999, 7].map(&mut next), [64, 128, 256, 384 + 448 / 4, 7]);
}

#[test]
fn calls_get_more_steps_only_if_hangs_took_most_of_a_round() {
    let steps_after = |hanging: i32| {
        let target = Fake::new(
            move |call| if call.n < hanging { fails(Harm::Hangs, 1) } else { returns(0) },
        );
        let mut campaign = target.campaign();
        campaign.screener.stats.spent = 500;
        screen(&mut campaign.screener, &target, 19, WHOLE_ROUND);
        campaign.relax_steps(500);
        screen(&mut campaign.screener, &target, 1, WHOLE_ROUND);
        target.calls.lock().unwrap().last().unwrap().steps
    };
    assert_eq!([2, 3].map(steps_after), [100_000, 800_000]);
}

#[test]
fn an_edge_that_is_only_taken_in_another_way_is_not_new() {
    let target = Fake::new(|call| {
        let mut observation = returns(0);
        observation.coverage.features.push((call.n as u16 / 10, 1 << (call.n % 10)));
        observation
    });
    let mut screener = Screener::default();
    let last_new = [10, 11, 21].map(|n| {
        let look =
            |_: ProfileRuns<'_>| Ok(vec![FirstSight::<()> { signatures: vec![], goes_on: true }]);
        screener.screen(&target, &[input(n)], WHOLE_ROUND, look).unwrap();
        (screener.novelty.last_feature, screener.novelty.last_edge)
    });
    assert_eq!(last_new, [(1, 1), (2, 1), (3, 3)]);
}
