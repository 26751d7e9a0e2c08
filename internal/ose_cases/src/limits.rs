//! Every limit of this crate.

use std::time::Duration;

/// The steps that a case's VM may take, unless the case sets its own limit.
pub(crate) const DEFAULT_STEP_LIMIT: usize = 10_000;

/// The most rows that the tables and sweeps of one case may have together.
pub(crate) const MAX_ROWS: usize = 1_000_000;

/// The most names that one case may give.
pub(crate) const MAX_NAMES: usize = 256;

/// The longest string or blob of a sweep.
pub(crate) const MAX_SWEPT_LEN: i32 = 65_536;

/// How often the values of `any` are drawn, unless the command says otherwise.
pub(crate) const DEFAULT_DRAWS: usize = 200;

/// A case with `any` and `for` draws no more once it has run this many rows for each draw asked for.
pub(crate) const ROWS_A_DRAW: usize = 10;

/// The most runs that are spent on shrinking one failure.
pub(crate) const MAX_SHRINK_RUNS: usize = 3000;

/// After this many rows of one case have timed out, the rest are not run, and shrinking stops.
pub(crate) const MAX_TIMEOUTS: usize = 3;

/// How many failed rows of one case are explained, and how many more are named.
pub(crate) const EXPLAINED_ROWS: usize = 3;
pub(crate) const NAMED_ROWS: usize = 10;

/// The most bytes that are read from a returned pointer whose length the library states.
pub(crate) const MAX_RETURNED_LEN: usize = 8 << 20;

/// The most bytes that a comparison reads of the values of one run.
pub(crate) const MAX_WITNESSED_LEN: usize = 8 << 20;

/// How long a library may take to load, and how much longer than its calls a worker may take.
pub(crate) const WORKER_PATIENCE: Duration = Duration::from_secs(30);

/// The most that is shown of what a worker printed before it died.
pub(crate) const LAST_WORDS_LEN: u64 = 8 << 10;

/// The most characters of a line of C that are quoted.
pub(crate) const MAX_QUOTED_LINE: usize = 160;

/// How many leaks of one run are traced to their site.
pub(crate) const MAX_LOCATED_LEAKS: usize = 16;

/// How many failed rows of one known case are traced to their site.
pub(crate) const MAX_LOCATED_ROWS: usize = 200;
