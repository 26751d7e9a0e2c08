//! The report as JUnit XML: a suite for each file in each profile.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use ose_cases::{RowCounts, Status};
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::Finished;
use crate::files;
use crate::limits::MAX_INPUT_LEN;

pub(super) fn report(finished: &[Finished<'_>]) -> Result<String> {
    let mut suites = BTreeMap::new();
    for Finished { run, verdict } in finished {
        let mut status = match verdict.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Failed(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Status::Skipped(_) | Status::Known(..) => TestCaseStatus::skipped(),
        };
        match &verdict.status {
            Status::Passed => &mut status,
            Status::Failed(failure) => status
                .set_message(xml(&failure.summary()))
                .set_description(xml(&format!("{}\n{failure}", run.place()))),
            Status::Skipped(reason) => status.set_message(xml(reason)),
            Status::Known(reason, _) => {
                status.set_message(xml(&format!("known failure: {reason}")))
            }
        };
        let suite = xml(&format!("{} ({})", run.file.source.label(), run.profile));
        let mut case = TestCase::new(xml(&run.name()), status);
        // Jenkins cuts a class name at its last dot, into a package and a class.
        let class = run.file.source.path.with_extension("").display().to_string().replace('.', "_");
        if let Some(RowCounts { passed, failed, .. }) = verdict.rows {
            let counts =
                [("rows", passed + failed), ("rows-passed", passed), ("rows-failed", failed)];
            case.add_properties(counts.map(|(name, count)| Property::new(name, count.to_string())));
        }
        if !verdict.warnings.is_empty() {
            case.set_system_err(xml(&verdict.warnings.join("\n")));
        }
        case.set_classname(xml(&format!("{}.{class}", run.profile)))
            .set_assertions(verdict.assertions)
            .set_time(verdict.time);
        suites.entry(suite.clone()).or_insert_with(|| TestSuite::new(suite)).add_test_case(case);
    }
    let mut report = Report::new("ose-verify");
    report.add_test_suites(suites.into_values());
    Ok(report.to_string()?)
}

/// Puts an error in place of an earlier run's report, which must not pass for this one's.
pub(super) fn withdraw(path: &Path) -> Result<()> {
    let earlier = files::read_text(path, MAX_INPUT_LEN)?;
    ensure!(
        earlier.trim().is_empty() || earlier.contains("<testsuite"),
        "refusing to overwrite {}: it is not a JUnit report",
        path.display()
    );
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("the run did not get to its end; see the command's output");
    let mut suite = TestSuite::new("ose-verify");
    suite.add_test_case(TestCase::new("ose-verify test", status));
    files::write(path, Report::new("ose-verify").add_test_suite(suite).to_string()?.as_bytes())
}

/// quick-junit drops control characters, but not the two others that XML 1.0 forbids.
fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
