//! The inputs that a target is given.

pub(crate) mod corpus;
pub(crate) mod source;
