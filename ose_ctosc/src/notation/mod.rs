//! The notation: Rust tokens to a packet tree.

mod arguments;
mod cursor;
mod holes;
mod literal;
mod packets;
mod strings;
#[cfg(feature = "text")]
pub mod text;

use proc_macro2::Span;

pub use cursor::Cursor;
pub use holes::{Hole, HoleKind, Scalar};
pub use literal::Literal;

use crate::Error;
use crate::limits::MAX_DEPTH;

#[derive(Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

type Parsed<T> = Result<T, SyntaxError>;

#[derive(Debug)]
pub struct Parser {
    /// `None` outside the macro, where there is no Rust to fill a hole.
    holes: Option<Vec<Hole>>,
    depth: u8,
}

impl Parser {
    pub fn for_macro() -> Self {
        Self { holes: Some(Vec::new()), depth: 0 }
    }

    pub fn for_text() -> Self {
        Self { holes: None, depth: 0 }
    }

    pub fn into_holes(self) -> Vec<Hole> {
        self.holes.unwrap_or_default()
    }

    /// Every recursion passes through here, so the stack is bounded.
    fn nested<T>(&mut self, span: Span, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError::new(span, Error::too_deep().message));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
