//! What a campaign has seen of its target's code, and screening by it.

use ose_engine::Harm;
use ose_engine::isolation::{FeatureSet, SeriesSettings};
use ose_engine::screening::CallError;

use crate::limits::FIRST_STEPS;
use crate::targets::{Answer, Input, Target};

/// Past this, the timer ends a hang sooner.
const MOST_STEPS: u64 = 1 << 26;

#[derive(Debug)]
pub(crate) struct Guide {
    /// For each profile.
    seen: Vec<FeatureSet>,
    steps: u64,
}

/// When to stop screening a list of inputs before its end. A hang that took the timer always does.
#[derive(Clone, Copy)]
pub(crate) struct Until<'a> {
    /// So many have ended their process.
    pub deaths: usize,
    /// It is asked after each slice of time.
    pub is_time: &'a dyn Fn() -> bool,
}

impl Default for Guide {
    fn default() -> Self {
        Self { seen: Vec::new(), steps: FIRST_STEPS }
    }
}

impl Guide {
    /// The answer to each of `inputs`, as far as it got.
    pub fn screen(
        &self,
        target: &dyn Target,
        profile: usize,
        inputs: &[&Input],
        until: Until<'_>,
    ) -> Result<Vec<Answer>, CallError> {
        self.screen_by(None, target, profile, inputs, until)
    }

    /// The same, each with whether it did what none had done before.
    pub fn learn(
        &mut self,
        target: &dyn Target,
        profile: usize,
        inputs: &[&Input],
        until: Until<'_>,
    ) -> Result<Vec<(Answer, bool)>, CallError> {
        self.seen.resize_with(target.profiles(), FeatureSet::default);
        let answers = self.screen_by(Some(&self.seen[profile]), target, profile, inputs, until)?;
        let with_novelty = |answer: Answer| {
            let is_novel = self.seen[profile].absorb(&answer.coverage);
            (answer, is_novel)
        };
        Ok(answers.into_iter().map(with_novelty).collect())
    }

    /// Whether a call took so many of its steps that inputs like it would slow the search.
    pub fn is_slow(&self, answer: &Answer) -> bool {
        answer.coverage.steps_left < self.steps / 8 * 7
    }

    /// Many calls that seemed to hang were only long.
    pub fn allow_more_steps(&mut self) {
        self.steps = (8 * self.steps).min(MOST_STEPS);
    }

    /// How many inputs `answer` counts as, so that a count of inputs also bounds the time.
    pub fn cost(&self, input: &Input, answer: &Answer) -> usize {
        match answer.reaction.harm() {
            // There are few of these, and they must not use up a small count.
            Some(Harm::Hangs) if input.is_long() => 1,
            _ if answer.has_hung() => 1000,
            Some(Harm::Hangs) => (self.steps / 5000).min(1000) as usize,
            _ => 1,
        }
    }

    fn screen_by(
        &self,
        seen: Option<&FeatureSet>,
        target: &dyn Target,
        profile: usize,
        inputs: &[&Input],
        until: Until<'_>,
    ) -> Result<Vec<Answer>, CallError> {
        let (mut answers, mut most_deaths) = (Vec::new(), until.deaths);
        while answers.len() < inputs.len() && most_deaths > 0 {
            let more = target.screen(
                profile,
                &inputs[answers.len()..],
                SeriesSettings { seen: seen.cloned(), steps: self.steps, most_deaths },
            )?;
            most_deaths =
                most_deaths.saturating_sub(more.iter().filter(|answer| answer.has_died).count());
            answers.extend(more);
            if answers.last().is_none_or(Answer::has_hung) || (until.is_time)() {
                break;
            }
        }
        Ok(answers)
    }
}
