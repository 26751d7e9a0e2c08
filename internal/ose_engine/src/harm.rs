use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ending::Ending;

/// A way for a call to fail whatever is expected of it. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Harm {
    WritesOutside,
    /// It read outside its memory, or the platform does not say which.
    ReadsOutside,
    /// A signal killed it, or it panicked.
    Crashes,
    Sanitizer,
    OutOfMemory,
    Hangs,
    Exits,
    Throws,
    Aborts,
    InvalidImage,
    /// It changed what was not its to change.
    TouchesMore,
    /// It lost a block that it had allocated.
    Leaks,
    /// It did no harm, but not what its case expects.
    WrongResult,
}

impl Harm {
    /// Each of them, the worst first.
    pub const ALL: [Self; 13] = [
        Self::WritesOutside,
        Self::ReadsOutside,
        Self::Crashes,
        Self::Sanitizer,
        Self::OutOfMemory,
        Self::Hangs,
        Self::Exits,
        Self::Throws,
        Self::Aborts,
        Self::InvalidImage,
        Self::TouchesMore,
        Self::Leaks,
        Self::WrongResult,
    ];

    pub(crate) fn of<T>(ending: &Ending<T>, is_sanitizer_report: bool) -> Option<Self> {
        Some(match ending {
            Ending::Returned(_) | Ending::NotRun(_) => return None,
            _ if is_sanitizer_report => Self::Sanitizer,
            Ending::OutOfBounds(access) if access.is_write == Some(true) => Self::WritesOutside,
            Ending::OutOfBounds(_) => Self::ReadsOutside,
            Ending::Panicked(_) | Ending::Signalled(_) => Self::Crashes,
            Ending::OutOfMemory => Self::OutOfMemory,
            Ending::TimedOut(_) => Self::Hangs,
            Ending::Exited(_) => Self::Exits,
            Ending::Threw(_) => Self::Throws,
            Ending::Aborted => Self::Aborts,
        })
    }

    /// Its name in JSON and in `known failure`, which never changes.
    pub fn id(self) -> &'static str {
        match self {
            Self::WritesOutside => "writes-outside",
            Self::ReadsOutside => "reads-outside",
            Self::Crashes => "crash",
            Self::Sanitizer => "sanitizer",
            Self::OutOfMemory => "out-of-memory",
            Self::Hangs => "hang",
            Self::Exits => "exit",
            Self::Throws => "exception",
            Self::Aborts => "abort",
            Self::InvalidImage => "invalid-image",
            Self::TouchesMore => "touches-more",
            Self::Leaks => "leak",
            Self::WrongResult => "wrong-result",
        }
    }
}

/// What the function does, as the rest of a sentence. The alternate form is for a call with no image.
impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WritesOutside if f.alternate() => "writes outside its memory",
            Self::ReadsOutside if f.alternate() => "reads outside its memory",
            Self::WritesOutside => "writes outside the image",
            Self::ReadsOutside => "reads outside the image",
            Self::Crashes => "crashes",
            Self::Sanitizer => "draws a sanitizer's report",
            Self::OutOfMemory => "runs out of memory",
            Self::Hangs => "hangs",
            Self::Exits => "calls exit",
            Self::Throws => "throws",
            Self::Aborts => "aborts",
            Self::InvalidImage => "leaves the image invalid",
            Self::TouchesMore => "changes what is not its own",
            Self::Leaks => "leaks",
            Self::WrongResult => "gives a wrong result",
        })
    }
}
