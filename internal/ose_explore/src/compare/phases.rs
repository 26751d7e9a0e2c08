//! How long a comparison goes on, and which targets get its inputs.

use std::collections::BTreeSet;

use ose_engine::isolation::Mark;
use ose_engine::screening::CallError;

use super::ChangeSearch;
use super::enough::{News, lacking};
use super::evidence::{AllEvidence, Outcome};
use super::groups::{ComparedTarget, DifferenceGroup, group_differences};
use crate::account::acceptance::Account;
use crate::account::entry::EntryId;
use crate::observation::NEAR_CHANGE;
use crate::run::campaign::{Round, Screener};
use crate::run::schedule::{Budget, Job, Scheduler};

/// The targets first share a phase, as far as that gives each a number in this range. Then inputs are
/// dealt out in ever larger phases, to those that come nearest to a change which has not shown yet.
const FIRST_INPUTS: std::ops::RangeInclusive<usize> = 192..=500;
const FIRST_PHASE: usize = 2_000;
const SHORTEST_PHASE: usize = 6_000;

/// A change that has shown at once gets this many more, to show in other ways.
const LAST_PHASE: usize = 2_000;

/// With no budget, it gives up on what is still unchecked after this many.
const MOST_INPUTS: usize = 500_000;

/// An input that ends both builds' processes takes as long as this many others, and counts as many.
const COST_OF_HARM: usize = 100;

/// How a search stands between two phases.
#[derive(Default)]
pub(crate) struct Standing {
    /// The changes that have not shown as a difference that could break a caller.
    pub unexplained: BTreeSet<EntryId>,
    /// Some have not been compared often enough, as at these marks.
    pub lacking: Option<BTreeSet<Mark>>,
}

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
    let share = FIRST_PHASE / jobs.len().max(1);
    let first = count.unwrap_or(share.clamp(*FIRST_INPUTS.start(), *FIRST_INPUTS.end()));
    jobs.iter_mut().for_each(|job| job.quota = first);
    let has_one_phase = count.is_some() || account.entries.iter().all(|entry| !entry.can_show());
    let mut groups = Vec::new();
    let mut news = News::default();
    let mut dealt = 0;
    loop {
        scheduler.run(jobs, |job, round| advance(job, targets, account, round, count.is_none()));
        group_differences(&mut groups, account, targets, jobs, is_interrupted)?;
        if has_one_phase || scheduler.is_over() {
            break;
        }
        let standing = Standing::of(account, &AllEvidence::of(targets, jobs), &groups);
        let has_shown = standing.unexplained.is_empty() && groups.iter().any(|it| it.lead.fails());
        let has_enough = news.have_dried_up(jobs) && standing.lacking.is_none();
        if time.is_none() && (has_shown && dealt > 0 || has_enough || dealt >= MOST_INPUTS) {
            break;
        }
        let so_far = first * jobs.len() + dealt;
        let phase = if has_shown && dealt == 0 { LAST_PHASE } else { next_phase(so_far) };
        let weight_of = |job: &Job<'_, ChangeSearch>| match is_in_vain(job, &targets[job.target]) {
            true => 0,
            false => standing.weight(&job.campaign.screener, account),
        };
        let weights = Vec::from_iter(jobs.iter().map(weight_of));
        if weights.iter().all(|&weight| weight == 0) {
            break;
        }
        deal(phase, jobs, &weights, !has_shown);
        dealt += phase;
    }
    groups.sort_by_key(|group| (group.lead.is_accepted(), group.lead.signature.change));
    Ok(groups)
}

/// Makes one round. Harm in both builds `costs` quota, unless that is a count of the user's.
fn advance(
    job: &mut Job<'_, ChangeSearch>,
    targets: &[ComparedTarget<'_>],
    account: &Account,
    round: Round<'_>,
    costs: bool,
) -> Result<(), CallError> {
    let before = job.search.evidence.count(Outcome::BothHarm);
    job.search.round(&mut job.campaign, targets[job.target].pair(account), round)?;
    let harms = job.search.evidence.count(Outcome::BothHarm) - before;
    job.quota = job.quota.saturating_sub(if costs { COST_OF_HARM * harms } else { 0 });
    Ok(())
}

/// A draft that has accepted nothing so far is not likely to.
fn is_in_vain(job: &Job<'_, ChangeSearch>, target: &ComparedTarget<'_>) -> bool {
    let stats = job.campaign.stats();
    let is_stuck = stats.accepted == 0
        && stats.spent >= *FIRST_INPUTS.end()
        && job.campaign.inputs.owed() == 0;
    job.error.is_some() || is_stuck && target.new.first.draft().is_some()
}

/// Shares out a `phase`. If the run `may_pass` after it, each job also gets all that it is owed.
fn deal(phase: usize, jobs: &mut [Job<'_, ChangeSearch>], weights: &[usize], may_pass: bool) {
    let total: usize = weights.iter().sum();
    for (job, &weight) in jobs.iter_mut().zip(weights).filter(|(_, weight)| **weight > 0) {
        let owed = if may_pass { job.campaign.inputs.owed() } else { 0 };
        job.quota += owed.max(phase * weight / total);
    }
}

/// How many inputs to deal out after so many.
pub(crate) fn next_phase(so_far: usize) -> usize {
    (so_far / 2).clamp(SHORTEST_PHASE, MOST_INPUTS / 4)
}

impl Standing {
    fn of(account: &Account, evidence: &AllEvidence<'_>, groups: &[DifferenceGroup]) -> Self {
        let signatures = groups.iter().map(|it| &it.lead.signature);
        let breaking = signatures.filter(|it| it.change.is_breaking());
        let shown = BTreeSet::from_iter(breaking.flat_map(|it| &it.reached));
        let mut standing = Self::default();
        for id in account.ids().filter(|&id| account[id].can_show()) {
            standing.unexplained.extend((!shown.contains(&id)).then_some(id));
            if let Some(marks) = lacking(&account[id], account, evidence) {
                standing.lacking.get_or_insert_default().extend(marks);
            }
        }
        standing
    }

    /// A campaign's share of a phase.
    pub fn weight(&self, screener: &Screener, account: &Account) -> usize {
        let reached = &screener.novelty.reached;
        let is_needed = self.lacking.as_ref().is_some_and(|lacking| !lacking.is_disjoint(reached));
        let nearness = if !account.marks.entries(reached).is_disjoint(&self.unexplained) {
            if is_needed { 32 } else { 16 }
        } else if reached.range(NEAR_CHANGE).next().is_some() {
            4
        } else {
            1
        };
        let is_fresh = 2 * screener.novelty.last_feature > screener.stats.spent;
        if is_fresh { 4 * nearness } else { nearness }
    }
}
