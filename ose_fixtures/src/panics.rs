use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ose_validate::words::panic_message;

/// A panic in the code under test. It prints as a sentence.
pub(crate) struct Panic(String);

pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| Panic(panic_message(&*payload).into()))
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it panicked: {}", self.0)
    }
}
