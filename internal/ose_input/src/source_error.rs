use std::fmt;
use std::ops::Range;
use std::path::Path;

use crate::files;

/// The most characters that are marked, or quoted after the mark.
const EXCERPT_LEN: usize = 80;

/// A mistake in a text file, with as much of its line as a report shows.
#[derive(Debug)]
pub struct SourceError {
    /// The file's label.
    pub file: String,
    pub message: String,
    /// From 1.
    pub line: usize,
    /// The line up to the mistake.
    pub before: String,
    pub marked: String,
    /// The rest of the line.
    pub after: String,
}

impl SourceError {
    /// At the bytes `range` of `text`, which is that of `path`.
    pub fn new(path: &Path, text: &str, range: Range<usize>, message: impl Into<String>) -> Self {
        let (before, rest) = text.split_at_checked(range.start).unwrap_or((text, ""));
        let rest = rest.lines().next().unwrap_or_default();
        let (marked, after) = rest.split_at_checked(range.len()).unwrap_or((rest, ""));
        let clip = |text: &str| text.chars().take(EXCERPT_LEN).collect::<String>();
        let after = if marked.chars().nth(EXCERPT_LEN).is_some() { "" } else { after };
        // One character stands for one, so that the column stays right.
        let visible = |text: &str| {
            text.replace(|character: char| character.is_control() && character != '\t', "\u{fffd}")
        };
        Self {
            file: files::label(path),
            message: message.into(),
            line: before.matches('\n').count() + 1,
            before: visible(before.rsplit('\n').next().unwrap_or_default()),
            marked: visible(&clip(marked)),
            after: visible(&clip(after)),
        }
    }

    /// For a `text` that starts on line `number` of its file.
    pub(crate) fn on_line(self, number: usize) -> Self {
        Self { line: self.line + number - 1, ..self }
    }

    /// An error in notation that is all of `text`.
    pub(crate) fn of_notation(path: &Path, text: &str, error: &ose_ctosc::Error) -> anyhow::Error {
        match error.byte_range() {
            Some(range) => Self::new(path, text, range, error.message()).into(),
            None => anyhow::anyhow!("cannot read {}: {error}", files::label(path)),
        }
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}: {}",
            self.file,
            self.line,
            self.before.chars().count() + 1,
            self.message
        )
    }
}

impl std::error::Error for SourceError {}
