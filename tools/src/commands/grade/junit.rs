//! A grade as JUnit XML: a suite for each job.

use anyhow::Result;
use ose_grade::{Scorecard, Status, Trial};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::report::junit::xml;

pub(super) fn report(grade: &Scorecard) -> Result<String> {
    let mut report = Report::new("ose-verify");
    for job in ose_grade::Job::ALL {
        let mut suite = TestSuite::new(job.id());
        suite.add_test_cases(grade.trials().iter().filter(|trial| trial.job == job).map(case));
        report.add_test_suite(suite);
    }
    // What fails the run must fail the report, though no vector failed.
    let objections = grade.objections();
    if !objections.is_empty() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(xml(&objections.join("; ")));
        let mut suite = TestSuite::new("ose-verify");
        suite.add_test_case(TestCase::new("ose-verify grade", status));
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

fn case(trial: &Trial) -> TestCase {
    let Trial { job, vector, .. } = trial;
    let mut status = match trial.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Declined | Status::Known(_) | Status::NotRun => TestCaseStatus::skipped(),
    };
    match trial.status {
        Status::Passed => &mut status,
        Status::Failed(failing) => status.set_message(failing.id()).set_description(xml(&format!(
            "{}\n{}\n{trial}",
            vector.about(),
            vector.packet()
        ))),
        other => status.set_message(other.id()),
    };
    let mut case = TestCase::new(vector.name(), status);
    case.set_classname(format!("{job}.{}", vector.class().id()));
    case
}
