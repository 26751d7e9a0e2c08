//! Every limit of this crate.

/// The most bundles, arrays and messages in blobs that may lie inside one another.
pub(crate) const MAX_DEPTH: u8 = 128;

/// The longest packet or image.
#[doc(hidden)]
pub const MAX_PACKET_LEN: usize = 256 << 20;

/// The longest notation.
#[doc(hidden)]
pub const MAX_NOTATION_LEN: usize = 16 << 20;
