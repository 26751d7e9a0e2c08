//! Every limit of this crate.
#![cfg_attr(
    not(all(unix, feature = "adapters")),
    allow(dead_code, reason = "most are for adapters")
)]

use std::time::Duration;

/// The most of a graded library's own words that a report shows, in characters.
pub(crate) const MAX_SHOWN_WORDS_LEN: usize = 600;

/// A library may decline a longer packet, as a limit of its own.
pub(crate) const LONGEST_CORE_PACKET: usize = 1024;
/// Every adapter has room for a request of this length. Before a longer one, it is tried.
pub(crate) const USUAL_REQUEST_LEN: usize = 2200;
/// How much of what an adapter prints is kept for one request, where that is asked for.
pub(crate) const MAX_PRINTED_LEN: usize = 64 << 10;
/// The longest line that an adapter may write.
pub(crate) const MAX_ANSWER_LEN: usize = 1 << 20;

/// How much of the end of an adapter's standard error is kept.
pub(crate) const LAST_WORDS_LEN: usize = 500;

/// How long an answer may take, unless the user says.
pub const ANSWER_TIME: Duration = Duration::from_secs(2);

/// The least that this shrinks to, once an adapter has hung.
pub(crate) const SHORT_ANSWER_TIME: Duration = Duration::from_millis(250);

/// The least that an adapter gets for starting, and for ending.
pub(crate) const START_TIME: Duration = Duration::from_secs(3);

/// How long an adapter may take to flush, once its input is closed.
pub(crate) const END_TIME: Duration = Duration::from_secs(1);

/// A run is given up when hangs have cost this much, or three times an answer's time if that is more.
pub(crate) const MAX_TIME_IN_HANGS: Duration = Duration::from_secs(20);
