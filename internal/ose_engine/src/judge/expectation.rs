use crate::failure::Problem;
use crate::place::Place;

/// What a test expects of one call.
///
/// The judge gets plain values. A case file has the same expectations with trees and names in them,
/// which become plain for each row.
#[derive(Clone, Debug)]
pub enum Expectation<Bundle = Vec<u8>, Status = i32, Result = Option<Problem>> {
    /// The context at `place` holds exactly `bundle`.
    Bundle { place: Place, bundle: Bundle },
    /// The context at `place` has this status word.
    Status { place: Place, status: Status },
    /// Something of what the call returned. The judge is told only what was wrong with it, if anything.
    Result(Result),
    /// The call aborts, having printed `text`.
    Abort { text: String },
    /// The VM reaches the limit on its steps.
    Unfinished,
    /// What every call that returns owes, here even of one that aborts.
    Unchanged,
}

impl<Bundle, Status, Outcome> Expectation<Bundle, Status, Outcome> {
    pub(super) fn place(&self) -> Option<&Place> {
        match self {
            Self::Bundle { place, .. } | Self::Status { place, .. } => Some(place),
            Self::Result(_) | Self::Abort { .. } | Self::Unfinished | Self::Unchanged => None,
        }
    }

    /// The same expectation with its value converted.
    pub fn convert<B, S, R, E>(
        &self,
        bundle: impl FnOnce(&Bundle) -> Result<B, E>,
        status: impl FnOnce(&Status) -> Result<S, E>,
        result: impl FnOnce(&Outcome) -> Result<R, E>,
    ) -> Result<Expectation<B, S, R>, E> {
        Ok(match self {
            Self::Bundle { place, bundle: old } => {
                Expectation::Bundle { place: place.clone(), bundle: bundle(old)? }
            }
            Self::Status { place, status: old } => {
                Expectation::Status { place: place.clone(), status: status(old)? }
            }
            Self::Result(old) => Expectation::Result(result(old)?),
            Self::Abort { text } => Expectation::Abort { text: text.clone() },
            Self::Unfinished => Expectation::Unfinished,
            Self::Unchanged => Expectation::Unchanged,
        })
    }
}
