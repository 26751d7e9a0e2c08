//! The conditions after a call owe a valid image too.

use crate::failure::{Evidence, Problem};
use crate::harm::Harm;
use crate::isolation::Run;
use crate::memory::Area;
use crate::subject::Subject;

impl Subject {
    /// The harm that the conditions after `call` did to memory which the call had left in order.
    pub fn damage_after(&self, run: &Run, call: usize) -> Option<Problem> {
        let before = &run.calls.get(call).filter(|call| call.has_tear_down)?.after;
        let after = match run.calls.get(call + 1) {
            Some(next) => &next.before,
            None => run.after_conditions.as_ref()?,
        };
        let problem = if before.get(Area::Packet) != after.get(Area::Packet) {
            Problem::new("an `expect that` changed the packet")
        } else {
            let report =
                self.faults(after.image()).filter(|_| self.faults(before.image()).is_none())?;
            Problem::with("an `expect that` left the image invalid:", Evidence::Findings(report))
                .harm(Harm::InvalidImage)
        };
        Some(problem.help("to test that C, make it a `call`"))
    }
}
