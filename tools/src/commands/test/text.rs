//! The report for a person: a line a case, then each failure in full.

use std::fmt::{self, Display, Formatter};

use ose_cases::{CaseStatus, RowCounts};

use super::one_line;
use super::results::{CaseResult, TestResults};
use crate::commands::running::refusals_in_words;
use crate::report::{Count, GREEN, Printable, RED, YELLOW, last_line};

/// It is printed as the case ends, before any table could know its columns.
pub(super) fn line(case: &CaseResult<'_>, profile_width: usize) -> String {
    let (style, word, reason) = match &case.status {
        CaseStatus::Passed => (GREEN, "pass", None),
        CaseStatus::Failed(_) => (RED, "FAIL", None),
        CaseStatus::Skipped(reason) => (YELLOW, "skip", Some(reason)),
        CaseStatus::Known(reason, _) => (YELLOW, "known", Some(reason)),
    };
    let rows = case.rows.map(|RowCounts { passed, failed, set_aside }| match (failed, set_aside) {
        (0, 0) => Count(passed, "row").to_string(),
        (0, _) => format!("{}; {set_aside} more did not fit", Count(passed, "row")),
        _ => format!("{failed} of {}", Count(passed + failed, "row")),
    });
    let reason = reason.cloned().or(rows).map(|reason| format!(" ({})", one_line(&reason)));
    let profile = case.profile;
    let name = one_line(case.name);
    let reason = reason.unwrap_or_default();
    format!("{style}{word:5}{style:#}  {profile:profile_width$}  {name}{reason}\n")
}

impl Display for TestResults<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let heading = |case: &CaseResult<'_>| {
            format!("{}\n  --> {}:{}", case.title(), Printable(&case.file), case.line)
        };
        for case in &self.cases {
            for warning in &case.warnings {
                writeln!(
                    f,
                    "\n{YELLOW}warning:{YELLOW:#} {}\n{}",
                    heading(case),
                    Printable(warning)
                )?;
            }
        }
        for case in &self.cases {
            if let CaseStatus::Failed(failure) = &case.status {
                write!(f, "\n{RED}FAIL{RED:#} {}\n{failure:#}", heading(case))?;
            }
        }

        match self.unreached.as_deref() {
            None => {}
            Some([]) => writeln!(f, "\nevery function of the library was entered")?,
            Some(unreached) => {
                writeln!(f, "\nno case entered:")?;
                for in_file in unreached.chunk_by(|one, next| one.file == next.file) {
                    let names: Vec<_> = in_file.iter().map(|each| each.function.as_str()).collect();
                    writeln!(
                        f,
                        "  {}",
                        one_line(&format!("{}: {}", in_file[0].file, names.join(", ")))
                    )?;
                }
            }
        }

        if let Some(note) = refusals_in_words(self.cases.iter().map(|case| case.refused)) {
            writeln!(f, "\n{YELLOW}note:{YELLOW:#} {note}")?;
        }

        let all = &self.summary;
        let totals =
            format!("{}, {}", Count(all.cases, "case"), Count(all.assertions, "assertion"));
        let counts = [
            (all.passed, "passed"),
            (all.failed, "failed"),
            (all.known_failures, "known to fail"),
            (all.skipped, "skipped"),
            (all.not_run, "not run"),
        ];
        writeln!(f, "\n{}", last_line(self.verdict(), totals, &counts))
    }
}
