//! Where headers and a layout disagree.

use std::fmt;

use ose_c::{Identifier, Value};

use crate::Layout;

/// Headers that agree with none of the layouts tried.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The layout with the fewest disagreements.
    pub nearest: Layout,
    /// Where they differ from it.
    pub disagreements: Vec<Disagreement>,
}

/// A constant that is not what a layout implies.
#[derive(Clone, Debug)]
pub struct Disagreement {
    /// Its name.
    pub name: Identifier,
    /// What it is, in words.
    pub meaning: String,
    /// By the layout.
    pub expected: Value,
    /// By the headers.
    pub found: Value,
}

impl Disagreement {
    /// As a sentence.
    pub fn describe(&self, layout: &Layout) -> String {
        let Self { name, meaning, expected, found } = self;
        match expected {
            Value::Undefined => {
                format!("{name} ({meaning}) is {found}; {} has no such thing", layout.name())
            }
            _ => format!("{name} ({meaning}) is {found}; {} implies {expected}", layout.name()),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for disagreement in &self.disagreements {
            writeln!(f, "error[header-mismatch]: {}", disagreement.describe(&self.nearest))?;
        }
        f.write_str(
            "help: describe these headers in a layout file and pass it to `Headers::select`",
        )
    }
}
