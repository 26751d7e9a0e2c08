//! The oracle of a comparison: what an older build does with the same input.

use std::iter;

use ose_engine::screening::{Behaviour, CallError};
use ose_engine::search::{Oracle, Screened};

use super::change::{Change, ChangeSignature, DifferingInput};
use super::{TargetPair, Twins, Uncompared};
use crate::inputs::Input;
use crate::inputs::feedback::Feedback;
use crate::inputs::source::Inputs;
use crate::observation::Observation;
use crate::run::campaign::{FirstSight, ProfileRuns, Round, Screener};
use crate::run::executor::{Executor, Until};
use crate::targets::{CONTRACT, Target};

pub(crate) struct ChangeOracle<'a> {
    pub targets: TargetPair<'a>,
    pub screener: &'a mut Screener,
    /// What these explain is not pursued again.
    pub known: &'a [DifferingInput],
    pub uncompared: &'a mut Uncompared,
    pub round: Round<'a>,
    pub most_shrinks: usize,
}

/// What two builds make of one input.
#[derive(Clone, Copy)]
enum Compared {
    Differs(ChangeSignature),
    /// Both did this.
    Same(Behaviour),
    /// A build disagreed with itself.
    Flaky,
    /// One of them did not run it.
    Unknown,
}

/// Both revisions of one target, in one profile.
#[derive(Clone, Copy)]
struct BothBuilds<'a> {
    targets: TargetPair<'a>,
    executor: Executor,
    profile: usize,
}

impl BothBuilds<'_> {
    /// An observation for every one of `inputs`. A target that is not there refuses them all.
    fn screen(
        self,
        target: Option<&dyn Target>,
        inputs: &[&Input],
    ) -> Result<Vec<Observation>, CallError> {
        let Some(target) = target else { return Ok(vec![Behaviour::Aborted.into(); inputs.len()]) };
        let mut observations =
            self.executor.screen(target, self.profile, inputs, Until::THE_END)?;
        observations.resize(inputs.len(), Behaviour::Skipped.into());
        Ok(observations)
    }

    /// Gives the old build the `inputs` of which the new one has made `new`. A change that
    /// `is_wanted` must show in the second load of each build too.
    fn compare(
        self,
        inputs: &[&Input],
        new: &mut [Observation],
        is_wanted: impl Fn(ChangeSignature) -> bool,
    ) -> Result<Vec<Compared>, CallError> {
        let old = self.screen(self.targets.old.map(|old| old.first), inputs)?;
        let mut all = Vec::new();
        let mut doubtful = Vec::new();
        for (index, (old, new)) in old.iter().zip(&mut *new).enumerate() {
            // A line that was removed runs only in the old build.
            new.coverage.reached |= old.coverage.reached;
            all.push(match Change::between(old.behaviour, new.behaviour) {
                Some(change) => {
                    let reached = new.changes_reached();
                    let signature = ChangeSignature { change, profile: self.profile, reached };
                    doubtful.extend(is_wanted(signature).then_some(index));
                    Compared::Differs(signature)
                }
                None if old.behaviour.is_like(new.behaviour) => Compared::Same(new.behaviour),
                None => Compared::Unknown,
            });
        }
        let again = Vec::from_iter(doubtful.iter().map(|&index| inputs[index]));
        let old_twins = self.screen(self.targets.old.map(|old| old.shifted), &again)?;
        let new_twins = self.screen(Some(self.targets.new.shifted), &again)?;
        for ((index, old_twin), new_twin) in doubtful.into_iter().zip(old_twins).zip(new_twins) {
            if !old_twin.behaviour.is_like(old[index].behaviour)
                || !new_twin.behaviour.is_like(new[index].behaviour)
            {
                all[index] = Compared::Flaky;
            }
        }
        Ok(all)
    }

    /// Runs `input` alone in both loads of one build. Harm need not repeat to count.
    fn run_alone(self, twins: Twins<&dyn Target>, input: &Input) -> Result<Observation, CallError> {
        let first = twins.first.run_alone(self.profile, input)?;
        let is_steady = first.behaviour.harm().is_some()
            || twins.shifted.run_alone(self.profile, input)?.behaviour.is_like(first.behaviour);
        Ok(if is_steady { first } else { Behaviour::Flaky.into() })
    }

    /// Only screening tells which changed code an input runs.
    fn changes_reached(self, input: &Input) -> Result<u64, CallError> {
        let old = self.screen(self.targets.old.map(|old| old.first), &[input])?;
        let new = self.screen(Some(self.targets.new.first), &[input])?;
        Ok(old[0].changes_reached() | new[0].changes_reached())
    }
}

impl Oracle<Inputs> for ChangeOracle<'_> {
    type Signature = ChangeSignature;
    type Finding = DifferingInput;

    /// An input goes on to the next profile only if both builds return the same. For a new target it
    /// is enough that it returns in the contract.
    fn screen(
        &mut self,
        inputs: &[Input],
    ) -> Result<Screened<Feedback, ChangeSignature>, CallError> {
        let Self { targets, known, .. } = *self;
        let executor = self.screener.executor;
        let is_wanted = |signature| !known.iter().any(|known| known.signature.explains(signature));
        self.screener.screen(targets.new.first, inputs, self.round, |runs| {
            let ProfileRuns { profile, inputs, observations, .. } = runs;
            let all = BothBuilds { targets, executor, profile }.compare(
                inputs,
                observations,
                is_wanted,
            )?;
            let mut sights = Vec::new();
            for (compared, new) in all.into_iter().zip(observations) {
                let mut sight = FirstSight {
                    signatures: Vec::new(),
                    goes_on: targets.old.is_none()
                        && (profile != CONTRACT || new.behaviour.has_returned()),
                };
                match compared {
                    Compared::Differs(signature) if is_wanted(signature) => {
                        sight.signatures.push(signature)
                    }
                    Compared::Same(Behaviour::Returned { .. }) => sight.goes_on = true,
                    Compared::Same(Behaviour::Failed(_)) => self.uncompared.both_failed += 1,
                    Compared::Flaky => self.uncompared.flaky += 1,
                    Compared::Differs(_) | Compared::Same(_) | Compared::Unknown => {}
                }
                sights.push(sight);
            }
            Ok(sights)
        })
    }

    fn first_with(
        &mut self,
        signature: ChangeSignature,
        candidates: &mut dyn Iterator<Item = Input>,
    ) -> Result<Option<Input>, CallError> {
        let builds = self.in_profile(signature.profile);
        let is_it = |other: ChangeSignature| other.is_within(signature);
        let which_differ = |inputs: &[&Input], new: &mut [Observation]| {
            let all = builds.compare(inputs, new, is_it)?.into_iter();
            Ok(all.map(|it| matches!(it, Compared::Differs(other) if is_it(other))).collect())
        };
        let target = self.targets.new.first;
        let is_time = self.round.is_interrupted;
        builds.executor.first_failing(target, signature.profile, candidates, is_time, which_differ)
    }

    fn confirm(
        &mut self,
        ChangeSignature { profile, .. }: ChangeSignature,
        input: &Input,
    ) -> Result<Option<DifferingInput>, CallError> {
        let builds = self.in_profile(profile);
        let new = builds.run_alone(self.targets.new, input)?;
        let old = self.targets.old.map(|old| builds.run_alone(old, input)).transpose()?;
        let was = old.as_ref().map_or(Behaviour::Aborted, |old| old.behaviour);
        let Some(change) = Change::between(was, new.behaviour) else { return Ok(None) };
        let signature =
            ChangeSignature { change, profile, reached: builds.changes_reached(input)? };
        Ok(Some(DifferingInput { signature, input: input.clone(), old, new }))
    }

    fn signatures(found: &DifferingInput) -> impl Iterator<Item = ChangeSignature> {
        iter::once(found.signature)
    }

    fn most_shrinks(&self, _: ChangeSignature) -> usize {
        self.most_shrinks
    }
}

impl<'a> ChangeOracle<'a> {
    fn in_profile(&self, profile: usize) -> BothBuilds<'a> {
        BothBuilds { targets: self.targets, executor: self.screener.executor, profile }
    }
}
