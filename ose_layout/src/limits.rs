//! Every limit of this crate.

/// No size in a layout or a header may pass the limit on an image.
pub(crate) const MAX_SIZE: usize = 256 << 20;

/// The longest layout file.
pub(crate) const MAX_FILE_LEN: u64 = 1 << 20;

/// The most slots in a register table.
pub(crate) const MAX_SLOTS: usize = 1 << 16;

/// The most fields in a context, and the most registers in a VM.
pub(crate) const MAX_ENTRIES: usize = 256;
