//! Every limit of this crate.

use std::time::Duration;

/// How long a call may take, unless the test sets its own limit.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The longest result or panic message that a child can hand back.
#[cfg(unix)]
pub(crate) const MAX_RESULT_LEN: usize = 16 << 20;

/// How much of the start of a child's output is kept, and how much of its end.
#[cfg(unix)]
pub(crate) const KEPT_OUTPUT_LEN: usize = 8 << 10;

/// How far on each side of the image the guards reach. They take address space, not memory.
#[cfg(unix)]
pub(crate) const GUARD_LEN: usize = 16 << 20;

/// How far on each side of the image a write is noticed in process.
pub(crate) const MARGIN_LEN: usize = 4096;
