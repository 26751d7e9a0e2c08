//! The report as JSON. A failed case is also a finding, so one reader serves every command.

use anyhow::Result;
use ose_validate::{Report, Rule};
use serde_json::json;

use super::{Finished, Totals};
use crate::case::Status;
use crate::output::Findings;

pub(super) fn print(
    finished: &[Finished<'_>],
    totals: &Totals,
    mut findings: Findings,
) -> Result<()> {
    let mut cases = Vec::new();
    for Finished { run, ran } in finished {
        let (status, message) = match &ran.status {
            Status::Passed => ("passed", None),
            Status::Failed(failure) => ("failed", Some(failure.to_string())),
            Status::Skipped(reason) => ("skipped", Some(reason.clone())),
            Status::Known(reason) => ("known-failure", Some(reason.clone())),
        };
        if let Status::Failed(failure) = &ran.status {
            let mut report = Report::default();
            report.add(Rule::CaseFailed, |finding| {
                finding
                    .says(failure.summary())
                    .at(None, format!("{} ({})", run.case.name, run.profile))
            });
            findings.add(&*run.file.label, report);
        }
        cases.push(json!({
            "name": run.case.name,
            "profile": run.profile,
            "file": &*run.file.label,
            "line": run.case.line,
            "status": status,
            "assertions": ran.assertions,
            "seconds": ran.time.as_secs_f64(),
            "message": message,
        }));
    }
    findings.attach("summary", json!(totals));
    findings.attach("cases", cases.into()).print_json(totals.failed == 0)
}
