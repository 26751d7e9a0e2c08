use std::fmt;
use std::time::Duration;

use ose_validate::words::{Count, Printable};
use serde::{Deserialize, Serialize};

use crate::limits::MAX_HELD_LEN;
use crate::memory::Area;

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending<T> {
    /// It returned this.
    Returned(T),
    /// It panicked with this message.
    Panicked(String),
    /// It called `abort`, as a failed C assertion does.
    Aborted,
    /// It threw a C++ exception that nothing caught.
    Threw(Exception),
    /// It touched memory just outside the image.
    OutOfBounds(OutOfBounds),
    /// This signal killed it.
    Signalled(i32),
    /// It called `exit` with this code, and so never returned.
    Exited(i32),
    /// It was still running after this long, and was killed.
    TimedOut(Duration),
    /// It held more than 2 GiB of memory, and was stopped.
    OutOfMemory,
    /// It could not be run, for this reason.
    NotRun(String),
}

impl<T> Ending<T> {
    /// The same ending, or what `convert` makes of the value that was returned.
    pub fn and_then<U>(self, convert: impl FnOnce(T) -> Ending<U>) -> Ending<U> {
        match self {
            Self::Returned(value) => convert(value),
            Self::Panicked(message) => Ending::Panicked(message),
            Self::Aborted => Ending::Aborted,
            Self::Threw(exception) => Ending::Threw(exception),
            Self::OutOfBounds(access) => Ending::OutOfBounds(access),
            Self::Signalled(signal) => Ending::Signalled(signal),
            Self::Exited(code) => Ending::Exited(code),
            Self::TimedOut(limit) => Ending::TimedOut(limit),
            Self::OutOfMemory => Ending::OutOfMemory,
            Self::NotRun(reason) => Ending::NotRun(reason),
        }
    }
}

/// What the call did, as the rest of a sentence: `aborted`, `was killed by SIGSEGV`.
impl<T> fmt::Display for Ending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(_) => f.write_str("returned"),
            Self::Panicked(message) => write!(f, "panicked: {}", Printable(message)),
            Self::Aborted => f.write_str("aborted"),
            Self::Threw(exception) => write!(f, "threw {exception}"),
            Self::OutOfBounds(access) => access.fmt(f),
            Self::Signalled(signal) => {
                write!(f, "was killed by {}", signal_name(*signal))
            }
            Self::Exited(code) => write!(f, "called exit({code}) and never returned"),
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?} and was killed"),
            Self::OutOfMemory => {
                write!(f, "held more than {} GiB of memory, and was stopped", MAX_HELD_LEN >> 30)
            }
            Self::NotRun(reason) => write!(f, "could not run: {reason}"),
        }
    }
}

/// A C++ exception.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Exception {
    type_name: String,
    what: String,
}

impl Exception {
    /// `what` is empty for a type that has no text.
    pub fn new(type_name: &str, what: &str) -> Self {
        Self { type_name: type_name.into(), what: what.into() }
    }

    /// Its text.
    pub fn what(&self) -> &str {
        &self.what
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Printable(&self.type_name))?;
        if self.what.is_empty() { Ok(()) } else { write!(f, ": {:?}", self.what) }
    }
}

/// The first access that a guard caught.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutOfBounds {
    pub(crate) offset: isize,
    pub(crate) area: Area,
    pub(crate) area_len: usize,
    pub(crate) is_write: Option<bool>,
}

impl OutOfBounds {
    /// From the start of the image: negative before it, and its length or more after it.
    pub fn offset(&self) -> isize {
        self.offset
    }

    /// Whether it was a write. Not every platform says.
    pub fn is_write(&self) -> Option<bool> {
        self.is_write
    }
}

impl OutOfBounds {
    /// What the call did, where `area` is what its memory is called.
    pub(crate) fn describe(&self, area: impl fmt::Display) -> String {
        let verb = self
            .is_write
            .map_or("touched memory", |is_write| if is_write { "wrote" } else { "read" });
        // The guard stops the first access, so nothing is known of how far it would have gone.
        match self.offset {
            ..0 => format!(
                "{verb} out of bounds, and was stopped {} before the {area}",
                Count(self.offset.unsigned_abs(), "byte")
            ),
            offset => format!(
                "{verb} past the end of the {area}, and was stopped at offset {offset} of {}",
                self.area_len
            ),
        }
    }
}

impl fmt::Display for OutOfBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(self.area))
    }
}

fn signal_name(signal: i32) -> String {
    #[cfg(unix)]
    if let Ok(signal) = nix::sys::signal::Signal::try_from(signal) {
        return signal.to_string();
    }
    format!("signal {signal}")
}
