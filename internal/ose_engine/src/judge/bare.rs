//! Expectations of a bundle that has no context.

use super::call::CallJudge;
use super::diff;
use crate::Watchpoint;
use crate::failure::Problem;
use crate::place::Place;

impl CallJudge<'_> {
    pub(super) fn wrong_bare_bundle(&self, place: &Place, expected: &[u8]) -> Option<Problem> {
        let sized = self.call.after.image().split_first_chunk();
        let Some((size, bytes)) = sized.filter(|_| *place == Place::WorkingBundle) else {
            return Some(Problem::new(format!(
                "the call was given no {} to expect anything of",
                place.name()
            )));
        };
        let size = i32::from_be_bytes(*size);
        let Some(actual) = usize::try_from(size).ok().and_then(|size| bytes.get(..size)) else {
            return Some(Problem::new(format!(
                "the bundle's size word is {size}, and {} bytes follow it",
                bytes.len()
            )));
        };
        Some(
            Problem::differing("the bundle is not as expected:", diff(expected, actual)?)
                .watchpoint(Some(Watchpoint::of_bundle(4, expected, actual))),
        )
    }
}
