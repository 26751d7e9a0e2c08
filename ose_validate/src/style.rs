//! Colours for a terminal.

use core::fmt::{self, Display, Formatter};

pub(crate) const BOLD: &str = "1";
/// For what has passed.
pub const GREEN: &str = "1;32";
/// For what has failed.
pub const RED: &str = "1;31";
pub(crate) const YELLOW: &str = "1;33";
pub(crate) const BLUE: &str = "1;34";
pub(crate) const CYAN: &str = "1;36";

/// An ANSI style, the text, and whether to apply the one to the other.
#[derive(Debug)]
pub struct Styled<T>(pub &'static str, pub T, pub bool);

impl<T: Display> Display for Styled<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(style, text, colour) = self;
        if *colour { write!(f, "\x1b[{style}m{text}\x1b[0m") } else { text.fmt(f) }
    }
}
