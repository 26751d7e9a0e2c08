//! What makes a row's calls.

use ose_engine::isolation::Run;
use ose_engine::{Site, Watchpoint};

use crate::worker::{Loaded, RowRun};

/// A built library. The tests of this folder have a closure in its place.
pub(crate) trait Backend {
    /// Makes the calls alone. There is a second run if one against the other guard went differently.
    fn run(&self, row: &RowRun) -> Vec<Run>;

    /// Makes them once more, and says where they meet `watchpoint`.
    fn locate(&self, row: &RowRun, watchpoint: Watchpoint) -> Option<Site>;

    fn finds_leaks(&self) -> bool;

    /// The library, if a debugger is following its calls in this very process.
    fn debugged(&self) -> Option<&Loaded> {
        None
    }
}
