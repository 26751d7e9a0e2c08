//! Every limit of this crate.

/// The most bundles and arrays that may lie inside one another.
pub(crate) const MAX_DEPTH: usize = 128;

/// The longest packet or image.
pub const MAX_INPUT_LEN: usize = 256 << 20;

/// The most findings that a report keeps for each rule, and shows in all. It counts the rest.
pub(crate) const MAX_LISTED: usize = 100;

/// How often the printer tries to see past a wrong size word. Each try may read all that is left.
pub(crate) const MAX_SIZE_GUESSES: usize = 32;

/// The most differences that a diff shows.
#[cfg(feature = "diff")]
pub(crate) const MAX_CHANGES: usize = 4;

/// How many elements a diff looks ahead for the place where two bundles agree again.
#[cfg(feature = "diff")]
pub(crate) const MAX_LOOKAHEAD: usize = 256;

/// The longest packet for which a repair is sought.
pub(crate) const MAX_REPAIRED_LEN: usize = 1 << 20;

/// How many bytes one search for a repair may copy and check, and how many edits it may try.
pub(crate) const MAX_REPAIR_WORK: usize = 32 << 20;
pub(crate) const MAX_TRIED_EDITS: usize = 2000;

/// How often one slip may be repeated in a packet.
pub(crate) const MAX_REPEATS: usize = 64;

/// How much of a string a message quotes, and how much of an address tells findings apart.
pub(crate) const MAX_QUOTED: usize = 64;

/// The most that malformed datagrams in a row may hold, to be tried as the pieces of one packet.
pub(crate) const MAX_PIECES_LEN: usize = 4096;
