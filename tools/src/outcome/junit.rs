//! Checks as JUnit XML.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Check, CheckResult, Shortfall};
use crate::paths;
use crate::writer::{Content, Writer};

const NAME: &str = "ose-verify";

pub(super) fn write(path: &Path, checks: &[Check]) -> Result<()> {
    let mut suites = BTreeMap::new();
    for check in checks {
        let suite = suites.entry(&check.suite).or_insert_with(|| TestSuite::new(xml(&check.suite)));
        suite.add_test_case(test_case(check));
    }
    save(path, Report::new(NAME).add_test_suites(suites.into_values()))
}

/// Puts an error in place of an earlier run's report, which must not pass for that of `command`.
pub(crate) fn withdraw_report(path: Option<&Path>, command: &str) -> Result<()> {
    let Some(path) = path.filter(|path| path.exists() && !paths::is_stream(path)) else {
        return Ok(());
    };
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("the run did not get to its end; see the command's output");
    let mut suite = TestSuite::new(NAME);
    suite.add_test_case(TestCase::new(command, status));
    save(path, Report::new(NAME).add_test_suite(suite))
}

fn save(path: &Path, report: &Report) -> Result<()> {
    Writer::default().write(path, report.to_string()?.as_bytes(), Content::JUnit)
}

fn test_case(check: &Check) -> TestCase {
    let mut case = TestCase::new(xml(&check.name), TestCaseStatus::success());
    match &check.result {
        CheckResult::Passed => {}
        CheckResult::Failed(Shortfall { summary, explanation, place, .. }) => {
            let place: String =
                place.iter().map(|(file, line)| format!("{file}:{line}\n")).collect();
            case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            case.status.set_message(xml(summary)).set_description(xml(&(place + explanation)));
        }
        CheckResult::Skipped(reason) => {
            case.status = TestCaseStatus::skipped();
            case.status.set_message(xml(reason));
        }
    }
    case.add_properties(
        check.counts.iter().map(|&(name, count)| Property::new(name, count.to_string())),
    );
    if !check.warnings.is_empty() {
        case.set_system_err(xml(&check.warnings.join("\n")));
    }
    case.set_classname(xml(&check.class));
    (case.assertions, case.time) = (check.assertions, check.time);
    case
}

/// quick-junit drops control characters, but not the two others that XML 1.0 forbids.
fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
