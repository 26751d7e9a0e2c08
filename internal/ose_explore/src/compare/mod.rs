//! Whether two builds differ.

pub(crate) mod oracle;
