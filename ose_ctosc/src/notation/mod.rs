//! The notation: Rust tokens to a packet tree.

mod arguments;
mod arithmetic;
mod cursor;
mod depth;
mod holes;
mod literal;
mod names;
mod packets;
#[cfg(feature = "text")]
mod parts;
mod strings;
#[cfg(feature = "text")]
pub mod text;

use proc_macro2::{Span, TokenStream};

pub use cursor::Cursor;
pub use depth::check_depth;
pub use holes::{Hole, HoleKind};
pub use literal::Literal;
pub use names::is_reserved;

use crate::Error;
use crate::limits::MAX_DEPTH;
use crate::names::Kind;

/// A mistake in the notation.
#[derive(Debug)]
pub struct SyntaxError {
    /// The token that is wrong.
    pub span: Span,
    /// What is wrong with it, and often what to write.
    pub message: String,
}

impl SyntaxError {
    /// The mistake `message` at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

type Parsed<T> = Result<T, SyntaxError>;

/// Cuts tokens into the Rust expressions that commas separate.
pub type SplitExpressions = fn(TokenStream) -> Parsed<Vec<TokenStream>>;

/// The grammar, and what it may refer to.
pub struct Parser<'s> {
    outside: Outside<'s>,
    holes: Vec<Hole>,
    depth: u8,
}

/// Where values that are not written out can come from.
#[derive(Clone, Copy)]
enum Outside<'s> {
    Nothing,
    Rust(SplitExpressions),
    Names(&'s dyn Fn(&str) -> Option<Kind>),
}

impl<'s> Parser<'s> {
    /// For `osc!`, where Rust expressions fill holes.
    pub fn for_macro(split: SplitExpressions) -> Self {
        Self { outside: Outside::Rust(split), ..Self::for_text() }
    }

    /// For notation in which every value is written out.
    pub fn for_text() -> Self {
        Self { outside: Outside::Nothing, holes: Vec::new(), depth: 0 }
    }

    /// For a case file, where `kind_of` knows the names.
    pub fn with_names(kind_of: &'s dyn Fn(&str) -> Option<Kind>) -> Self {
        Self { outside: Outside::Names(kind_of), ..Self::for_text() }
    }

    /// The holes that it has met, by their `HoleId`.
    pub fn into_holes(self) -> Vec<Hole> {
        self.holes
    }

    fn is_macro(&self) -> bool {
        matches!(self.outside, Outside::Rust(_))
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

impl std::fmt::Debug for Parser<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parser").field("holes", &self.holes).finish_non_exhaustive()
    }
}
