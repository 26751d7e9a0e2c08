//! The limits that the files of this crate share.

/// The most calls that one child makes while exploring.
pub(crate) const MAX_SERIES_LEN: usize = 4096;

/// How many blocks an explored call may run at first. One that runs more is suspected of hanging, and
/// if it then returns, the rest get eight times as many.
pub(crate) const FIRST_STEPS: u64 = 100_000;

/// An input with more characters than this is a long one.
pub(crate) const LONG_INPUT: usize = 1000;

/// A function that returned or did harm on fewer inputs than this has hardly been explored.
pub(crate) const ENOUGH_TESTED: usize = 100;

/// The most times that an input is made smaller. Each takes a hang its time limit.
pub(crate) const MAX_SHRINKS: usize = 500;
pub(crate) const MAX_SHRINKS_OF_A_HANG: usize = 24;

/// The most inputs that are traced to their site, in shrinking one that has slid to another cause.
pub(crate) const MAX_CAREFUL_TRIES: usize = 48;

/// How many rows of a case one child is given while exploring.
pub(crate) const ROWS_A_SERIES: usize = 512;

/// The longest string of a library that is taken for one of its words.
pub(crate) const MAX_WORD_LEN: usize = 32;
