//! Screens lists of inputs, each call under a limit on its steps.

use ose_engine::Harm;
use ose_engine::isolation::{FeatureSet, SeriesSettings};
use ose_engine::screening::CallError;

use crate::inputs::Input;
use crate::limits::FIRST_STEPS;
use crate::observation::Observation;
use crate::targets::{CONTRACT, Target};

/// Past this, the timer ends a hang sooner.
const MOST_STEPS: u64 = 1 << 26;

/// How many smaller inputs are screened at once.
const CANDIDATES_AT_ONCE: usize = 64;

/// What a hang that took the timer counts as, in inputs.
const COST_OF_A_TIMEOUT: usize = 1000;
const STEPS_AN_INPUT: u64 = 5000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Executor {
    /// How many blocks a call may run.
    steps: u64,
    /// Each result is wanted part by part.
    keeps_parts: bool,
}

/// When to stop screening a list of inputs before its end. A hang that took the timer always does.
#[derive(Clone, Copy)]
pub(crate) struct Until<'a> {
    /// So many have ended their process.
    pub deaths: usize,
    /// It is asked after each slice of time.
    pub is_time: &'a dyn Fn() -> bool,
}

impl Until<'_> {
    pub const THE_END: Self = Self { deaths: usize::MAX, is_time: &|| false };
}

/// Inputs that are tried in turn. Some are taken ahead, and wait for the next search.
pub(crate) struct Candidates<'a> {
    waiting: Vec<Input>,
    later: &'a mut dyn Iterator<Item = Input>,
}

impl<'a> Candidates<'a> {
    pub fn of(all: &'a mut dyn Iterator<Item = Input>) -> Self {
        Self { waiting: Vec::new(), later: all }
    }
}

impl Default for Executor {
    fn default() -> Self {
        Self { steps: FIRST_STEPS, keeps_parts: false }
    }
}

impl Executor {
    pub fn keeping_parts(self) -> Self {
        Self { keeps_parts: true, ..self }
    }

    /// An observation for each of `inputs`, as far as it got.
    pub fn screen(
        self,
        target: &dyn Target,
        profile: usize,
        inputs: &[&Input],
        until: Until<'_>,
    ) -> Result<Vec<Observation>, CallError> {
        self.screen_for_features(None, target, profile, inputs, until)
    }

    /// The same, and each has the features that `seen` lacks.
    pub fn screen_for_features(
        self,
        seen: Option<&FeatureSet>,
        target: &dyn Target,
        profile: usize,
        inputs: &[&Input],
        until: Until<'_>,
    ) -> Result<Vec<Observation>, CallError> {
        let mut observations = Vec::new();
        let mut most_deaths = until.deaths;
        while observations.len() < inputs.len() && most_deaths > 0 {
            let Self { steps, keeps_parts } = self;
            let settings = SeriesSettings { seen: seen.cloned(), steps, most_deaths, keeps_parts };
            let more = target.screen(profile, &inputs[observations.len()..], settings)?;
            most_deaths = most_deaths.saturating_sub(more.iter().filter(|it| it.has_died).count());
            let is_stuck = more.last().is_none_or(Observation::has_timed_out);
            observations.extend(more);
            if is_stuck || (until.is_time)() {
                break;
            }
        }
        Ok(observations)
    }

    /// The first of `candidates` that seems to fail in `profile`. `which_fail` is asked about a few
    /// at a time. Outside the contract it must also return in the contract, or its fault would be
    /// another.
    pub fn first_failing(
        self,
        target: &dyn Target,
        profile: usize,
        Candidates { waiting, later }: &mut Candidates<'_>,
        is_time: &dyn Fn() -> bool,
        mut which_fail: impl FnMut(&[&Input], &mut [Observation]) -> Result<Vec<bool>, CallError>,
    ) -> Result<Option<Input>, CallError> {
        loop {
            waiting.extend(later.take(CANDIDATES_AT_ONCE - waiting.len()));
            if waiting.is_empty() || is_time() {
                return Ok(None);
            }
            let inputs = Vec::from_iter(&*waiting);
            let mut observations =
                self.screen(target, profile, &inputs, Until { deaths: 1, is_time })?;
            let fails = which_fail(&inputs[..observations.len()], &mut observations)?;
            let failing = Vec::from_iter((0..fails.len()).filter(|&index| fails[index]));
            let first = if profile == CONTRACT {
                failing.first().copied()
            } else {
                let inputs = Vec::from_iter(failing.iter().map(|&index| inputs[index]));
                let until = Until { is_time, ..Until::THE_END };
                let in_contract = self.screen(target, CONTRACT, &inputs, until)?;
                in_contract.iter().position(|it| it.behaviour.has_returned()).map(|at| failing[at])
            };
            match first {
                Some(first) => return Ok(waiting.drain(..=first).next_back()),
                None => drop(waiting.drain(..observations.len().max(1))),
            }
        }
    }

    /// Whether a call took so many of its steps that inputs like it would slow the search.
    pub fn is_slow(self, observation: &Observation) -> bool {
        observation.coverage.steps_left < self.steps / 8 * 7
    }

    /// Many calls that seemed to hang were only long.
    pub fn allow_more_steps(&mut self) {
        self.steps = (8 * self.steps).min(MOST_STEPS);
    }

    /// How many more inputs than one a call counts as, so that a count of inputs also bounds the time.
    pub fn extra_cost(self, input: &Input, observation: &Observation) -> usize {
        // There are few long inputs, and they must not use up a small count.
        if observation.behaviour.harm() != Some(Harm::Hangs) || input.is_long() {
            return 0;
        }
        let by_steps = (self.steps / STEPS_AN_INPUT) as usize;
        (if observation.has_died { COST_OF_A_TIMEOUT } else { by_steps.min(COST_OF_A_TIMEOUT) }) - 1
    }
}
