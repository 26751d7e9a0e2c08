//! Expectations of a bundle that has no context.

use super::{Expectation, Trial, diff};
use crate::failure::{Evidence, Problem};
use crate::subject::WORKING_BUNDLE;

impl Trial {
    pub(super) fn wrong_bare_bundle(&self, name: &str, expected: &[u8]) -> Option<Problem> {
        let Some((size, bytes)) =
            self.trace.after.split_first_chunk().filter(|_| name == WORKING_BUNDLE)
        else {
            return Some(Problem::new(format!(
                "the call was given no {name} to expect anything of"
            )));
        };
        let size = i32::from_be_bytes(*size);
        let Some(actual) = usize::try_from(size).ok().and_then(|size| bytes.get(..size)) else {
            return Some(Problem::new(format!(
                "the bundle's size word is {size}, and {} bytes follow it",
                bytes.len()
            )));
        };
        let difference = diff(expected, actual)?;
        Some(Problem::with(
            "the bundle is not as expected:",
            Evidence::Difference(difference.into()),
        ))
    }

    pub(super) fn bare_change(&self, expectations: &[Expectation]) -> Option<Problem> {
        let is_mentioned = self.terms.free.iter().any(|name| name == WORKING_BUNDLE)
            || expectations
                .iter()
                .any(|expectation| matches!(expectation, Expectation::Bundle { .. }));
        let difference = diff(self.before(), &self.trace.after).filter(|_| !is_mentioned)?;
        Some(super::unchanged::problem(
            "the bundle",
            WORKING_BUNDLE,
            Evidence::Difference(difference.over_time().into()),
        ))
    }
}
