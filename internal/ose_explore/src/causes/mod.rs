//! Step 6 of exploring: which failures are one bug, and which bugs the baseline has.

pub(crate) mod baseline;
pub(crate) mod findings;
pub(crate) mod groups;
pub(crate) mod outdated;
pub(crate) mod shrinking;
#[cfg(test)]
mod tests;
