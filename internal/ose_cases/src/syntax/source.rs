//! Text from a user's file, and where it stood.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use ose_c::Tokens;

/// A case file's text, with LF line ends and no byte order mark.
#[derive(Debug, Default)]
pub struct Source {
    /// From the current folder. It is empty if no user wrote the text.
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// The name to show for it.
    pub fn label(&self) -> String {
        self.path.display().to_string()
    }
}

/// Something wrong at one place in a case file.
#[derive(Debug)]
pub struct CaseFileError {
    pub source: Arc<Source>,
    /// The token, unless it is about the whole file.
    pub range: Option<Range<usize>>,
    pub message: String,
}

impl fmt::Display for CaseFileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read {}: {}", self.source.label(), self.message)
    }
}

impl std::error::Error for CaseFileError {}

/// C, and where it was written.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub text: String,
    /// The name of its file.
    pub file: Arc<str>,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// How many characters stand before it on that line.
    pub column: usize,
}

impl Code {
    /// C that no user wrote.
    pub fn ours(text: String) -> Self {
        Self { text, file: "<ose-verify>".into(), line: 1, column: 0 }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        Tokens::new(&self.text).names()
    }
}
