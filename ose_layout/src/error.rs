use std::fmt;

use crate::mismatch::Mismatch;

/// Why there is no layout: a bad file, headers that do not compile, or headers that match none.
pub struct Error(Reason);

enum Reason {
    Message(String),
    Mismatch(Mismatch),
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Reason::Message(message.into()))
    }

    /// Where the headers differ from the nearest layout, if that is the cause.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        match &self.0 {
            Reason::Mismatch(mismatch) => Some(mismatch),
            Reason::Message(_) => None,
        }
    }
}

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        Self(Reason::Mismatch(mismatch))
    }
}

#[cfg(feature = "headers")]
impl From<ose_c::Error> for Error {
    fn from(error: ose_c::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Reason::Message(message) => f.write_str(message),
            Reason::Mismatch(mismatch) => mismatch.fmt(f),
        }
    }
}

// `unwrap` and `?` in a test print `Debug`, and the reader there wants the message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
