//! What came of each case. A failed one is also a finding, so one reader serves every command.

use ose_cases::{CaseStatus, RowCounts};
use ose_engine::StackFrame;
use ose_engine::isolation::Refusals;
use ose_validate::Rule;
use serde::{Serialize, Serializer};

use super::{CaseInProfile, one_line};
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::{Findings, Verdict};

#[derive(Serialize)]
pub(super) struct TestResults<'a> {
    /// `None` unless asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreached: Option<Vec<Unreached>>,
    pub summary: Totals,
    pub cases: Vec<CaseResult<'a>>,
}

/// A function that no case has entered.
#[derive(Serialize)]
pub(super) struct Unreached {
    pub file: String,
    pub function: String,
}

#[derive(Default, Serialize)]
pub(super) struct Totals {
    pub cases: usize,
    pub assertions: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub known_failures: usize,
    pub not_run: usize,
    /// Of the cases with `for` or `any`.
    pub rows: usize,
}

/// One case in one profile.
#[derive(Serialize)]
pub(super) struct CaseResult<'a> {
    pub name: &'a str,
    pub profile: &'a str,
    pub file: String,
    pub line: usize,
    #[serde(flatten, serialize_with = "status_and_message")]
    pub status: CaseStatus,
    pub site: Option<StackFrame>,
    pub assertions: usize,
    pub seconds: f64,
    pub rows: Option<RowCounts>,
    pub warnings: Vec<String>,
    pub refused: Refusals,
}

fn status_and_message<S: Serializer>(
    status: &CaseStatus,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let (status, message) = match status {
        CaseStatus::Passed => ("passed", None),
        CaseStatus::Failed(failure) => ("failed", Some(failure.to_string())),
        CaseStatus::Skipped(reason) => ("skipped", Some(reason.clone())),
        CaseStatus::Known(reason, _) => ("known-failure", Some(reason.clone())),
    };
    serializer.collect_map([("status", Some(status)), ("message", message.as_deref())])
}

impl<'a> CaseResult<'a> {
    pub fn new(
        CaseInProfile { file, case, profile, .. }: CaseInProfile<'a>,
        verdict: ose_cases::CaseVerdict,
    ) -> Self {
        let ose_cases::CaseVerdict { status, assertions, rows, warnings, refused, time } = verdict;
        let name = &case.name;
        let file = file.source.label();
        let line = case.line;
        let site = if let CaseStatus::Failed(failure) = &status {
            failure.site().map(|site| site.frame().clone())
        } else {
            None
        };
        Self {
            name,
            profile,
            file,
            line,
            status,
            site,
            assertions,
            seconds: time.as_secs_f64(),
            rows,
            warnings,
            refused,
        }
    }

    pub fn title(&self) -> String {
        format!("{} ({})", one_line(self.name), self.profile)
    }

    fn check(&self) -> Check {
        let Self { file, profile, .. } = self;
        let result = match &self.status {
            CaseStatus::Passed => CheckResult::Passed,
            CaseStatus::Failed(failure) => CheckResult::Failed(Shortfall {
                title: self.title(),
                harm: failure.harm(),
                summary: failure.summary(),
                explanation: format!(
                    "{failure}{}",
                    self.site.as_ref().map_or(String::new(), |_| format!(
                        "\nthe case is at {file}:{}\n",
                        self.line
                    ))
                ),
                place: Shortfall::place_of(self.site.as_ref()).or(Some((file.clone(), self.line))),
            }),
            CaseStatus::Skipped(reason) => CheckResult::Skipped(reason.clone()),
            CaseStatus::Known(reason, _) => {
                CheckResult::Skipped(format!("known failure: {reason}"))
            }
        };
        // Jenkins cuts a class name at its last dot, into a package and a class.
        let class =
            std::path::Path::new(file).with_extension("").display().to_string().replace('.', "_");
        let counts = |RowCounts { passed, failed, .. }| {
            [("rows", passed + failed), ("rows-passed", passed), ("rows-failed", failed)]
        };
        Check {
            name: one_line(self.name),
            suite: format!("{file} ({profile})"),
            class: format!("{profile}.{class}"),
            result,
            time: Some(std::time::Duration::from_secs_f64(self.seconds)),
            assertions: Some(self.assertions),
            counts: self.rows.into_iter().flat_map(counts).collect(),
            warnings: self.warnings.clone(),
        }
    }
}

impl<'a> TestResults<'a> {
    /// `selected` is how many cases were to run.
    pub fn new(
        cases: Vec<CaseResult<'a>>,
        selected: usize,
        unreached: Option<Vec<Unreached>>,
    ) -> Self {
        let mut summary =
            Totals { cases: cases.len(), not_run: selected - cases.len(), ..Totals::default() };
        for case in &cases {
            summary.assertions += case.assertions;
            summary.rows += case.rows.map_or(0, |rows| rows.passed + rows.failed);
            *match case.status {
                CaseStatus::Passed => &mut summary.passed,
                CaseStatus::Failed(_) => &mut summary.failed,
                CaseStatus::Skipped(_) => &mut summary.skipped,
                CaseStatus::Known(..) => &mut summary.known_failures,
            } += 1;
        }
        Self { unreached, summary, cases }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.summary.failed == 0)
    }

    /// `findings` are those on the fixtures.
    pub fn into_outcome(self, mut findings: Findings) -> RunOutcome<Self> {
        for CaseResult { name, profile, file, status, .. } in &self.cases {
            if let CaseStatus::Failed(failure) = status {
                findings.add_one(file, Rule::CaseFailed, |finding| {
                    finding.says(failure.summary()).at(None, format!("{name} ({profile})"))
                });
            }
        }
        let checks = self.cases.iter().map(CaseResult::check).collect();
        RunOutcome { verdict: self.verdict(), findings, checks, details: self }
    }
}
