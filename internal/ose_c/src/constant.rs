//! A constant, as C headers state it.

use std::collections::BTreeMap;
use std::fmt;

use crate::Identifier;

/// The constants that a set of headers declares, among those that were asked for.
pub type Constants = BTreeMap<Identifier, Constant>;

/// What the headers say of one name.
#[derive(Clone, Debug)]
pub struct Constant {
    /// It is undefined if the basis is unknown.
    pub value: Value,
    pub basis: Basis,
}

/// How the headers state a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// As a macro of plain numbers or text, or not at all.
    Macro,
    /// Through an enum or a `const` variable whose value they give.
    Variable,
    /// Through a variable whose value is elsewhere, such as an `extern` one.
    Unknown,
}

/// The value of a constant.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    Int(i64),
    Text(String),
    /// There is no such constant.
    Undefined,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Undefined => f.write_str("undefined"),
        }
    }
}
