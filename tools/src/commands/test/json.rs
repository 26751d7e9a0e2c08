//! The report as JSON. A failed case is also a finding, so one reader serves every command.

use anyhow::Result;
use ose_cases::Status;
use ose_input::files::label;
use ose_validate::{Report, Rule};
use serde_json::json;

use super::{Finished, Results};
use crate::report::Findings;

pub(super) fn print(
    Results { finished, totals, unreached }: &Results<'_>,
    mut findings: Findings,
) -> Result<()> {
    let mut cases = Vec::new();
    for Finished { run, verdict } in finished {
        let (status, message) = match &verdict.status {
            Status::Passed => ("passed", None),
            Status::Failed(failure) => ("failed", Some(failure.to_string())),
            Status::Skipped(reason) => ("skipped", Some(reason.clone())),
            Status::Known(reason, _) => ("known-failure", Some(reason.clone())),
        };
        if let Status::Failed(failure) = &verdict.status {
            let mut report = Report::default();
            report.add(Rule::CaseFailed, |finding| {
                finding
                    .says(failure.summary())
                    .at(None, format!("{} ({})", run.case.name, run.profile))
            });
            findings.add(run.file.source.label(), report);
        }
        cases.push(json!({
            "name": run.case.name,
            "profile": run.profile,
            "file": run.file.source.label(),
            "line": run.case.line,
            "status": status,
            "assertions": verdict.assertions,
            "seconds": verdict.time.as_secs_f64(),
            "message": message,
            "rows": verdict.rows,
            "warnings": verdict.warnings,
        }));
    }
    if let Some(unreached) = unreached {
        let each = unreached.iter().flat_map(|(file, names)| {
            names.iter().map(move |name| json!({ "file": label(file), "function": name }))
        });
        findings.attach("unreached", each.collect());
    }
    findings.attach("summary", json!(totals));
    findings.attach("cases", cases.into()).print_json(totals.failed == 0)
}
