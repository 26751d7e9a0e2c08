//! The report as JUnit XML: a suite for each file in each profile.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Finished;
use crate::case::Status;
use crate::files;
use crate::limits::MAX_INPUT_LEN;

pub(super) fn report(finished: &[Finished<'_>]) -> Result<String> {
    let mut suites = BTreeMap::new();
    for Finished { run, ran } in finished {
        let mut status = match ran.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Failed(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Status::Skipped(_) | Status::Known(_) => TestCaseStatus::skipped(),
        };
        match &ran.status {
            Status::Passed => &mut status,
            Status::Failed(failure) => status
                .set_message(xml(&failure.summary()))
                .set_description(xml(&format!("{}\n{failure}", run.place()))),
            Status::Skipped(reason) => status.set_message(xml(reason)),
            Status::Known(reason) => status.set_message(xml(&format!("known failure: {reason}"))),
        };
        let suite = xml(&format!("{} ({})", run.file.label, run.profile));
        let mut case = TestCase::new(xml(&run.name()), status);
        case.set_classname(suite.clone()).set_assertions(ran.assertions).set_time(ran.time);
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
