//! How long a comparison goes on, and which targets get its inputs.

use std::collections::BTreeSet;

use ose_engine::screening::CallError;

use super::ChangeSearch;
use super::evidence::Outcome;
use super::groups::{ComparedTarget, DifferenceGroup, group_differences};
use crate::account::acceptance::Account;
use crate::account::entry::EntryId;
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

/// An input that ends both builds' processes takes as long as this many others, and counts as many.
const COST_OF_HARM: usize = 100;

/// Runs `jobs`, one for each of `targets`. What is not accepted comes first, and then the worst.
///
/// Which inputs are tried does not depend on what is accepted. So a run with the names that an
/// earlier one has asked for finds nothing else among the same inputs.
pub(crate) fn search_for_differences(
    targets: &[ComparedTarget<'_>],
    jobs: &mut [Job<'_, ChangeSearch>],
    account: &Account,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<DifferenceGroup>, CallError> {
    let Budget { inputs: count, time, is_interrupted, .. } = *scheduler.budget;
    let mut groups = Vec::new();
    let mut dealt = 0;
    jobs.iter_mut().for_each(|job| job.quota = count.unwrap_or(FIRST_INPUTS));
    loop {
        scheduler.run(jobs, |job, round| {
            let harms = |job: &Job<'_, ChangeSearch>| job.search.evidence.count(Outcome::BothHarm);
            let before = harms(job);
            job.search.round(&mut job.campaign, targets[job.target].pair(account), round)?;
            if count.is_none() {
                job.quota = job.quota.saturating_sub(COST_OF_HARM * (harms(job) - before));
            }
            Ok(())
        });
        group_differences(&mut groups, account, targets, jobs, is_interrupted)?;
        let has_only_types = account.entries.iter().all(|entry| !entry.can_show());
        if count.is_some()
            || has_only_types
            || scheduler.is_over()
            || jobs.iter().all(|job| job.error.is_some())
        {
            break;
        }
        let breaking =
            groups.iter().map(|it| &it.lead.signature).filter(|it| it.change.is_breaking());
        let shown = BTreeSet::from_iter(breaking.flat_map(|it| &it.reached));
        let unexplained = BTreeSet::from_iter(
            account.ids().filter(|id| account[*id].can_show() && !shown.contains(id)),
        );
        let has_shown = unexplained.is_empty() && groups.iter().any(|group| group.lead.fails());
        let Some(phase) = next_phase(dealt, has_shown, time.is_some()) else { break };
        let weight_of = |job: &Job<'_, ChangeSearch>| {
            let is_in_vain = targets[job.target].new.first.draft().is_some()
                && job.campaign.stats().accepted == 0;
            if is_in_vain { 0 } else { weight(&job.campaign.screener, account, &unexplained) }
        };
        let weights = Vec::from_iter(jobs.iter().map(weight_of));
        let total @ 1.. = weights.iter().sum::<usize>() else { break };
        for (job, weight) in jobs.iter_mut().zip(weights) {
            job.quota += phase * weight / total;
        }
        dealt += phase;
    }
    groups.sort_by_key(|group| (group.lead.is_accepted(), group.lead.signature.change));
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

/// A campaign's share of a phase. The `unexplained` changes have not shown yet.
pub(crate) fn weight(
    Screener { novelty, stats, .. }: &Screener,
    account: &Account,
    unexplained: &BTreeSet<EntryId>,
) -> usize {
    let nearness = if !account.marks.entries(&novelty.reached).is_disjoint(unexplained) {
        16
    } else if novelty.reached.contains(&NEAR_CHANGE) {
        4
    } else {
        1
    };
    let is_fresh = 2 * novelty.last_feature > stats.spent;
    if is_fresh { 4 * nearness } else { nearness }
}
