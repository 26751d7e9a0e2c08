//! How long a comparison goes on, and which targets get its inputs.

use ose_engine::screening::CallError;

use super::groups::{ComparedTarget, DifferenceGroup, group_differences};
use crate::compare::ChangeSearch;
use crate::observation::NEAR_CHANGE;
use crate::run::campaign::Screener;
use crate::run::schedule::{Budget, Job, Scheduler};

/// Each target first gets this many inputs. Then they are dealt out in ever larger phases, to the
/// targets that come nearest to a change which has not shown yet.
const FIRST_INPUTS: usize = 500;
const FIRST_PHASE: usize = 16_000;
/// A change that has shown at once gets this many more, to show in other ways.
const LAST_PHASE: usize = 6_000;

/// With no budget, it stops once every changed function has shown a difference, or after this many.
const USUAL_INPUTS: usize = 500_000;

/// Runs `jobs`, one for each of `targets`. `changed` has a bit for each changed function. What is
/// not expected comes first, and then the worst.
pub(crate) fn search_for_differences(
    targets: &[ComparedTarget<'_>],
    jobs: &mut [Job<'_, ChangeSearch>],
    changed: u64,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<DifferenceGroup>, CallError> {
    let Budget { inputs: count, time, is_interrupted, .. } = *scheduler.budget;
    let mut groups = Vec::new();
    let mut dealt = 0;
    jobs.iter_mut().for_each(|job| job.quota = count.unwrap_or(FIRST_INPUTS));
    loop {
        scheduler.run(jobs, |job, round| {
            job.search.round(&mut job.campaign, targets[job.target].pair(), round)
        });
        group_differences(&mut groups, targets, jobs, is_interrupted)?;
        if count.is_some() || scheduler.is_over() || jobs.iter().all(|job| job.error.is_some()) {
            break;
        }
        let failing = Vec::from_iter(groups.iter().filter(|group| group.fails()));
        let unexplained =
            failing.iter().fold(changed, |left, group| left & !group.lead.signature.reached);
        let has_shown = unexplained == 0 && !failing.is_empty();
        let Some(phase) = next_phase(dealt, has_shown, time.is_some()) else { break };
        let weights =
            Vec::from_iter(jobs.iter().map(|job| weight(&job.campaign.screener, unexplained)));
        let total: usize = weights.iter().sum();
        for (job, weight) in jobs.iter_mut().zip(weights) {
            job.quota += phase * weight / total;
        }
        dealt += phase;
    }
    groups.sort_by_key(|group| (group.is_expected, group.lead.signature.change));
    Ok(groups)
}

/// How many inputs to deal out next, if any. `has_shown` if every change has made a difference that
/// fails. A time limit is used to its end.
pub(crate) fn next_phase(dealt: usize, has_shown: bool, has_time_limit: bool) -> Option<usize> {
    let usual = (dealt / 2).clamp(FIRST_PHASE, USUAL_INPUTS / 4);
    if has_time_limit {
        Some(usual)
    } else if has_shown {
        (dealt == 0).then_some(LAST_PHASE)
    } else {
        (dealt < USUAL_INPUTS).then_some(usual)
    }
}

/// A campaign's share of a phase. `unexplained` has a bit for each change that has not shown.
pub(crate) fn weight(Screener { novelty, stats, .. }: &Screener, unexplained: u64) -> usize {
    let nearness = if novelty.reached & unexplained != 0 {
        16
    } else if novelty.reached & NEAR_CHANGE != 0 {
        4
    } else {
        1
    };
    let is_fresh = 2 * novelty.last_feature > stats.spent;
    if is_fresh { 4 * nearness } else { nearness }
}
