//! A system whose registers are unknown to us. It cannot tell a write from a read, nor follow one.

use super::{Interruption, Step, Store};

/// Whether a failure has the same kind and the same line here as on other systems.
pub const IS_KNOWN: bool = false;

impl Interruption {
    pub(super) fn only_writes(self, _address: usize) -> Option<bool> {
        None
    }
}

pub(in super::super) enum Stepper {}

impl Stepper {
    pub fn new() -> nix::Result<Option<Self>> {
        Ok(None)
    }

    pub fn begin(&self, _: Interruption) -> usize {
        match *self {}
    }

    pub fn finish(&self, _: Interruption, _: Store) -> Step {
        match *self {}
    }
}
