//! Step 3: giving targets their inputs, round by round.

pub(crate) mod campaign;
pub(crate) mod executor;
pub(crate) mod placement;
#[cfg(feature = "library")]
pub(crate) mod schedule;
pub(crate) mod stats;
#[cfg(all(test, feature = "library"))]
mod tests;
