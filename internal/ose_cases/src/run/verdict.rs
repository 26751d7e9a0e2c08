//! What became of a case.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use ose_engine::isolation::Refusals;
use ose_engine::{Failure, Problem, Site};
use ose_validate::words::Printable;

/// One case in one profile.
#[derive(Debug)]
pub struct CaseVerdict {
    pub status: CaseStatus,
    /// How many things it checked, in all its rows.
    pub assertions: usize,
    /// `None` for a case with no `for` or `any`.
    pub rows: Option<RowCounts>,
    /// What is doubtful, and fails nothing.
    pub warnings: Vec<String>,
    /// The system calls that failed because it was confined.
    pub refused: Refusals,
    pub time: Duration,
}

/// Whether a case passed.
#[derive(Debug)]
pub enum CaseStatus {
    Passed,
    Failed(CaseFailure),
    /// It was not run, for this reason.
    Skipped(String),
    /// It failed, as it is known to, for this reason. Only a run for a baseline keeps how.
    Known(String, Vec<Failure>),
}

/// What became of a case's rows.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct RowCounts {
    pub passed: usize,
    pub failed: usize,
    /// How many generated ones did not fit in the image, and so were not run.
    pub set_aside: usize,
}

impl CaseVerdict {
    pub(super) fn of(status: CaseStatus) -> Self {
        Self {
            status,
            assertions: 0,
            rows: None,
            warnings: Vec::new(),
            refused: Refusals::default(),
            time: Duration::ZERO,
        }
    }
}

/// Why a case failed. The alternate form, `{:#}`, has ANSI colours.
#[derive(Debug, Default)]
pub struct CaseFailure {
    /// The first few rows that failed, each with its values in words if it has any.
    pub(super) explained: Vec<(String, Failure)>,
    /// What else there is to say, in whole lines.
    pub(super) notes: Vec<String>,
    /// All that is wrong is its `known failure`.
    pub is_mended: bool,
}

impl From<Failure> for CaseFailure {
    fn from(failure: Failure) -> Self {
        Self { explained: vec![(String::new(), failure)], ..Self::default() }
    }
}

impl CaseFailure {
    pub(super) fn saying(sentence: impl Into<String>) -> Self {
        Failure::from(Problem::new(sentence)).into()
    }

    /// For a case that has passed, and is known to fail.
    pub fn mended(sentence: impl Into<String>) -> Self {
        Self { is_mended: true, ..Self::saying(sentence) }
    }

    /// Where its first row went wrong, if that has been found.
    pub fn site(&self) -> Option<&Site> {
        self.first()?.site()
    }

    /// That of its first row.
    pub fn first(&self) -> Option<&Failure> {
        self.explained.first().map(|(_, failure)| failure)
    }

    /// The worst that its rows have done.
    pub fn harm(&self) -> Option<ose_engine::Harm> {
        self.explained.iter().map(|(_, failure)| failure.symptoms().harm).min()
    }

    /// The first problem, in a line.
    pub fn summary(&self) -> String {
        match self.explained.first() {
            Some((values, failure)) if !values.is_empty() => {
                format!("with {}: {}", Printable(values), failure.summary())
            }
            first => first.map(|(_, failure)| failure.summary()).unwrap_or_default(),
        }
    }
}

impl Display for CaseFailure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, (values, failure)) in self.explained.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            if !values.is_empty() {
                writeln!(f, "with {}:", Printable(values))?;
            }
            Display::fmt(failure, f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "\n{}", Printable(note.trim_end())))
    }
}
