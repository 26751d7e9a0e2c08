//! When a target has had enough inputs.

use std::time::{Duration, Instant};

use ose_engine::Harm;
use ose_engine::screening::CallError;

use super::HarmSearch;
use super::blame::Blame;
use crate::limits::ENOUGH_TESTED;
use crate::run::campaign::{Campaign, FIRST_ROUND, Round};
use crate::run::schedule::Job;
use crate::run::stats::Stats;
use crate::targets::Target;
use crate::targets::draft::Draft;

/// The most that a target gets if no limit is given.
pub(crate) const USUAL_INPUTS: usize = 10_000;

/// Of those it is sure of its share of this many, and at least of the second number.
const SURE_INPUTS_OF_ALL: usize = 500_000;
const SURE_INPUTS: usize = 2000;

/// A draft that can still find a fault gets this many inputs, however many end their process.
const FEWEST_INPUTS: usize = 1000;

/// After that, one that ends its process counts as this many.
const COST_OF_A_DEATH: usize = 40;

/// If none of so many inputs has got to the function, no later one is likely to.
const MOST_IN_VAIN: usize = 2000;

/// A function that waits or sleeps is not worth more than this.
const LONGEST_FIRST_ROUND: Duration = Duration::from_secs(5);

/// Whether the campaign of one of so many `targets` has had the inputs that it is sure of, has tried
/// all that the library compares with, and has found no new edge for as long as it did before.
pub(crate) fn has_run_dry(Campaign { inputs, screener }: &Campaign, targets: usize) -> bool {
    let spent = screener.stats.spent;
    spent >= SURE_INPUTS.max(SURE_INPUTS_OF_ALL / targets)
        && spent >= 2 * screener.novelty.last_edge
        && !inputs.hints.are_waiting()
        && !screener.stats.is_hardly_explored()
}

/// The share of one of the `ways` to call a function, which has `quota` for all.
pub(crate) fn quota_of_a_way(quota: usize, ways: usize) -> usize {
    (quota / ways).max(quota.min(FEWEST_INPUTS))
}

/// Makes a round of the `job` for `draft`, and lowers its quota if that was slow or in vain. Nobody
/// has vouched that a draft is worth its whole share.
pub(crate) fn round_of_a_draft(
    job: &mut Job<'_, HarmSearch>,
    target: &dyn Target,
    draft: &Draft,
    mut round: Round<'_>,
) -> Result<(), CallError> {
    let Stats { deaths, spent, .. } = *job.campaign.stats();
    let end_of_patience = Instant::now() + LONGEST_FIRST_ROUND;
    if spent == 0 {
        round.deadline = round.deadline.or(Some(end_of_patience));
    }
    job.search.round(&mut job.campaign, target, round)?;

    let stats = job.campaign.stats();
    let is_slow = stats.inputs < FIRST_ROUND && Instant::now() > end_of_patience;
    let mut excused = job.search.discoveries.excused.iter();
    let hangs = excused.any(|it| it.blame != Blame::Elsewhere && it.failure.harm() == Harm::Hangs);
    let keeps_state = job.search.discoveries.may_keep_state() && stats.spent >= FEWEST_INPUTS;
    let has_failed = job.search.discoveries.excused.iter().any(|it| it.blame == Blame::Caller);
    let can_find_nothing = has_failed && !draft.can_blame_despite_a_precondition();
    let is_constant = draft.values.iter().all(|value| value.name.starts_with('_'));
    let is_futile = can_find_nothing || is_in_vain(stats, is_constant);
    job.quota = match is_slow || hangs || keeps_state || is_futile {
        true => 0,
        false => (job.quota.saturating_sub(COST_OF_A_DEATH * (stats.deaths - deaths)))
            .max(job.quota.min(FEWEST_INPUTS)),
    };
    job.was_given_up = job.quota == 0;
    Ok(())
}

/// `is_constant` if all its inputs are the same.
fn is_in_vain(stats: &Stats, is_constant: bool) -> bool {
    2 * stats.side_effects.refused.total() > stats.inputs
        || stats.tested == 0 && stats.spent + COST_OF_A_DEATH * stats.deaths >= MOST_IN_VAIN
        || is_constant && stats.inputs >= ENOUGH_TESTED
}

#[test]
fn a_draft_ends_once_more_inputs_can_tell_nothing() {
    let stats = |inputs, tested| Stats { inputs, tested, spent: inputs, ..Stats::default() };
    assert!(!is_in_vain(&stats(1999, 0), false) && is_in_vain(&stats(2000, 0), false));
    assert!(!is_in_vain(&stats(9000, 1), false));
    assert!(!is_in_vain(&stats(99, 99), true) && is_in_vain(&stats(100, 100), true));
    let mut refused = stats(64, 64);
    refused.side_effects.refused.sockets = 33;
    assert!(is_in_vain(&refused, false));
    assert_eq!(
        [(10_000, 2), (10_000, 20), (50, 2)].map(|(it, ways)| quota_of_a_way(it, ways)),
        [5000, 1000, 50]
    );
}

#[test]
fn only_one_of_many_targets_ends_early_and_only_once_it_has_run_dry() {
    let is_dry = |spent, last_edge, tested, targets| {
        let mut campaign = crate::fakes::Fake::new(|_| crate::fakes::returns(0)).campaign();
        campaign.screener.stats = Stats { spent, tested, ..Stats::default() };
        campaign.screener.novelty.last_edge = last_edge;
        has_run_dry(&campaign, targets)
    };
    assert!(is_dry(2000, 1000, 100, 300) && !is_dry(1999, 0, 100, 300));
    assert!(!is_dry(2000, 1001, 100, 300) && !is_dry(2000, 0, 99, 300));
    assert!(!is_dry(USUAL_INPUTS - 1, 0, 100, 50));
}
