//! Step 1: what is explored: a function, a case with generated values, or a draft.

#[cfg(feature = "library")]
pub(crate) mod agenda;
#[cfg(feature = "library")]
pub(crate) mod case;
#[cfg(feature = "library")]
pub(crate) mod case_rows;
#[cfg(feature = "library")]
pub(crate) mod catalogue;
#[cfg(feature = "library")]
pub(crate) mod dictionary;
pub(crate) mod draft;
#[cfg(feature = "library")]
pub(crate) mod draft_target;
#[cfg(feature = "library")]
pub(crate) mod drafted;
#[cfg(feature = "library")]
pub(crate) mod entries;
pub(crate) mod function;
#[cfg(feature = "library")]
pub(crate) mod harness;
#[cfg(feature = "library")]
mod imports;
#[cfg(feature = "library")]
pub(crate) mod library_function;
#[cfg(feature = "library")]
pub(crate) mod library_target;
#[cfg(feature = "library")]
pub(crate) mod offer;
pub(crate) mod ordinary;
#[cfg(feature = "library")]
pub(crate) mod public;
#[cfg(all(test, feature = "library"))]
mod tests;

use ose_engine::isolation::{Run, SeriesSettings};
use ose_engine::screening::CallError;
use ose_engine::{Ending, Failure, Site};

use self::draft::Draft;
use crate::inputs::{Input, InputShape};
use crate::observation::Observation;

/// The first profile that has a target is its contract. There, an abort or an exception means that the
/// target does not take the input, which then goes to no other profile.
pub(crate) const CONTRACT: usize = 0;

/// Something that can be called on generated inputs, in one profile or more.
pub trait Target {
    fn profile_count(&self) -> usize;

    fn shape(&self) -> InputShape;

    /// Runs the first of `inputs` in one process, for one slice of time. That is quick, and can be
    /// wrong: one call may spoil the next.
    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError>;

    /// Runs one input in a process of its own, and judges it as a test would.
    fn run_alone(&self, profile: usize, input: &Input) -> Result<Observation, CallError>;

    /// Runs an input that has failed once more, to see where.
    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site>;

    /// The one that it runs, if it is one.
    fn draft(&self) -> Option<&Draft> {
        None
    }
}

/// A run that could not be made says nothing of its input, so it must not be judged.
fn ensure_made(run: &Run) -> Result<(), CallError> {
    match &run.ending {
        Ending::NotRun(reason) => Err(CallError::Target(reason.clone())),
        _ => Ok(()),
    }
}
