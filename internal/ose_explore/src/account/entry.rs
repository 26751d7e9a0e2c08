//! One thing that has changed, and the evidence that would clear it.

use serde::Serialize;

use super::Age;

/// Its index in the account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryId(pub usize);

#[derive(Debug)]
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub name: String,
    /// As it is reached from the current folder.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub claim: Claim,
    pub statements: Vec<Statement>,
    /// It has other elements or contents, and running a line says nothing of which were read.
    pub needs_a_difference: bool,
    /// Any input may depend on it, whatever lines that runs.
    pub is_everywhere: bool,
    /// The headers and flags that may have changed it, if its own text is as it was.
    pub causes: Vec<EntryId>,
    /// The names of its code and data in the builds.
    pub symbols: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    Function,
    /// Or any other variable.
    Table,
    /// One whose own code has changed with a macro or a type.
    Case,
    /// A header, or what a source has besides its functions and variables.
    File,
    Flag,
    LinkedFile,
}

/// What the two builds alone say of an entry. The later outweighs the earlier.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    /// Its text has changed, and no profile makes code of it.
    NoCode,
    SameCode,
    /// Whatever holds for the entries that it has changed holds for it.
    Cause,
    /// Only the old revision has it, and no caller could name it.
    Removed,
    New,
    Edited,
    /// No input could clear it, for this reason.
    Uncheckable(String),
    /// It was public.
    Gone,
}

/// A statement that has changed, in one build.
#[derive(Debug)]
pub(crate) struct Statement {
    pub age: Age,
    pub profile: usize,
    /// For one of the old revision, that is where today's has what is left of it.
    pub line: ChangedLine,
    /// It must run. The others only tell which change a difference comes from.
    pub is_owed: bool,
    /// Its text has changed, and not only its code.
    pub is_edited: bool,
    /// It is only a way through or on from a condition, which an input may take however it then ends.
    pub is_a_branch: bool,
    /// It is an edited `return` of today, whose value a caller may drop.
    pub is_a_return: bool,
    /// It has run if any of these has.
    pub blocks: Vec<StatementBlock>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StatementBlock {
    pub address: u64,
    /// An exception may leave the block before it gets to the statement.
    pub follows_a_call: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ChangedLine {
    /// As it is reached from the current folder.
    pub file: String,
    pub line: u32,
    pub function: String,
}

impl Entry {
    pub fn new(kind: EntryKind, name: impl ToString, claim: Claim) -> Self {
        Self {
            kind,
            name: name.to_string(),
            file: None,
            line: None,
            claim,
            statements: Vec::new(),
            needs_a_difference: false,
            is_everywhere: false,
            causes: Vec::new(),
            symbols: Vec::new(),
        }
    }

    pub fn at(self, file: String, line: Option<u32>) -> Self {
        Self { file: Some(file), line, ..self }
    }

    /// It can make a difference only for a caller that has changed too.
    pub fn is_behind_another(&self) -> bool {
        matches!(self.claim, Claim::New | Claim::Removed)
    }

    /// Whether an input could show anything of it.
    pub fn can_show(&self) -> bool {
        self.is_everywhere || !self.statements.is_empty()
    }
}
