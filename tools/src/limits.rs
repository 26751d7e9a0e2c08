//! Every limit of this crate.

use std::time::Duration;

/// Any input file.
pub(crate) const MAX_INPUT_LEN: usize = ose_validate::limits::MAX_INPUT_LEN;

/// Notation, case files and the manifest.
pub(crate) const MAX_NOTATION_LEN: usize = ose_ctosc::limits::MAX_NOTATION_LEN;

/// How much of a file is searched for the mark of a generated literal.
pub(crate) const MARK_SEARCH_LEN: usize = 4096;

/// How many folders deep `init` looks for headers and sources.
pub(crate) const INIT_SEARCH_DEPTH: usize = 4;

/// The most bytes that the variants of one packet may have together.
pub(crate) const MAX_VARIANTS_LEN: usize = 64 << 20;

/// The longest line that an adapter may write.
pub(crate) const MAX_ANSWER_LEN: usize = 1 << 20;

/// How much of the end of an adapter's standard error is kept.
pub(crate) const LAST_WORDS_LEN: usize = 500;

/// How long an answer may take, unless the user says.
pub(crate) const ANSWER_TIME: Duration = Duration::from_secs(2);

/// The least that this shrinks to, once an adapter has hung.
pub(crate) const SHORT_ANSWER_TIME: Duration = Duration::from_millis(250);

/// The least that an adapter gets for starting, and for ending.
pub(crate) const START_TIME: Duration = Duration::from_secs(3);

/// How long an adapter may take to flush, once its input is closed.
pub(crate) const END_TIME: Duration = Duration::from_secs(1);

/// A run is given up when hangs have cost this much, or three times an answer's time if that is more.
pub(crate) const MAX_TIME_IN_HANGS: Duration = Duration::from_secs(20);

/// The longest line of a paste in which a label is looked for.
pub(crate) const MAX_LABELLED_LEN: usize = 1 << 20;

/// The longest record of a capture file.
pub(crate) const MAX_RECORD_LEN: usize = 16 << 20;

/// How many flows of a capture are followed at once. The one that has been idle longest is let go.
pub(crate) const MAX_FLOWS: usize = 16_384;

/// How many bytes of a capture may wait: for a missing segment, or for their flow to look like OSC.
pub(crate) const MAX_WAITING_LEN: usize = 16 << 20;

/// How many datagrams may wait for their flow to look like OSC, and how many for their fragments.
pub(crate) const MAX_WAITING_DATAGRAMS: usize = 4096;
pub(crate) const MAX_FRAGMENTED: usize = 256;

/// How much of a TCP stream is searched for its framing, in bytes and in segments.
pub(crate) const FRAMING_SEARCH_LEN: usize = 4096;
pub(crate) const FRAMING_SEARCH_SEGMENTS: usize = 128;

/// How many files of one command are kept open until all are whole. macOS allows a process 256.
pub(crate) const MAX_OPEN_FILES: usize = 128;

/// The buffer that a listener asks the kernel for, and how much more may wait to be checked.
pub(crate) const RECEIVE_BUFFER_LEN: usize = 32 << 20;
pub(crate) const MAX_QUEUED_LEN: usize = 64 << 20;
