//! Which differences are reported as one, and how long the search for them goes on.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ose_engine::Harm;

use crate::account::entry::EntryId;
use crate::compare::change::Change;
use crate::compare::groups::{ComparedTarget, DifferenceGroup};
use crate::compare::phases::{Standing, next_phase, search_for_differences};
use crate::fakes::*;
use crate::observation::{NEAR_CHANGE, Observation};
use crate::run::campaign::{Novelty, Screener};
use crate::run::schedule::Scheduler;

const OLD: Option<fn(FakeCall) -> Observation> = Some(|_| returns(0));

/// The groups, and how many inputs each target has had.
fn search(
    targets: &[ComparedTarget<'_>],
    changed: u32,
    count: Option<usize>,
) -> (Vec<DifferenceGroup>, Vec<usize>) {
    let mut jobs = jobs_for(targets);
    let budget = budget_of(count);
    let groups = search_for_differences(
        targets,
        &mut jobs,
        &account_of(changed),
        &Scheduler::start(&budget, 1, &drop),
    )
    .unwrap();
    (groups, jobs.iter().map(|job| job.campaign.stats().spent).collect())
}

fn summary(groups: &[DifferenceGroup]) -> Vec<(Change, bool, Vec<usize>)> {
    groups
        .iter()
        .map(|it| (it.lead.signature.change, it.lead.fails(), it.targets.clone()))
        .collect()
}

#[test]
fn the_target_that_runs_least_changed_code_leads_its_group() {
    let targets = [
        compared("caller", OLD, |_| returns(1).reaching(0b11)),
        compared("callee", OLD, |_| returns(1).reaching(0b01)),
        compared("other", OLD, |_| fails(Harm::Crashes, 1).reaching(0b01)),
        compared("mended", Some(|_| fails(Harm::Crashes, 1)), |_| returns(0)),
        compared("same", OLD, |_| returns(0)),
    ];
    let (groups, spent) = search(&targets, 2, Some(100));
    assert_eq!(
        summary(&groups),
        [
            (Change::NowFails, true, vec![2]),
            (Change::Result, true, vec![1, 0]),
            (Change::Mended, false, vec![3])
        ]
    );
    assert_eq!(spent, [100; 5]);
}

#[test]
fn an_expected_change_excuses_neither_harm_nor_another_target() {
    let expected = |target| ComparedTarget { is_named: true, ..target };
    let targets = [
        expected(compared("a", OLD, |_| returns(1))),
        compared("b", OLD, |_| returns(1)),
        expected(compared("c", OLD, |_| fails(Harm::Crashes, 1))),
    ];
    let (groups, _) = search(&targets, 0, Some(100));
    assert_eq!(
        summary(&groups),
        [
            (Change::NowFails, true, vec![2]),
            (Change::Result, true, vec![1]),
            (Change::Result, false, vec![0])
        ]
    );
}

#[test]
fn a_change_that_shows_at_once_gets_one_short_phase_more() {
    let targets = [
        compared("near", OLD, |_| {
            let mut observation = returns(1).reaching(1);
            observation.coverage.reached.push(*NEAR_CHANGE.start());
            observation
        }),
        compared("far", OLD, |_| returns(0)),
    ];
    assert_eq!(search(&targets, 1, None).1, [500 + 2000 * 4 / 5, 500 + 2000 / 5]);
}

#[test]
fn the_search_goes_on_while_a_change_has_not_shown() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let late = |_| {
        if CALLS.fetch_add(1, Relaxed) < 7000 {
            returns(0).reaching(0b10)
        } else {
            aborts().reaching(0b10)
        }
    };
    let targets =
        [compared("early", OLD, |_| returns(1).reaching(0b01)), compared("late", OLD, late)];
    let (groups, spent) = search(&targets, 2, None);
    assert_eq!((groups.len(), spent.iter().sum::<usize>()), (2, 12_998));
    assert!(spent[1] > 10 * spent[0]);
}

#[test]
fn phases_grow_with_what_has_been_tried() {
    assert_eq!([500, 40_000, 900_000].map(next_phase), [6000, 20_000, 125_000]);
}

#[test]
fn a_campaign_weighs_more_near_an_unexplained_change_and_while_it_is_fresh() {
    let [unexplained, shown, rare] = [0, 1, 2].map(mark_of);
    let standing = Standing { unexplained: [EntryId(0)].into(), lacking: Some([rare].into()) };
    let weight_of = |reached: &[_], last_feature| {
        let mut screener = Screener::default();
        let reached = reached.iter().copied().collect();
        screener.novelty = Novelty { reached, last_feature, ..Novelty::default() };
        screener.stats.spent = 100;
        standing.weight(&screener, &account_of(2))
    };
    let near = *NEAR_CHANGE.end();
    let reached = [&[unexplained, rare][..], &[unexplained, shown], &[shown, near], &[shown]];
    assert_eq!(reached.map(|reached| weight_of(reached, 50)), [32, 16, 4, 1]);
    assert_eq!(weight_of(&[unexplained], 51), 64);
}

#[test]
fn harm_in_both_builds_uses_up_the_usual_budget_sooner_but_no_count() {
    let crashes: fn(FakeCall) -> Observation = |_| fails(Harm::Crashes, 1);
    let spent = |count| search(&[compared("f", Some(crashes), crashes)], 1, count).1[0];
    assert!(spent(None) < 20_000 && spent(Some(3000)) == 3000);
}
