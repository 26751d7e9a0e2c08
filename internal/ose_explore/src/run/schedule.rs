//! Shares the cores among the targets.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ose_cases::{Library, seed_of};
use ose_engine::screening::CallError;

use super::campaign::{Campaign, Round};
use crate::targets::harness::Explored;

/// How long a round may go on when there is a time limit.
const SLICE: Duration = Duration::from_millis(100);

/// How long after the time limit a finding may still be made smaller.
const GRACE: Duration = Duration::from_secs(2);

/// A campaign counts as stale once it has found nothing new for this many inputs, and as long again
/// as it did before.
const FRESH_INPUTS: f64 = 400.0;

/// When to stop. Whichever limit comes first does.
pub struct Budget<'a> {
    /// Decides the inputs.
    pub seed: u64,
    /// For each target.
    pub inputs: Option<usize>,
    /// For all together.
    pub time: Option<Duration>,
    /// Whether the user wants to see what there is.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

/// One campaign on one target.
pub(crate) struct Lane<'a> {
    /// Its place among all lanes, and its target's among the targets.
    index: usize,
    pub target: usize,
    name: &'a str,
    pub campaign: Campaign,
    /// How many inputs it may have used.
    pub quota: usize,
    time_used: Duration,
    /// Why the target could not be called.
    pub error: Option<CallError>,
}

/// `each` for each target, with no quota yet.
pub(crate) fn lanes<'a>(
    targets: impl Iterator<Item = &'a Explored<'a>>,
    each: usize,
    seed: u64,
    words: &Arc<[String]>,
) -> Vec<Lane<'a>> {
    let numbered = targets.enumerate().flat_map(|(target, explored)| {
        (0..each as u64).map(move |number| (target, explored, number))
    });
    let lane = |(index, (target, explored, number)): (usize, (usize, &'a Explored<'a>, u64))| {
        let (name, shape) = (explored.name(), explored.target().shape());
        let campaign = Campaign::new(
            shape,
            seed_of(&[&seed.to_le_bytes(), &number.to_le_bytes(), name.as_bytes()]),
            Arc::clone(words),
        );
        Lane { index, target, name, campaign, quota: 0, time_used: Duration::ZERO, error: None }
    };
    numbered.enumerate().map(lane).collect()
}

impl Lane<'_> {
    /// The lowest goes next. So a slow target costs only its own share, and one that keeps reaching
    /// new code gets more. So does one that could not yet be called clean.
    fn rank(&self) -> f64 {
        let progress = &self.campaign.progress;
        let staleness =
            (progress.spent as f64 + FRESH_INPUTS) / (progress.last_first as f64 + FRESH_INPUTS);
        let need = if progress.is_hardly_explored() { 16.0 } else { 1.0 };
        self.time_used.as_secs_f64() * staleness.min(8.0).powi(2) / need
    }
}

/// A budget that is being used.
pub(crate) struct Clock<'a> {
    pub budget: &'a Budget<'a>,
    end: Option<Instant>,
}

impl<'a> Clock<'a> {
    pub fn start(budget: &'a Budget<'a>) -> Self {
        Self { budget, end: budget.time.and_then(|time| Instant::now().checked_add(time)) }
    }

    fn is_past(&self, grace: Duration) -> bool {
        (self.budget.is_interrupted)() || self.end.is_some_and(|end| end.elapsed() > grace)
    }

    pub fn is_over(&self) -> bool {
        self.is_past(Duration::ZERO)
    }

    /// Has `advance` make rounds of each lane, until it has used its quota or the time is over.
    pub fn run(
        &self,
        lanes: &mut Vec<Lane<'_>>,
        library: &Library<'_>,
        advance: impl Fn(usize, &mut Campaign, Round<'_>) -> Result<(), CallError> + Sync,
    ) {
        let threads = library.settings.threads.max(1);
        // Short enough that every lane has a turn.
        let slice = self.budget.time.map_or(SLICE, |time| {
            SLICE.min(time.div_f64(lanes.len().div_ceil(threads).max(1) as f64))
        });
        let inputs = AtomicUsize::new(lanes.iter().map(|lane| lane.campaign.progress.inputs).sum());
        let waiting = Mutex::new(&mut *lanes);
        let waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let take = || {
            let mut waiting = waiting();
            let open = waiting.iter().enumerate().filter(|(_, lane)| {
                lane.error.is_none() && lane.campaign.progress.spent < lane.quota
            });
            let (next, _) = open.min_by(|(_, one), (_, other)| {
                one.rank().total_cmp(&other.rank()).then(one.index.cmp(&other.index))
            })?;
            (!self.is_over()).then(|| waiting.swap_remove(next))
        };
        let work = || {
            while let Some(mut lane) = take() {
                let (started, before) = (Instant::now(), lane.campaign.progress.inputs);
                let (most, deadline) = (
                    lane.quota - lane.campaign.progress.spent,
                    self.end.map(|end| end.min(started + slice)),
                );
                lane.error = advance(
                    lane.target,
                    &mut lane.campaign,
                    Round { most, deadline, is_interrupted: &|| self.is_past(GRACE) },
                )
                .err();
                lane.time_used += started.elapsed();
                let new = lane.campaign.progress.inputs - before;
                (library.progress)(format!(
                    "{} inputs; exploring {}",
                    inputs.fetch_add(new, Relaxed) + new,
                    lane.name.escape_debug()
                ));
                waiting().push(lane);
            }
        };
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        lanes.sort_by_key(|lane| lane.index);
    }
}
