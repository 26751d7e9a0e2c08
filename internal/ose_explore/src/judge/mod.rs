//! Whether a call has done harm.

pub(crate) mod oracle;
pub(crate) mod wrong_results;
