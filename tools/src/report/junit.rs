//! What every JUnit report needs.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// The report of a `command` that did not get to its end.
pub(crate) fn unfinished(command: &str) -> Result<String> {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("the run did not get to its end; see the command's output");
    let mut suite = TestSuite::new("ose-verify");
    suite.add_test_case(TestCase::new(command, status));
    Ok(Report::new("ose-verify").add_test_suite(suite).to_string()?)
}

/// quick-junit drops control characters, but not the two others that XML 1.0 forbids.
pub(crate) fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
