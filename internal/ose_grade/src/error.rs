use std::fmt::{self, Display, Formatter};

use ose_validate::words::Printable;

/// How an adapter's line leaves the protocol.
#[derive(Debug, PartialEq)]
pub enum ProtocolError {
    /// It starts with no word of the protocol.
    Word,
    /// The token with this number, from 1, is not in the form that it needs.
    Token(usize, TokenForm),
    /// Bytes are not hex.
    Hex,
    /// A matcher says neither 0 nor 1.
    Verdict,
}

/// What a token should have been.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenForm {
    /// Any that the protocol has.
    Known,
    /// One with a decimal number.
    Number,
    /// One with hex digits: so many, or any even number.
    Hex(Option<usize>),
}

impl Display for ProtocolError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (number, form) = match *self {
            Self::Word => {
                return f.write_str(
                    "an answer starts with `ok`, `reject`, `unsupported` or `panic`; \
                     print all else to standard error",
                );
            }
            Self::Hex => {
                return f.write_str("after `ok` come only bytes in hex, two digits a byte");
            }
            Self::Verdict => return f.write_str("a matcher answers `ok 1` or `ok 0`"),
            Self::Token(number, form) => (number, form),
        };
        write!(f, "token {number} needs to be ")?;
        match form {
            TokenForm::Known => f.write_str("a token such as `a:2f61`, `i:1` or `T`"),
            TokenForm::Number => f.write_str("a decimal number after the colon"),
            TokenForm::Hex(Some(digits)) => write!(f, "{digits} hex digits after the colon"),
            TokenForm::Hex(None) => f.write_str("two hex digits a byte after the colon"),
        }
    }
}

/// A line that has no place in a list of known failures.
#[derive(Debug, PartialEq)]
pub struct ListError {
    pub(crate) line: usize,
    /// Its vector, if only that is unknown.
    pub(crate) unknown_name: Option<String>,
}

impl Display for ListError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match self.unknown_name.as_deref().map(Printable) {
            Some(name) => write!(f, "there is no vector `{name}`; `ose-verify vectors` lists them"),
            None => f.write_str("expected one failure, as in `decode blob-length-0 refused`"),
        }
    }
}
