//! The oracle of a comparison: what an older build does with the same input.

use std::iter;

use ose_engine::screening::CallError;
use ose_engine::search::{Oracle, Screened};

use super::TargetPair;
use super::builds::{BothBuilds, Compared, FourRuns};
use super::change::{Change, ChangeSignature, DifferingInput};
use super::evidence::{Evidence, Outcome};
use crate::inputs::Input;
use crate::inputs::feedback::Feedback;
use crate::inputs::source::Inputs;
use crate::judge::blame::{Blame, FailedCall};
use crate::limits::MAX_SHRINKS;
use crate::observation::Observation;
use crate::run::campaign::{FirstSight, ProfileRuns, Round, Screener};
use crate::run::executor::Candidates;
use crate::targets::CONTRACT;

pub(crate) struct ChangeOracle<'a> {
    pub targets: TargetPair<'a>,
    pub screener: &'a mut Screener,
    /// What these explain is not pursued again.
    pub known: &'a [DifferingInput],
    pub evidence: &'a mut Evidence,
    pub round: Round<'a>,
    pub shrinking: Shrinking,
}

/// How an input that shows a difference is made smaller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shrinking {
    Never,
    /// By one load of each build, which may take an address or the time for a difference.
    Hastily,
    /// Each step must differ in both loads.
    Carefully,
}

/// What two builds make of one input, and its signature if they differ.
struct Sighting {
    outcome: Option<Outcome>,
    signature: Option<ChangeSignature>,
}

impl TargetPair<'_> {
    /// `seen` has the marks of both builds.
    fn signature(&self, change: Change, profile: usize, seen: &Observation) -> ChangeSignature {
        let reached = self.account.marks.entries(&seen.coverage.reached);
        let is_named = self.is_named || self.account.accepts(&reached);
        let symptoms = seen.behaviour.damage().filter(|_| change == Change::NowFails);
        ChangeSignature { change, profile, reached, is_named, symptoms, lead: None }
    }
}

impl BothBuilds<'_> {
    /// A difference that `pursue` gives back must show in both loads of each build. Only that has a signature.
    fn sightings(
        self,
        inputs: &[&Input],
        new: &mut [Observation],
        mut pursue: impl FnMut(usize, ChangeSignature) -> Option<ChangeSignature>,
    ) -> Result<Vec<Sighting>, CallError> {
        let mut all = self.first_sightings(inputs, new, &mut pursue)?;
        let doubtful =
            Vec::from_iter((0..all.len()).filter(|&index| all[index].signature.is_some()));
        let again =
            self.compare_again(&Vec::from_iter(doubtful.iter().map(|&index| inputs[index])))?;
        for (index, compared) in doubtful.into_iter().zip(again) {
            all[index] = self.sighting(compared, &new[index], |it| pursue(index, it));
        }
        Ok(all)
    }

    /// The same by one load of each.
    fn first_sightings(
        self,
        inputs: &[&Input],
        new: &mut [Observation],
        mut pursue: impl FnMut(usize, ChangeSignature) -> Option<ChangeSignature>,
    ) -> Result<Vec<Sighting>, CallError> {
        let each = self.compare(inputs, new)?.into_iter().enumerate();
        Ok(each.map(|(index, it)| self.sighting(it, &new[index], |it| pursue(index, it))).collect())
    }

    fn sighting(
        self,
        compared: Compared,
        new: &Observation,
        pursue: impl FnOnce(ChangeSignature) -> Option<ChangeSignature>,
    ) -> Sighting {
        match compared {
            Compared::Differs(change, _) => {
                let signature = self.targets.signature(change, self.profile, new);
                Sighting { outcome: Some(outcome_of(&signature)), signature: pursue(signature) }
            }
            Compared::NoDifference(outcome) => Sighting { outcome: Some(outcome), signature: None },
            Compared::Unknown => Sighting { outcome: None, signature: None },
        }
    }
}

fn outcome_of(signature: &ChangeSignature) -> Outcome {
    match signature.change.is_breaking() {
        true if signature.is_named => Outcome::Accepted,
        true => Outcome::Differs,
        false => Outcome::Improved,
    }
}

impl Oracle<Inputs> for ChangeOracle<'_> {
    type Signature = ChangeSignature;
    type Finding = DifferingInput;

    /// An input goes on to the next profile if both builds have come back from it in the contract.
    /// What a build does after an assertion that would have failed means nothing.
    fn screen(
        &mut self,
        inputs: &[Input],
    ) -> Result<Screened<Feedback, ChangeSignature>, CallError> {
        let Self { targets, known, .. } = *self;
        let executor = self.screener.executor;
        let first_lead = self.screener.stats.spent;
        let has_old_faults = known.iter().any(|it| it.is_an_old_fault);
        self.screener.screen(targets.new.first, inputs, self.round, |runs| {
            let ProfileRuns { profile, inputs, observations, are_novel } = runs;
            let pursue = |index: usize, mut signature: ChangeSignature| {
                if has_old_faults && are_novel[index] && signature.change == Change::NowFails {
                    signature.lead = Some(first_lead + index);
                }
                (!known.iter().any(|it| it.explains(&signature))).then_some(signature)
            };
            let all = BothBuilds { targets, executor, profile }.sightings(
                inputs,
                observations,
                pursue,
            )?;
            let mut sights = Vec::new();
            for (Sighting { outcome, signature }, new) in all.into_iter().zip(observations) {
                let is_compared = matches!(outcome, Some(Outcome::Alike | Outcome::ThrewAlike));
                let noted =
                    if is_compared && !targets.shows_all { Some(Outcome::Unread) } else { outcome };
                noted.inspect(|&outcome| self.evidence.add(&new.coverage.reached, outcome));
                let goes_on =
                    !matches!(outcome, None | Some(Outcome::Improved | Outcome::BothHarm))
                        && (profile != CONTRACT || new.behaviour.has_come_back());
                sights.push(FirstSight { signatures: Vec::from_iter(signature), goes_on });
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
        let which_differ = |inputs: &[&Input], new: &mut [Observation]| {
            let pursue = |_, other: ChangeSignature| other.is_within(&signature).then_some(other);
            let all = match self.shrinking {
                Shrinking::Carefully => builds.sightings(inputs, new, pursue)?,
                _ => builds.first_sightings(inputs, new, pursue)?,
            };
            Ok(all.iter().map(|it| it.signature.is_some()).collect())
        };
        let target = self.targets.new.first;
        let is_time = self.round.is_interrupted;
        let candidates = &mut Candidates::of(candidates);
        builds.executor.first_failing(target, signature.profile, candidates, is_time, which_differ)
    }

    fn confirm(
        &mut self,
        suspected: ChangeSignature,
        input: &Input,
    ) -> Result<Option<DifferingInput>, CallError> {
        let builds = self.in_profile(suspected.profile);
        let runs = builds.run_alone(input)?;
        let (change, parts) = match runs.confirm() {
            Compared::Differs(change, parts) => (change, parts),
            Compared::NoDifference(Outcome::Alike | Outcome::ThrewAlike)
                if suspected.change == Change::Result && !suspected.is_named =>
            {
                self.evidence.differ_only_in_a_series.extend(suspected.reached);
                return Ok(None);
            }
            _ => return Ok(None),
        };
        // Only screening tells which changed code an input runs.
        let mut seen = builds.screen(self.targets.new.first, &[input])?;
        builds.compare(&[input], &mut seen)?;
        let FourRuns { old, new } = runs;
        let mut new = Observation { coverage: seen.remove(0).coverage, ..new.first };
        let signature = self.targets.signature(change, suspected.profile, &new);
        let is_an_old_fault =
            change == Change::NowFails && self.locate(&mut new, suspected.profile, input);
        // With no old build to go by, a draft may only have broken a precondition.
        if let (None, Some(failure)) = (&old, &new.failure) {
            let Observation { side_effects, .. } = new;
            let call = FailedCall { profile: suspected.profile, input, failure, side_effects };
            if !Blame::of(self.targets.new.first, &call)?.is_a_finding() {
                return Ok(None);
            }
        }
        let old = old.map(|old| old.first);
        Ok(Some(DifferingInput {
            signature,
            input: input.clone(),
            old,
            new,
            parts,
            is_an_old_fault,
        }))
    }

    fn signatures(found: &DifferingInput) -> impl Iterator<Item = ChangeSignature> {
        iter::once(found.signature.clone())
    }

    fn most_shrinks(&self) -> usize {
        if self.shrinking == Shrinking::Never { 0 } else { MAX_SHRINKS }
    }
}

impl<'a> ChangeOracle<'a> {
    fn in_profile(&self, profile: usize) -> BothBuilds<'a> {
        BothBuilds { targets: self.targets, executor: self.screener.executor, profile }
    }

    /// Gives the failure of `new` its site, and says whether the baseline has that.
    fn locate(&self, new: &mut Observation, profile: usize, input: &Input) -> bool {
        let Some(failure) = new.failure.take() else { return false };
        let site = self.targets.new.first.locate(profile, input, &failure);
        let has_a_site = site.is_some();
        has_a_site & (self.targets.is_known)(profile, new.failure.insert(failure.at(site)))
    }
}
