//! A draft as a target: its case, which counts only where it gets to the drafted function.

use ose_cases::Case;
use ose_engine::isolation::{Mark, SeriesSettings};
use ose_engine::screening::{Behaviour, CallError};
use ose_engine::{Failure, Harm, Site};

use super::case::CaseTarget;
use super::draft::Draft;
use super::library_target::{LibraryTarget, Takes};
use super::{CONTRACT, Target};
use crate::inputs::{Input, InputShape};
use crate::observation::Observation;

pub(crate) struct DraftTarget<'a> {
    pub draft: &'a Draft,
    pub case: CaseTarget<'a>,
    /// `None` in a comparison, which wants to see every call as it is.
    pub entry: Option<Entry>,
}

/// How to tell that a call has got to the drafted function, in the contract profile.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Marked(Mark),
    /// The build does not say.
    Unknown,
}

impl DraftTarget<'_> {
    /// In the contract, an abort refuses an input. So does a call on the way that fails, in any manner.
    fn judge_screened(&self, profile: usize, seen: &mut Observation) {
        let Some(entry) = self.entry else { return };
        let has_entered = match entry {
            Entry::Marked(mark) if profile == CONTRACT => seen.coverage.reached.contains(&mark),
            _ => true,
        };
        seen.coverage.reached.clear();
        if has_refused(profile, seen) || !has_entered && seen.behaviour != Behaviour::Skipped {
            seen.behaviour = Behaviour::Aborted;
        }
    }
}

/// In the profile that checks its contract, an abort is how a library refuses an input.
fn has_refused(profile: usize, seen: &Observation) -> bool {
    profile == CONTRACT && seen.behaviour.harm() == Some(Harm::Aborts)
}

impl Target for DraftTarget<'_> {
    fn profile_count(&self) -> usize {
        self.case.profile_count()
    }

    fn shape(&self) -> InputShape {
        self.case.shape()
    }

    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError> {
        let mut all = self.case.screen(profile, inputs, settings)?;
        all.iter_mut().for_each(|seen| self.judge_screened(profile, seen));
        Ok(all)
    }

    fn run_alone(&self, profile: usize, input: &Input) -> Result<Observation, CallError> {
        let seen = self.case.run_alone(profile, input)?;
        Ok(if has_refused(profile, &seen) { Behaviour::Aborted.into() } else { seen })
    }

    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site> {
        self.case.locate(profile, input, failure)
    }

    fn draft(&self) -> Option<&Draft> {
        Some(self.draft)
    }
}

impl LibraryTarget for DraftTarget<'_> {
    fn name(&self) -> &str {
        &self.draft.function
    }

    fn takes(&self) -> Takes {
        Takes::Values
    }

    fn profiles(&self) -> &[usize] {
        self.case.profiles()
    }

    fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Case {
        self.case.plain_case(input, failure).renamed(self.name().into())
    }
}
