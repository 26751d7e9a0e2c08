//! The report as JUnit XML: a suite for each file in each profile.

use std::collections::BTreeMap;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Finished;
use crate::case::Status;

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

/// quick-junit drops control characters, but not the two others that XML 1.0 forbids.
fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
