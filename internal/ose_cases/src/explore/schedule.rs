//! Shares the cores among the functions.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ose_engine::explore::{CallError, Campaign, Placement, Progress};

use super::InWorkers;
use crate::seed::seed_of;

/// With few functions, each is explored by several campaigns, so that this many can run at once. It
/// does not depend on the machine, and so neither do the findings.
const LANES: usize = 16;

/// A campaign needs about this many inputs to learn what its function takes.
const INPUTS_A_LANE: usize = 20_000;

/// How long a round may go on when there is a time limit.
const SLICE: Duration = Duration::from_millis(100);

/// How long after the time limit a finding may still be made smaller.
const GRACE: Duration = Duration::from_secs(2);

/// When to stop. Whichever limit comes first does.
pub struct Budget<'a> {
    /// Decides the inputs.
    pub seed: u64,
    /// For each function.
    pub inputs: Option<usize>,
    /// For all together.
    pub time: Option<Duration>,
    /// Whether the user wants to see what there is.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

/// What became of one function.
#[derive(Default)]
pub(super) struct Exploration {
    pub progress: Progress,
    pub placement: Option<Placement>,
    /// Why it could not be called.
    pub error: Option<CallError>,
}

struct Lane {
    /// Its place among all lanes.
    index: usize,
    function: usize,
    campaign: Campaign,
    inputs: usize,
    time_used: Duration,
    error: Option<CallError>,
}

pub(super) fn run(
    targets: &[InWorkers<'_>],
    budget: &Budget<'_>,
    threads: usize,
    progress: &(dyn Fn(String) + Sync),
) -> Vec<Exploration> {
    let lanes_each = match budget.inputs {
        Some(inputs) => (LANES / targets.len().max(1)).min(inputs / INPUTS_A_LANE),
        None => threads.div_ceil(targets.len().max(1)),
    };
    let lanes_each = lanes_each.max(1);
    let lane = |index: usize| {
        let (function, number) = (index / lanes_each, index % lanes_each);
        let name = targets[function].function.name.as_bytes();
        let seed = seed_of(&[&budget.seed.to_le_bytes(), &(number as u64).to_le_bytes(), name]);
        let campaign = Campaign::new(seed, targets[function].function.takes_a_vm);
        let inputs = budget.inputs.map_or(usize::MAX, |inputs| {
            inputs / lanes_each + usize::from(number < inputs % lanes_each)
        });
        Lane { index, function, campaign, inputs, time_used: Duration::ZERO, error: None }
    };
    let waiting = Mutex::new((0..targets.len() * lanes_each).map(lane).collect::<Vec<_>>());
    let waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);

    let end = budget.time.and_then(|time| Instant::now().checked_add(time));
    // Short enough that every lane has a turn.
    let turns = (targets.len() * lanes_each).div_ceil(threads.max(1)).max(1);
    let slice = budget.time.map_or(SLICE, |time| SLICE.min(time.div_f64(turns as f64)));
    let is_past = |grace| (budget.is_interrupted)() || end.is_some_and(|end| end.elapsed() > grace);
    let (inputs, findings) = (AtomicUsize::new(0), AtomicUsize::new(0));
    // The lane that has had the least time goes next, so a slow function costs only its own share.
    let take = || {
        let mut waiting = waiting();
        let open = (0..waiting.len()).filter(|&index| {
            waiting[index].error.is_none()
                && waiting[index].campaign.progress.spent < waiting[index].inputs
        });
        let next = open.min_by_key(|&index| (waiting[index].time_used, waiting[index].index))?;
        (!is_past(Duration::ZERO)).then(|| waiting.swap_remove(next))
    };
    let work = || {
        while let Some(mut lane) = take() {
            let (started, target) = (Instant::now(), &targets[lane.function]);
            let counts = |Campaign { progress, .. }: &Campaign| {
                (progress.inputs, progress.discoveries.len())
            };
            let (before, most) =
                (counts(&lane.campaign), lane.inputs - lane.campaign.progress.spent);
            lane.error = lane
                .campaign
                .advance(target, most, end.map(|end| end.min(started + slice)), &|| is_past(GRACE))
                .err();
            lane.time_used += started.elapsed();

            let add = |total: &AtomicUsize, new: usize| total.fetch_add(new, Relaxed) + new;
            let after = counts(&lane.campaign);
            let (inputs, findings) = (
                add(&inputs, after.0 - before.0),
                add(&findings, after.1.saturating_sub(before.1)),
            );
            progress(format!(
                "{inputs} inputs, {findings} found; exploring {}",
                target.function.name
            ));
            waiting().push(lane);
        }
    };
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));

    let mut lanes = std::mem::take(&mut *waiting());
    lanes.sort_by_key(|lane| lane.index);
    let mut outcomes: Vec<_> = targets.iter().map(|_| Exploration::default()).collect();
    for Lane { function, campaign, error, .. } in lanes {
        let outcome = &mut outcomes[function];
        outcome.placement = outcome.placement.or(campaign.placement);
        outcome.error = outcome.error.take().or(error);
        outcome.progress.merge(campaign.progress);
    }
    outcomes
}

impl std::fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Budget")
            .field("seed", &self.seed)
            .field("inputs", &self.inputs)
            .field("time", &self.time)
            .finish()
    }
}
