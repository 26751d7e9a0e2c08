//! Case files: tests of a C library, written in the notation.

mod clause;
mod expect;
mod parse;
mod plan;
mod run;

use std::sync::Arc;

use self::clause::Clause;
pub(crate) use self::clause::Returns;
pub(crate) use self::parse::{Vocabulary, parse};
pub(crate) use self::plan::{Action, Plan};
pub(crate) use self::run::{Bench, Ran, Status};

/// C, and where it was written.
#[derive(Clone)]
pub(crate) struct Code {
    pub text: String,
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

pub(crate) struct CaseFile {
    pub label: Arc<str>,
    /// C at file scope, for every case.
    pub prelude: Vec<Code>,
    /// The clauses outside any case, which apply to all.
    shared: Vec<Scoped>,
    pub cases: Vec<Case>,
}

pub(crate) struct Case {
    pub name: String,
    pub line: usize,
    clauses: Vec<Scoped>,
}

struct Scoped {
    /// `None` for every profile.
    profile: Option<String>,
    clause: Clause,
}
