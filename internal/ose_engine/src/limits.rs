//! Every limit of this crate.

#![cfg_attr(not(unix), allow(dead_code, reason = "most are for isolation"))]

use std::time::Duration;

/// How long a call may take, unless the test sets its own limit.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The most that the results and the panic message of one run may take.
pub(crate) const MAX_RESULT_LEN: usize = 16 << 20;

/// The most calls in one run.
pub const MAX_CALLS: usize = 100;

/// The most functions that one run watches.
pub const MAX_WATCHED: usize = 8;

/// How much of the start of a child's output is kept, and how much of its end.
pub(crate) const KEPT_OUTPUT_LEN: usize = 8 << 10;

/// How far on each side of an area the guards reach. They take address space, not memory.
pub(crate) const GUARD_LEN: usize = 16 << 20;

/// How far on each side of an area a write is noticed in process.
pub(crate) const MARGIN_LEN: usize = 4096;

/// The most memory that a run may hold.
pub(crate) const MAX_HELD_LEN: usize = 2 << 30;

/// A run that is out of time, and has just taken this much more memory, gets another second. It may
/// be on its way to the limit on memory, which says more than a hang does.
pub(crate) const NOTABLE_GROWTH: usize = 128 << 20;

/// How long a file in the scratch folder may grow.
pub(crate) const MAX_SCRATCH_FILE_LEN: u64 = 256 << 20;

/// The most that a child which screens can tell of its calls. It takes address space, and little memory.
pub(crate) const MAX_ANSWERS_LEN: usize = 64 << 20;

/// How many more blocks an explored call may run for each byte of a packet, a buffer or a string.
pub(crate) const STEPS_A_BYTE: u64 = 32;

/// How much of a call stack is kept.
pub(crate) const MAX_FRAMES: usize = 128;

/// After this long a child that screens starts no more calls, so that a slow function keeps to its share.
pub(crate) const SERIES_SLICE: Duration = Duration::from_millis(200);

/// The processor time after which one of its calls is suspected of hanging. It may get twice this.
pub(crate) const HANG_TICK: Duration = Duration::from_millis(20);

/// How long an explored call may take by the clock. One that takes longer hangs.
pub const SLEEP_LIMIT: Duration = Duration::from_secs(1);
