//! The exploration of one target, round by round.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use ose_engine::Harm;
use ose_engine::isolation::SideEffects;
use ose_engine::screening::{CallError, Reaction};
use ose_engine::search::{Oracle, Search, shrink};

use super::executor::Guide;
use crate::compare::oracle::{Difference, OtherBuild, Sides};
use crate::inputs::source::{Inputs, Lesson};
use crate::judge::oracle::{Discovery, Identity, StandardChecks};
use crate::judge::wrong_results::WrongResults;
use crate::limits::{ENOUGH_TESTED, MAX_SERIES_LEN};
use crate::targets::{Input, Shape, Target};

/// Rounds start small, so that the corpus fills early, and double from there. They stay short while
/// there are comparisons to follow, since each round gets past only one in a row.
const FIRST_ROUND: usize = 64;
const HINTED_ROUND: usize = 384;

/// What has become of a target's inputs.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// How many it was called on, in every profile that they were for.
    pub inputs: usize,
    /// How many of those the contract profile took with no abort, status or harm.
    pub accepted: usize,
    /// How many of them returned or did harm, and so were put to the test.
    pub tested: usize,
    /// How many seemed to do harm among others, and did none alone.
    pub unconfirmed: usize,
    /// The smallest input for each cause in each profile, the worst first.
    pub discoveries: Vec<Discovery>,
    /// By profile.
    pub wrong_results: BTreeMap<usize, WrongResults>,
    /// In a comparison: an input for each way in which the builds differ.
    pub differences: Vec<Difference>,
    /// In a comparison: on how many a build disagreed with itself.
    pub unstable: usize,
    /// In a comparison: on how many both builds did harm.
    pub old_harms: usize,
    /// What its calls tried to do outside their process.
    pub side_effects: SideEffects,
    /// The marks of all the blocks that have run.
    pub reached: u64,
    /// The first input that it accepted.
    pub example: Option<Input>,
    /// How much of a count of inputs it has used.
    pub spent: usize,
    /// How much of that it had used when an input last ran something new.
    pub last_novelty: usize,
    /// The same for code that was new to the other targets too. It may only decide how time is shared.
    pub last_first: usize,
    pub(crate) last_round_len: usize,
    pub(crate) leads: usize,
    /// Each with whether its input was short of room.
    pub(crate) pursued: BTreeSet<(Identity, bool)>,
}

impl Progress {
    /// Whether so few inputs were put to the test that finding nothing means nothing.
    pub fn is_hardly_explored(&self) -> bool {
        self.tested < ENOUGH_TESTED
    }

    /// Whether any target would be hardly explored with such a budget, unless it took most inputs.
    pub fn was_cut_short(&self) -> bool {
        self.spent < 2 * ENOUGH_TESTED
    }

    /// Whether it seemed to do harm that it does not do alone. A stray access accounts for that, since
    /// what it meets differs from one process to the next.
    pub fn may_keep_state(&self) -> bool {
        self.unconfirmed > 0
            && self.discoveries.iter().all(|each| each.failure.symptoms().harm > Harm::Crashes)
    }

    /// Adds what another campaign on the same target found.
    pub fn merge(&mut self, other: Self) {
        self.inputs += other.inputs;
        self.accepted += other.accepted;
        self.tested += other.tested;
        self.spent += other.spent;
        for (profile, wrong) in &other.wrong_results {
            self.wrong_results.entry(*profile).or_default().merge(wrong);
        }
        self.unconfirmed += other.unconfirmed;
        self.unstable += other.unstable;
        self.old_harms += other.old_harms;
        self.side_effects += other.side_effects;
        self.example = self.example.take().or(other.example);
        other.discoveries.into_iter().for_each(|discovery| self.add(discovery));
    }

    pub(crate) fn count(&mut self, inputs: &[Input], lessons: &[Lesson]) {
        for (input, lesson) in inputs.iter().zip(lessons) {
            self.inputs += usize::from(lesson.reaction != Reaction::Unfit);
            self.tested +=
                usize::from(!matches!(lesson.reaction, Reaction::Unfit | Reaction::Refused));
            self.reached |= lesson.reached;
            self.side_effects += lesson.side_effects;
            if let Reaction::Accepted { .. } = lesson.reaction {
                self.accepted += 1;
                self.example.get_or_insert_with(|| input.clone());
            }
        }
        self.spent += lessons.len().max(1);
        self.last_round_len = lessons.len();
        if lessons.iter().any(|lesson| lesson.is_novel) {
            self.last_novelty = self.spent;
        }
        if lessons.iter().any(|lesson| lesson.is_first) {
            self.last_first = self.spent;
        }
    }

    fn add(&mut self, new: Discovery) {
        self.discoveries.push(new);
        self.discoveries.sort_by_cached_key(|each| {
            (
                each.failure.symptoms().harm,
                each.profile,
                each.input.spare.is_some(),
                each.input.size(),
            )
        });
        let mut seen = BTreeSet::new();
        self.discoveries.retain(|each| seen.insert(each.identity()));
    }
}

/// How far one round may go.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    /// The most inputs.
    pub most: usize,
    /// When to screen no more of them.
    pub deadline: Option<Instant>,
    /// Whether to shrink no further either.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl Round<'_> {
    fn is_time(self) -> bool {
        (self.is_interrupted)() || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

/// The state of the search. With no deadline, a seed always leads to the same discoveries.
#[derive(Debug)]
pub struct Campaign {
    /// What it has done so far.
    pub progress: Progress,
    inputs: Inputs,
    guide: Guide,
    for_harm: Search<crate::judge::oracle::Sign>,
    for_change: Search<crate::compare::oracle::Sign>,
}

impl Campaign {
    /// Its strings and addresses are partly made of `words`.
    pub fn new(shape: Shape, seed: u64, words: Arc<[String]>) -> Self {
        let inputs = Inputs::new(shape, seed, words);
        Self {
            progress: Progress::default(),
            inputs,
            guide: Guide::default(),
            for_harm: Search::default(),
            for_change: Search::default(),
        }
    }

    fn size_round(&mut self, round: Round<'_>) {
        let longest = if self.inputs.has_hints() {
            HINTED_ROUND
        } else {
            MAX_SERIES_LEN.min(HINTED_ROUND + self.progress.spent / 4)
        };
        self.inputs.round_len =
            (2 * self.progress.last_round_len).clamp(FIRST_ROUND, longest).min(round.most);
    }

    /// One round of looking for harm.
    pub fn advance(&mut self, target: &dyn Target, round: Round<'_>) -> Result<(), CallError> {
        self.size_round(round);
        let Self { progress, guide, .. } = self;
        let mut oracle = StandardChecks {
            target,
            guide,
            progress,
            is_time: &|| round.is_time(),
            is_interrupted: round.is_interrupted,
        };
        let spent = oracle.progress.spent;
        let pursued = self.for_harm.round(&mut self.inputs, &mut oracle)?;
        pursued.findings.into_iter().for_each(|discovery| self.progress.add(discovery));
        // A call that was only slow is no sign of state.
        let slow = pursued.unconfirmed.iter().filter(|it| it.symptom.harm == Harm::Hangs).count();
        self.progress.unconfirmed += pursued.unconfirmed.len() - slow;
        if slow > 0 {
            self.relax_steps(spent);
        }
        Ok(())
    }

    /// A call that runs out of steps is not judged, so that must stay rare. The round began at `spent`.
    fn relax_steps(&mut self, spent: usize) {
        if self.progress.spent - spent > 3 * self.progress.last_round_len {
            self.guide.allow_more_steps();
        }
    }

    /// One round of looking for differences. They are not shrunk.
    pub fn compare(&mut self, sides: Sides<'_>, round: Round<'_>) -> Result<(), CallError> {
        self.size_round(round);
        let (progress, guide, is_time) = (&mut self.progress, &mut self.guide, &|| round.is_time());
        let spent = progress.spent;
        let mut oracle = OtherBuild { sides, guide, progress, is_time, shrinks: false };
        let pursued = self.for_change.round(&mut self.inputs, &mut oracle)?;
        self.progress.differences.extend(pursued.findings);
        self.progress.unstable += pursued.unconfirmed.len();
        self.relax_steps(spent);
        Ok(())
    }

    /// The simplest form of one of its differences, with the site of any harm.
    pub fn simplify(
        &mut self,
        sides: Sides<'_>,
        found: Difference,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Difference, CallError> {
        let Self { progress, guide, inputs, .. } = self;
        let mut oracle =
            OtherBuild { sides, guide, progress, is_time: is_interrupted, shrinks: true };
        let shrunk = shrink(inputs, &mut oracle, found.sign(), &found.input)?
            .filter(|(_, shrunk)| shrunk.change == found.change);
        Ok(match shrunk {
            Some((_, shrunk)) => shrunk,
            None => oracle.confirm(found.sign(), &found.input)?.unwrap_or(found),
        })
    }
}
