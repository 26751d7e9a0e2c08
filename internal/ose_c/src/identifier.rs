use std::fmt;

use serde::{Deserialize, Serialize};

/// A name that is safe to write into C or Rust.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Identifier(String);

impl Identifier {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Identifier {
    type Error = NotAnIdentifier;

    fn try_from(name: String) -> Result<Self, NotAnIdentifier> {
        let starts_well =
            name.trim_start_matches('_').starts_with(|c: char| c.is_ascii_alphabetic());
        if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            Ok(Self(name))
        } else {
            Err(NotAnIdentifier(name))
        }
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The error of taking other text for an [`Identifier`].
#[derive(Debug)]
pub struct NotAnIdentifier(String);

impl fmt::Display for NotAnIdentifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not an identifier: use a letter, then letters, digits and _", self.0)
    }
}

impl std::error::Error for NotAnIdentifier {}
