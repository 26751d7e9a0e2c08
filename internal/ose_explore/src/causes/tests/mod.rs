//! From discoveries and known cases to findings.

mod findings;
mod groups;
mod outdated;
mod shrinking;
