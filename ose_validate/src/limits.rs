//! Every limit of this crate.

/// The most bundles and arrays that may lie inside one another.
pub(crate) const MAX_DEPTH: usize = 128;

/// The longest packet or image.
pub const MAX_INPUT_LEN: usize = 256 << 20;

/// The most findings that a report keeps for each rule, and shows in all. It counts the rest.
pub const MAX_LISTED: usize = 100;

/// How often the printer tries to see past a wrong size word. Each try may read all that is left.
pub(crate) const MAX_REPAIRS: usize = 32;

/// The most differences that a diff shows.
#[cfg(feature = "diff")]
pub(crate) const MAX_CHANGES: usize = 4;

/// How many elements a diff looks ahead for the place where two bundles agree again.
#[cfg(feature = "diff")]
pub(crate) const MAX_LOOKAHEAD: usize = 256;
