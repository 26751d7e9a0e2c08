//! What it all comes to.

pub(crate) mod doubts;
pub(crate) mod report;
