//! The report for a person: a line a case, then each failure in full.

use anyhow::Result;
use ose_validate::internal::{Count, Printable};

use super::{Finished, Run, Totals, one_line};
use crate::case::Status;
use crate::output::{Annotation, GREEN, RED, YELLOW, coloured};

pub(super) struct Lines {
    profile_width: usize,
}

impl Lines {
    pub fn new(runs: &[Run<'_>]) -> Self {
        Self { profile_width: runs.iter().map(|run| run.profile.len()).max().unwrap_or(0) }
    }

    pub fn print(&self, Finished { run, ran }: &Finished<'_>) -> Result<()> {
        let (style, word, reason) = match &ran.status {
            Status::Passed => (GREEN, "pass", None),
            Status::Failed(_) => (RED, "FAIL", None),
            Status::Skipped(reason) => (YELLOW, "skip", Some(reason)),
            Status::Known(reason) => (YELLOW, "known", Some(reason)),
        };
        let reason = reason.map(|reason| format!(" ({})", one_line(reason))).unwrap_or_default();
        coloured(format_args!(
            "{style}{word:5}{style:#}  {:1$}  {2}{reason}\n",
            run.profile,
            self.profile_width,
            run.name()
        ))
    }
}

pub(super) fn conclude(finished: &[Finished<'_>], totals: &Totals, annotates: bool) -> Result<()> {
    for Finished { run, ran } in finished {
        let Status::Failed(failure) = &ran.status else { continue };
        let title = format!("{} ({})", run.name(), run.profile);
        coloured(format_args!(
            "\n{RED}FAIL{RED:#} {title}\n  --> {}\n{failure:#}",
            Printable(&run.place())
        ))?;
        if annotates {
            Annotation::error(&title, &failure.to_string())
                .at(&run.file.label, Some(run.case.line))
                .print()?;
        }
    }

    let counts = [
        (totals.passed, "passed"),
        (totals.failed, "failed"),
        (totals.known_failures, "known to fail"),
        (totals.skipped, "skipped"),
        (totals.not_run, "not run"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let (style, word) = if totals.failed == 0 { (GREEN, "ok:") } else { (RED, "FAILED:") };
    coloured(format_args!(
        "\n{style}{word}{style:#} {}, {}; {}\n",
        Count(totals.cases, "case"),
        Count(totals.assertions, "assertion"),
        counts.join(", ")
    ))
}
