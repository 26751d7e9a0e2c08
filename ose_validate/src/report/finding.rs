use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::net::SocketAddr;

use super::{Rule, Severity};

/// One thing that is wrong, from a header mismatch to a byte of padding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that is broken.
    pub rule: Rule,
    /// The rule's severity.
    pub severity: Severity,
    /// Where, in bytes from the start of the input.
    pub offset: Option<usize>,
    /// Where, in words: `element 1 "/b", argument 0 (s), padding`.
    pub path: String,
    /// What is wrong, as a sentence that has both values. Its wording may change.
    pub message: String,
    /// The value that belongs here.
    pub expected: Option<String>,
    /// The value that is here.
    pub found: Option<String>,
    /// What follows from it.
    pub note: Option<String>,
    /// What to do.
    pub help: Option<String>,
    /// Which packet of the input it is in, from 1. An image has none.
    pub packet: Option<usize>,
    /// Which frame of a capture it is in, as Wireshark counts.
    pub frame: Option<u64>,
    /// Who sent it, if a capture or a socket says.
    pub sender: Option<SocketAddr>,
    pub(crate) sharing: Sharing,
    /// The start of the address of the message that it is in.
    pub(crate) address: Vec<u8>,
    /// An index into its report's causes.
    pub(crate) cause: Option<usize>,
}

/// The text shows just one of the findings that have a rule and a cause in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "images"), allow(dead_code))]
pub(crate) enum Sharing {
    Own,
    Shared,
    /// Shared, and this is the one to show.
    SharedAndTelling,
}

impl Finding {
    pub(super) fn new(rule: Rule) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            offset: None,
            path: String::new(),
            message: String::new(),
            expected: None,
            found: None,
            note: None,
            help: None,
            packet: None,
            frame: None,
            sender: None,
            sharing: Sharing::Own,
            address: Vec::new(),
            cause: None,
        }
    }

    /// With this message.
    #[must_use]
    pub fn says(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    /// At this offset and path.
    #[must_use]
    pub fn at(self, offset: impl Into<Option<usize>>, path: impl Into<String>) -> Self {
        Self { offset: offset.into(), path: path.into(), ..self }
    }

    /// With the value that belongs here, and the one that is here.
    #[must_use]
    pub fn values(self, expected: impl ToString, found: impl ToString) -> Self {
        Self { expected: Some(expected.to_string()), found: Some(found.to_string()), ..self }
    }

    /// With what follows from it.
    #[must_use]
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// With what to do.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
