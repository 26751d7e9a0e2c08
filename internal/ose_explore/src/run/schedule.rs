//! Shares the cores and the time among the campaigns.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ose_cases::Activity;
use ose_engine::screening::CallError;

use super::campaign::{Campaign, Round, Screener};

/// How long a round may go on when there is a time limit.
const SLICE: Duration = Duration::from_millis(100);

/// How long after the time limit, or after Ctrl-C, a finding may still be made smaller.
const GRACE: Duration = Duration::from_secs(2);

/// To give every job a round, a time limit may be exceeded by as much again, and by this at most.
const LONGEST_OVERTIME: Duration = Duration::from_secs(30);

/// Under a time limit, the search pauses at least this often for its findings to be made smaller.
const LONGEST_STRETCH: Duration = Duration::from_secs(30);

/// A campaign counts as stale once it has found nothing new for this many inputs, and as long again
/// as it did before.
const FRESH_INPUTS: f64 = 400.0;

/// When to stop. Whichever limit comes first does. With neither, it stops on evidence.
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

/// One campaign on one target, with what it searches for.
pub(crate) struct Job<'a, S> {
    /// The index of its target among those that are explored.
    pub target: usize,
    name: &'a str,
    pub campaign: Campaign,
    pub search: S,
    /// How many inputs it may have spent.
    pub quota: usize,
    /// Its quota was taken away, since more inputs could tell nothing.
    pub was_given_up: bool,
    pub time_used: Duration,
    /// Why the target could not be called.
    pub error: Option<CallError>,
}

impl<'a, S: Default> Job<'a, S> {
    /// It has no quota yet.
    pub fn new(target: usize, name: &'a str, campaign: Campaign) -> Self {
        Self {
            target,
            name,
            campaign,
            search: S::default(),
            quota: 0,
            was_given_up: false,
            time_used: Duration::ZERO,
            error: None,
        }
    }
}

impl<S> Job<'_, S> {
    pub fn inputs_left(&self) -> usize {
        if self.error.is_some() {
            0
        } else {
            self.quota.saturating_sub(self.campaign.stats().spent)
        }
    }

    /// The lowest goes next. So a slow target costs only its own share, and one that keeps reaching
    /// new code gets more. So does one that could not yet be called clean.
    pub fn rank(&self) -> f64 {
        let Screener { stats, novelty, .. } = &self.campaign.screener;
        let staleness =
            (stats.spent as f64 + FRESH_INPUTS) / (novelty.last_block as f64 + FRESH_INPUTS);
        let need = if stats.is_hardly_explored() { 16.0 } else { 1.0 };
        self.time_used.as_secs_f64() * staleness.min(8.0).powi(2) / need
    }
}

/// A budget that is being used.
#[derive(Clone, Copy)]
pub(crate) struct Scheduler<'a> {
    pub budget: &'a Budget<'a>,
    end: Option<Instant>,
    threads: usize,
    /// Is told what is under way.
    progress: &'a (dyn Fn(Activity) + Sync),
}

impl<'a> Scheduler<'a> {
    pub fn start(
        budget: &'a Budget<'a>,
        threads: usize,
        progress: &'a (dyn Fn(Activity) + Sync),
    ) -> Self {
        let end = budget.time.and_then(|time| Instant::now().checked_add(time));
        Self { budget, end, threads: threads.max(1), progress }
    }

    pub fn is_over(&self) -> bool {
        self.is_past(Duration::ZERO)
    }

    fn is_past(&self, overtime: Duration) -> bool {
        (self.budget.is_interrupted)() || self.end.is_some_and(|end| end.elapsed() > overtime)
    }

    /// The same for at most half of the time, so that what is found in that can be worked on.
    pub fn stretch(&self) -> Self {
        let pause = |time: Duration| Instant::now() + LONGEST_STRETCH.min(time / 2);
        self.budget.time.map_or(*self, |time| self.ending_at(pause(time)))
    }

    /// The same, if that is no later than its own end.
    pub fn ending_at(&self, end: Instant) -> Self {
        Self { end: Some(self.end.map_or(end, |own| own.min(end))), ..*self }
    }

    /// Says whether the budget has been over for longer than it takes to finish some work.
    pub fn grace(&self) -> impl Fn() -> bool + Sync {
        let since = OnceLock::new();
        move || self.is_over() && since.get_or_init(Instant::now).elapsed() > GRACE
    }

    /// A job that has had no round yet may start late, though not without end.
    fn has_time_for<S>(&self, job: &Job<'_, S>) -> bool {
        let overtime = match job.campaign.stats().spent {
            0 => self.budget.time.unwrap_or_default().min(LONGEST_OVERTIME),
            _ => Duration::ZERO,
        };
        !self.is_past(overtime)
    }

    /// Has `advance` make rounds of each job, until that has spent its quota or the time is over.
    pub fn run<S: Send>(
        &self,
        jobs: &mut [Job<'_, S>],
        advance: impl Fn(&mut Job<'_, S>, Round<'_>) -> Result<(), CallError> + Sync,
    ) {
        // Short enough that every job has a turn.
        let turns = jobs.len().div_ceil(self.threads).max(1);
        let slice = self.budget.time.map_or(SLICE, |time| SLICE.min(time.div_f64(turns as f64)));
        let inputs = AtomicUsize::new(jobs.iter().map(|job| job.campaign.stats().inputs).sum());
        // A job that a thread is working on has left its place empty.
        let places = Mutex::new(Vec::from_iter(jobs.iter_mut().map(Some)));
        let places = || places.lock().unwrap_or_else(PoisonError::into_inner);
        let take = || {
            let mut places = places();
            let waiting =
                places.iter().enumerate().filter_map(|(at, job)| Some((at, job.as_ref()?)));
            let open = waiting.filter(|(_, job)| job.inputs_left() > 0);
            let (next, job) =
                open.min_by(|(_, one), (_, other)| one.rank().total_cmp(&other.rank()))?;
            self.has_time_for(job).then(|| Some((next, places[next].take()?)))?
        };
        let work = || {
            while let Some((place, job)) = take() {
                let started = Instant::now();
                let before = job.campaign.stats().inputs;
                let round = Round {
                    most_inputs: job.inputs_left(),
                    deadline: self.end.map(|_| started + slice),
                    is_interrupted: self.budget.is_interrupted,
                };
                job.error = advance(job, round).err();
                job.time_used += started.elapsed();
                let new = job.campaign.stats().inputs - before;
                let all = inputs.fetch_add(new, Relaxed) + new;
                let said = format!("{all} inputs; exploring {}", job.name.escape_debug());
                (self.progress)(Activity::Running(said));
                places()[place] = Some(job);
            }
        };
        thread::scope(|scope| (0..self.threads).for_each(|_| drop(scope.spawn(work))));
    }
}
