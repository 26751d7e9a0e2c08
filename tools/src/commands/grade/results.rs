//! A scorecard as an outcome. Each group of failures is a finding, and each request a check.

use std::fmt;

use ose_grade::adapter::Exchange;
use ose_grade::{Failing, FailureGroup, Scorecard, Trial, TrialCounts, TrialStatus};
use ose_validate::Rule;
use ose_validate::words::Printable;
use serde::Serialize;

use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::{Findings, Verdict};

const FILE: &str = "<adapter>";

#[derive(Serialize)]
pub(super) struct GradeResults<'a> {
    #[serde(skip)]
    scorecard: &'a Scorecard,
    summary: GradeTotals,
    groups: Vec<GroupResult<'a>>,
    results: Vec<TrialResult<'a>>,
    not_graded: Vec<&'static str>,
    size_limits: Vec<String>,
    exchanges: Vec<ExchangeResult<'a>>,
}

#[derive(Serialize)]
struct ExchangeResult<'a> {
    request: String,
    answer: Option<&'a str>,
    printed: &'a str,
}

#[derive(Serialize)]
struct GradeTotals {
    requests: usize,
    #[serde(flatten, with = "CountsJson")]
    counts: TrialCounts,
}

#[derive(Serialize)]
#[serde(remote = "TrialCounts")]
struct CountsJson {
    passed: usize,
    declined: usize,
    failed: usize,
    known_failures: usize,
    not_run: usize,
    unchecked: usize,
}

#[derive(Serialize)]
struct GroupResult<'a> {
    job: &'static str,
    failure: &'static str,
    message: String,
    notation: String,
    hex: String,
    vectors: Vec<&'a str>,
}

#[derive(Serialize)]
struct TrialResult<'a> {
    name: &'a str,
    class: &'static str,
    basis: &'static str,
    job: &'static str,
    status: &'static str,
    failure: Option<&'static str>,
    message: Option<String>,
    unchecked: usize,
}

pub(super) fn outcome<'a>(
    scorecard: &'a Scorecard,
    exchanges: &'a [Exchange],
) -> RunOutcome<GradeResults<'a>> {
    let (groups, trials, mut findings) =
        (scorecard.groups(), scorecard.trials(), Findings::default());
    for group in &groups {
        let smallest = group.trials[0];
        findings.add_one(FILE, Rule::VectorFailed, |finding| {
            finding
                .says(group.title())
                .at(None, &smallest.request.name)
                .note(smallest.to_string().trim_end())
        });
    }
    let (mut checks, objections) =
        (Vec::from_iter(trials.iter().map(check)), scorecard.objections());
    for objection in &objections {
        findings.add_one(FILE, Rule::VectorFailed, |finding| finding.says(objection));
    }
    // What fails the run must fail the report, though no vector failed.
    checks.extend(
        (!objections.is_empty()).then(|| Check::of_the_run("grade", objections.join("; "))),
    );

    let exchange = |(trial, Exchange { answer, printed }): (&Trial, &'a Exchange)| ExchangeResult {
        request: trial.request.to_string(),
        answer: answer.as_deref(),
        printed,
    };
    let details = GradeResults {
        scorecard,
        not_graded: scorecard.left_out.iter().map(|job| job.id()).collect(),
        size_limits: scorecard.size_limits(),
        exchanges: trials.iter().zip(exchanges).map(exchange).collect(),
        summary: GradeTotals { requests: trials.len(), counts: scorecard.counts() },
        groups: groups.iter().map(GroupResult::of).collect(),
        results: trials.iter().map(TrialResult::of).collect(),
    };
    RunOutcome { verdict: Verdict::of(scorecard.is_ok()), findings, checks, details }
}

fn check(trial @ Trial { request, .. }: &Trial) -> Check {
    let job = request.job();
    let result = match trial.status {
        TrialStatus::Passed => CheckResult::Passed,
        TrialStatus::Failed(failing) => CheckResult::Failed(Shortfall {
            summary: failing.id().into(),
            explanation: format!("{}\n{}{trial}", request.about, request.given()),
            ..Shortfall::default()
        }),
        other => CheckResult::Skipped(other.id().into()),
    };
    let (name, class) = (request.name.clone(), format!("{job}.{}", request.class.id()));
    Check { name, suite: job.id().into(), class, result, ..Check::default() }
}

impl<'a> GroupResult<'a> {
    fn of(group: &FailureGroup<'a>) -> Self {
        let smallest = &group.trials[0].request;
        Self {
            job: smallest.job().id(),
            failure: group.failing.id(),
            message: group.title(),
            notation: smallest.notation(),
            hex: hex::encode(smallest.bytes()),
            vectors: group.trials.iter().map(|trial| &*trial.request.name).collect(),
        }
    }
}

impl<'a> TrialResult<'a> {
    fn of(trial: &'a Trial) -> Self {
        let failing = trial.status.failing();
        Self {
            name: &trial.request.name,
            class: trial.request.class.id(),
            basis: trial.request.basis,
            job: trial.request.job().id(),
            status: trial.status.id(),
            failure: failing.map(Failing::id),
            message: failing.map(|_| trial.to_string().trim_end().to_owned()),
            unchecked: trial.unchecked,
        }
    }
}

/// Rust tests print the same, so the text is the scorecard's own.
impl fmt::Display for GradeResults<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ExchangeResult { request, answer, printed } in &self.exchanges {
            writeln!(
                f,
                "request   {request}\nanswer    {}",
                Printable(answer.unwrap_or("(none)"))
            )?;
            printed.lines().try_for_each(|line| writeln!(f, "  | {}", Printable(line)))?;
            writeln!(f)?;
        }
        self.scorecard.fmt(f)
    }
}
