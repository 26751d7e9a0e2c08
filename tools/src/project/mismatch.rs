use anyhow::Result;
use ose_validate::{Report, Rule};

use super::layout_choice::ReadingHeaders;
use crate::report::{Findings, Reporting, Verdict};

/// Headers that match no layout are a finding, not a failure to do the job.
pub(crate) fn mismatch_as_findings(error: anyhow::Error, reporting: &Reporting) -> Result<Verdict> {
    let Some(mismatch) =
        error.downcast_ref::<ose_layout::Error>().and_then(ose_layout::Error::mismatch)
    else {
        return Err(error);
    };
    let mut report = Report::default();
    for disagreement in &mismatch.disagreements {
        report.add(Rule::HeaderMismatch, |finding| {
            let finding = finding
                .says(disagreement.describe(&mismatch.nearest))
                .at(None, disagreement.name.as_str());
            finding.values(&disagreement.expected, &disagreement.found)
        });
    }
    let name = mismatch.nearest.name();
    let is_builtin = ose_layout::Layout::builtin(name)
        .is_ok_and(|builtin| builtin.source() == mismatch.nearest.source());
    let remedy = if is_builtin {
        format!(
            "describe these headers in a layout file: run `ose-verify layout --layout {name} --source > layout.toml`, \
             edit its fields, and name it with `layout = \"layout.toml\"` under [headers] or with `--layout`"
        )
    } else {
        "edit the layout file until its fields lie where the headers say".into()
    };

    let headers = error.downcast_ref::<ReadingHeaders>().map(|reading| reading.0.as_str());
    let mut findings = Findings::default();
    findings.add_with_remedy(headers.unwrap_or_default(), report, remedy);
    findings.print(reporting)
}
