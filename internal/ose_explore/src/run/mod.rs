//! Giving a target its inputs.

pub(crate) mod campaign;
pub(crate) mod executor;
pub(crate) mod placement;
#[cfg(feature = "library")]
pub(crate) mod schedule;
