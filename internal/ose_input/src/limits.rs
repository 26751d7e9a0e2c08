//! Every limit of this crate.

pub(crate) use ose_ctosc::limits::MAX_NOTATION_LEN;
pub(crate) use ose_validate::limits::MAX_INPUT_LEN;

/// The longest record of a capture file.
pub(crate) const MAX_RECORD_LEN: usize = 16 << 20;

/// How many flows of a capture are followed at once. The one that has been idle longest is let go.
pub(crate) const MAX_FLOWS: usize = 16_384;

/// How many bytes of a capture may wait: for a missing segment, or for their flow to look like OSC.
pub(crate) const MAX_WAITING_LEN: usize = 16 << 20;

/// How many datagrams may wait for their flow to look like OSC, and how many for their fragments.
pub(crate) const MAX_WAITING_DATAGRAMS: usize = 4096;
pub(crate) const MAX_FRAGMENTED: usize = 256;

/// How many Wi-Fi frames back a retransmission is known for one.
pub(crate) const MAX_RECENT_WIFI_FRAMES: usize = 1024;

/// How much of a TCP stream is searched for its framing, in bytes and in segments.
pub(crate) const FRAMING_SEARCH_LEN: usize = 4096;
pub(crate) const FRAMING_SEARCH_SEGMENTS: usize = 128;

/// The buffer that a listener asks the kernel for, and how much more may wait to be checked.
pub(crate) const RECEIVE_BUFFER_LEN: usize = 32 << 20;
pub(crate) const MAX_QUEUED_LEN: usize = 64 << 20;
