//! Which failures are one bug.

pub(crate) mod baseline;
pub(crate) mod findings;
pub(crate) mod outdated;
