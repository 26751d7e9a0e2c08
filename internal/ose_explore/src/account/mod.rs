//! What has changed.

pub(crate) mod changes;
