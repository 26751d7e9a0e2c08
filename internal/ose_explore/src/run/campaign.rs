//! The inputs of one target, and all that running them has taught so far.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;
use std::time::Instant;

use ose_engine::isolation::{FeatureSet, Mark};
use ose_engine::screening::CallError;
use ose_engine::search::Screened;

use super::executor::{Executor, Until};
use super::stats::Stats;
use crate::inputs::feedback::Feedback;
use crate::inputs::source::Inputs;
use crate::inputs::{Input, InputShape};
use crate::limits::MAX_SERIES_LEN;
use crate::observation::Observation;
use crate::targets::{CONTRACT, Target};

/// Rounds start small, so that the corpus fills early, and double from there. They stay short while
/// there are comparisons to follow, since each round gets past only one in a row.
pub(crate) const FIRST_ROUND: usize = 64;
const HINTED_ROUND: usize = 384;

/// How far one round may go.
#[derive(Clone, Copy)]
pub(crate) struct Round<'a> {
    pub most_inputs: usize,
    /// When to screen no more of them.
    pub deadline: Option<Instant>,
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl Round<'_> {
    fn is_time(self) -> bool {
        (self.is_interrupted)() || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

/// With no deadline, a seed always leads to the same inputs. An oracle says what is looked for.
#[derive(Debug)]
pub(crate) struct Campaign {
    pub inputs: Inputs,
    pub screener: Screener,
}

/// Screens each round in every profile, and keeps the score.
#[derive(Debug, Default)]
pub(crate) struct Screener {
    pub executor: Executor,
    pub stats: Stats,
    pub novelty: Novelty,
    /// For each profile.
    seen: Vec<FeatureSet>,
    last_round_len: usize,
}

/// How the search is getting on, which decides how time is shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Novelty {
    /// The marks of all the blocks that have run.
    pub reached: BTreeSet<Mark>,
    /// How many inputs had been spent when one last had a new feature.
    pub last_feature: usize,
    /// The same for a new edge. One that is only taken more or less often says less.
    pub last_edge: usize,
    /// The same for a block that was new to the other targets too. That is not reproducible.
    pub last_block: usize,
}

/// The inputs that one profile has just run, for an oracle to look at.
pub(crate) struct ProfileRuns<'a> {
    pub profile: usize,
    pub inputs: &'a [&'a Input],
    pub observations: &'a mut [Observation],
    /// Whether each had a feature that none before it had.
    pub are_novel: &'a [bool],
}

/// What an oracle makes of one input in one profile, at first sight.
pub(crate) struct FirstSight<Signature> {
    /// The ways in which it seems to fail.
    pub signatures: Vec<Signature>,
    /// Whether the next profile is to get it.
    pub goes_on: bool,
}

impl Campaign {
    /// Its strings and addresses are partly made of the words in `dictionary`.
    pub fn new(shape: InputShape, seed: u64, dictionary: Arc<[String]>) -> Self {
        Self { inputs: Inputs::new(shape, seed, dictionary), screener: Screener::default() }
    }

    pub fn stats(&self) -> &Stats {
        &self.screener.stats
    }

    pub fn size_round(&mut self, round: Round<'_>) {
        let longest = if self.inputs.hints.are_waiting() {
            HINTED_ROUND
        } else {
            MAX_SERIES_LEN.min(HINTED_ROUND + self.stats().spent / 4)
        };
        self.inputs.round_len =
            (2 * self.screener.last_round_len).clamp(FIRST_ROUND, longest).min(round.most_inputs);
    }

    /// A call that runs out of steps is not judged, so that must stay rare. The last round began at
    /// `spent`.
    pub fn relax_steps(&mut self, spent: usize) {
        if self.stats().spent - spent > 3 * self.screener.last_round_len {
            self.screener.executor.allow_more_steps();
        }
    }
}

impl Screener {
    /// Screens `inputs` in one profile after another, and has `look` at each profile's runs. An input
    /// counts only if there was time to run it in every profile that it was for.
    pub fn screen<Signature>(
        &mut self,
        target: &dyn Target,
        inputs: &[Input],
        round: Round<'_>,
        mut look: impl FnMut(ProfileRuns<'_>) -> Result<Vec<FirstSight<Signature>>, CallError>,
    ) -> Result<Screened<Feedback, Signature>, CallError> {
        let Self { executor, stats, seen, .. } = self;
        seen.resize_with(target.profile_count(), FeatureSet::default);
        let until = Until { deaths: usize::MAX, is_time: &|| round.is_time() };
        let mut screened = Screened { feedback: Vec::<Feedback>::new(), suspects: Vec::new() };
        let mut has_new_edge = false;
        let mut due = Vec::from_iter(0..inputs.len());
        for (profile, seen) in seen.iter_mut().enumerate() {
            let tried = Vec::from_iter(due.iter().map(|&index| &inputs[index]));
            let mut observations =
                executor.screen_for_features(Some(seen), target, profile, &tried, until)?;
            if let Some(&first_left_out) = due.get(observations.len()) {
                screened.feedback.truncate(first_left_out);
            }
            has_new_edge |= observations.iter().any(|it| seen.lacks_an_edge_of(&it.coverage));
            let are_novel = Vec::from_iter(observations.iter().map(|it| seen.absorb(&it.coverage)));
            let sights = look(ProfileRuns {
                profile,
                inputs: &tried[..observations.len()],
                observations: &mut observations,
                are_novel: &are_novel,
            })?;
            let each = mem::take(&mut due).into_iter().zip(observations).zip(are_novel).zip(sights);
            for (((index, observation), is_novel), sight) in each {
                screened.suspects.extend(sight.signatures.into_iter().map(|it| (index, it)));
                due.extend(sight.goes_on.then_some(index));
                stats.spent += executor.extra_cost(&inputs[index], &observation);
                stats.deaths += usize::from(observation.has_died);
                stats.side_effects += observation.side_effects;
                if profile == CONTRACT {
                    screened.feedback.push(Feedback {
                        behaviour: observation.behaviour,
                        is_slow: executor.is_slow(&observation),
                        ..Feedback::default()
                    });
                }
                screened.feedback[index].add(observation.coverage, is_novel);
            }
        }
        self.count(inputs, &screened.feedback);
        if has_new_edge {
            self.novelty.last_edge = self.stats.spent;
        }
        Ok(screened)
    }

    fn count(&mut self, inputs: &[Input], all_feedback: &[Feedback]) {
        self.last_round_len = all_feedback.len();
        self.stats.spent += all_feedback.len().max(1);
        for (input, feedback) in inputs.iter().zip(all_feedback) {
            self.stats.count(input, feedback.behaviour);
            self.novelty.reached.extend(&feedback.reached);
            if feedback.is_novel {
                self.novelty.last_feature = self.stats.spent;
            }
            if feedback.is_first {
                self.novelty.last_block = self.stats.spent;
            }
        }
    }
}
