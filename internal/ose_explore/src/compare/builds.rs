//! Gives both builds of a target the same inputs, and says what they make of each.

use ose_engine::isolation::{FeatureSet, Operands, SideEffects};
use ose_engine::screening::{Behaviour, CallError, PartContent};

use super::change::Change;
use super::evidence::Outcome;
use super::steady::{PartDifference, differences};
use super::{TargetPair, Twins};
use crate::inputs::Input;
use crate::observation::Observation;
use crate::run::executor::{Executor, Until};
use crate::targets::Target;

/// After this many calls have taken the timer to stop, a build gets no more of one list of inputs.
const MOST_TIMEOUTS: usize = 8;

/// What two builds make of one input.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Compared {
    /// With the parts that differ, if both loads of each build were asked.
    Differs(Change, Vec<PartDifference>),
    NoDifference(Outcome),
    /// One of them did not run it.
    Unknown,
}

/// Both revisions of one target, in one profile.
#[derive(Clone, Copy)]
pub(super) struct BothBuilds<'a> {
    pub targets: TargetPair<'a>,
    pub executor: Executor,
    pub profile: usize,
}

/// What each load of each build has made of one input.
pub(super) struct FourRuns {
    pub old: Option<Twins<Observation>>,
    pub new: Twins<Observation>,
}

impl BothBuilds<'_> {
    /// An observation for every one of `inputs`.
    pub fn screen(
        self,
        target: &dyn Target,
        inputs: &[&Input],
    ) -> Result<Vec<Observation>, CallError> {
        self.screen_for_features(None, target, inputs)
    }

    fn screen_for_features(
        self,
        seen: Option<&FeatureSet>,
        target: &dyn Target,
        inputs: &[&Input],
    ) -> Result<Vec<Observation>, CallError> {
        let mut all = Vec::new();
        for _ in 0..MOST_TIMEOUTS {
            all.extend(self.executor.screen_for_features(
                seen,
                target,
                self.profile,
                &inputs[all.len()..],
                Until::THE_END,
            )?);
        }
        all.resize(inputs.len(), Behaviour::Skipped.into());
        Ok(all)
    }

    /// Gives the old build the `inputs` of which the new one has made `new`. Each of those then has
    /// the marks of both, since a statement that was removed runs only in the old. It also has what
    /// the old form of a changed function has compared.
    pub fn compare(
        self,
        inputs: &[&Input],
        new: &mut [Observation],
    ) -> Result<Vec<Compared>, CallError> {
        let Some(old) = self.targets.old else {
            return Ok(new.iter().map(|new| at_first_sight(None, new)).collect());
        };
        // Only a call with a new feature tells its comparisons.
        let seen = new.iter().any(|it| !it.coverage.features.is_empty()).then(FeatureSet::default);
        let each = self.screen_for_features(seen.as_ref(), old.first, inputs)?.into_iter().zip(new);
        let is_changed = |it: &&Operands| self.targets.account.old_code.has(it.site().into());
        let mut in_this_round = FeatureSet::default();
        let compare = |(old, new): (Observation, &mut Observation)| {
            new.coverage.reached.extend(&old.coverage.reached);
            // Which calls a child takes for new depends on where its time has ended.
            if in_this_round.absorb(&old.coverage) {
                new.coverage
                    .operands
                    .extend(old.coverage.operands.iter().filter(is_changed).cloned());
            }
            at_first_sight(Some(&old), new)
        };
        Ok(each.map(compare).collect())
    }

    /// Screens `inputs` anew in all loads, so that each call follows the same others in each.
    pub fn compare_again(self, inputs: &[&Input]) -> Result<Vec<Compared>, CallError> {
        let with_parts = Self { executor: self.executor.keeping_parts(), ..self };
        let all = self.in_each_load(|target| with_parts.screen(target, inputs))?;
        Ok(all.iter().map(FourRuns::compare).collect())
    }

    pub fn run_alone(self, input: &Input) -> Result<FourRuns, CallError> {
        Ok(self.in_each_load(|target| Ok(vec![target.run_alone(self.profile, input)?]))?.remove(0))
    }

    /// The builds take turns, so that a clock which ticks between them also ticks between the loads of one.
    fn in_each_load(
        self,
        run: impl Fn(&dyn Target) -> Result<Vec<Observation>, CallError>,
    ) -> Result<Vec<FourRuns>, CallError> {
        let TargetPair { old, new, .. } = self.targets;
        let old_first = old.map_or(Ok(Vec::new()), |old| run(old.first))?;
        let new_first = run(new.first)?;
        let old_shifted = old.map_or(Ok(Vec::new()), |old| run(old.shifted))?;
        let new_shifted = run(new.shifted)?;
        let twins = |(first, shifted)| Twins { first, shifted };
        let mut old = old_first.into_iter().zip(old_shifted).map(twins);
        Ok(new_first
            .into_iter()
            .zip(new_shifted)
            .map(|new| FourRuns { old: old.next(), new: twins(new) })
            .collect())
    }
}

impl FourRuns {
    /// For runs alone, of an input that has differed in both loads among others. Its harm need not
    /// repeat once more, if the old build is steady in doing none.
    pub fn confirm(&self) -> Compared {
        let harm = Compared::Differs(Change::NowFails, Vec::new());
        let is_new_harm = |old| at_first_sight(Some(old), &self.new.first) == harm;
        match &self.old {
            Some(old) if is_new_harm(&old.first) && is_new_harm(&old.shifted) => harm,
            _ => self.compare(),
        }
    }

    fn compare(&self) -> Compared {
        let first = at_first_sight(self.old.as_ref().map(|old| &old.first), &self.new.first);
        let Some(old) = &self.old else { return first };
        let second = at_first_sight(Some(&old.shifted), &self.new.shifted);
        let [was, is] = [old, &self.new]
            .map(|it| Twins { first: &it.first.result[..], shifted: &it.shifted.result[..] });
        match first {
            _ if first != second => Compared::NoDifference(Outcome::Unsteady),
            Compared::Differs(Change::Result, _) => match differences(was, is) {
                parts if parts.is_empty() => Compared::NoDifference(Outcome::Unsteady),
                parts => Compared::Differs(Change::Result, parts),
            },
            other => other,
        }
    }
}

/// With no `old`, only harm is a difference.
fn at_first_sight(old: Option<&Observation>, new: &Observation) -> Compared {
    let was = old.map_or(Behaviour::Aborted, |old| old.behaviour);
    let is_unread =
        |it: &Observation| it.result.iter().any(|part| part.content == PartContent::Unread);
    Compared::NoDifference(match (Change::between(was, new.behaviour), was, new.behaviour) {
        (Some(Change::NowAccepts), _, Behaviour::Threw { .. }) if old.is_none() => {
            Outcome::ThrewWithNoOld
        }
        (Some(Change::NowAccepts), ..) if old.is_none() => Outcome::HasNoOld,
        (Some(change), ..) => return Compared::Differs(change, Vec::new()),
        (None, Behaviour::Skipped, _) | (None, _, Behaviour::Skipped) => return Compared::Unknown,
        (None, Behaviour::Failed(_), _) => Outcome::BothHarm,
        (None, Behaviour::Aborted, _) => Outcome::BothAbort,
        _ if is_unread(new) || old.is_some_and(is_unread) => Outcome::Unread,
        _ if new.side_effects != SideEffects::default() => Outcome::WentOutside,
        (None, Behaviour::Threw { .. }, _) => Outcome::ThrewAlike,
        (None, Behaviour::Returned { .. }, _) => Outcome::Alike,
    })
}
