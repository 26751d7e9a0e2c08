use std::panic::{AssertUnwindSafe, catch_unwind};

use ose_validate::words::panic_message;

/// Runs `work`, and gives the message of a panic in it.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| panic_message(&*payload).into())
}
