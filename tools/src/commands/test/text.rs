//! The report for a person: a line a case, then each failure in full.

use anyhow::Result;
use ose_cases::{RowCounts, Status};

use super::{Finished, Results, Run, one_line};
use crate::report::{Annotation, Count, GREEN, Printable, RED, YELLOW, coloured};

pub(super) struct Lines {
    profile_width: usize,
}

impl Lines {
    pub fn new(runs: &[Run<'_>]) -> Self {
        Self { profile_width: runs.iter().map(|run| run.profile.len()).max().unwrap_or(0) }
    }

    pub fn print(&self, Finished { run, verdict }: &Finished<'_>) -> Result<()> {
        let (style, word, reason) = match &verdict.status {
            Status::Passed => (GREEN, "pass", None),
            Status::Failed(_) => (RED, "FAIL", None),
            Status::Skipped(reason) => (YELLOW, "skip", Some(reason)),
            Status::Known(reason, _) => (YELLOW, "known", Some(reason)),
        };
        let rows =
            verdict.rows.map(|RowCounts { passed, failed, set_aside }| match (failed, set_aside) {
                (0, 0) => Count(passed, "row").to_string(),
                (0, _) => format!("{}; {set_aside} more did not fit", Count(passed, "row")),
                _ => format!("{failed} of {}", Count(passed + failed, "row")),
            });
        let reason = reason
            .cloned()
            .or(rows)
            .map(|reason| format!(" ({})", one_line(&reason)))
            .unwrap_or_default();
        coloured(format_args!(
            "{style}{word:5}{style:#}  {:1$}  {2}{reason}\n",
            run.profile,
            self.profile_width,
            run.name()
        ))
    }
}

pub(super) fn conclude(
    Results { finished, totals, unreached }: &Results<'_>,
    annotates: bool,
) -> Result<()> {
    for (run, warning) in finished
        .iter()
        .flat_map(|done| done.verdict.warnings.iter().map(|warning| (&done.run, warning)))
    {
        let (title, place) = (format!("{} ({})", run.name(), run.profile), run.place());
        coloured(format_args!(
            "\n{YELLOW}warning:{YELLOW:#} {title}\n  --> {}\n{}\n",
            Printable(&place),
            Printable(warning)
        ))?;
    }
    for Finished { run, verdict } in finished {
        let Status::Failed(failure) = &verdict.status else { continue };
        let title = format!("{} ({})", run.name(), run.profile);
        coloured(format_args!(
            "\n{RED}FAIL{RED:#} {title}\n  --> {}\n{failure:#}",
            Printable(&run.place())
        ))?;
        if annotates {
            Annotation::error(&title, &failure.to_string())
                .at(&run.file.source.label(), Some(run.case.line))
                .print()?;
        }
    }

    match unreached.as_deref() {
        None => {}
        Some([]) => coloured("\nevery function of the library was entered\n")?,
        Some(sources) => {
            coloured("\nno case entered:\n")?;
            for (file, names) in sources {
                let line =
                    format!("{}: {}", file.display(), Vec::from_iter(names.clone()).join(", "));
                coloured(format_args!("  {}\n", one_line(&line)))?;
            }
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
