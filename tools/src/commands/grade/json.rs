//! A grade as JSON. Each group of failures is a finding, so one reader serves every command.

use anyhow::Result;
use ose_grade::{Counts, Failing, Group, Scorecard, Trial};
use ose_validate::{Report, Rule};
use serde_json::{Value, json};

use crate::report::Findings;

pub(super) fn print(grade: &Scorecard) -> Result<()> {
    let (groups, mut report) = (grade.groups(), Report::default());
    for group in &groups {
        let smallest = group.trials[0];
        report.add(Rule::VectorFailed, |finding| {
            finding
                .says(group.title())
                .at(None, smallest.vector.name())
                .note(smallest.to_string().trim_end())
        });
    }
    for objection in grade.objections() {
        report.add(Rule::VectorFailed, |finding| finding.says(objection));
    }
    let Counts { passed, declined, failed, known_failures, not_run, unchecked } = grade.counts();
    let summary = json!({
        "requests": grade.trials().len(),
        "passed": passed,
        "declined": declined,
        "failed": failed,
        "known_failures": known_failures,
        "not_run": not_run,
        "unchecked": unchecked,
    });
    let mut findings = Findings::default();
    findings.add("<adapter>", report);
    findings.attach("summary", summary);
    findings.attach("groups", groups.iter().map(group).collect());
    findings
        .attach("results", grade.trials().iter().map(result).collect())
        .print_json(grade.is_ok())
}

fn group(group: &Group<'_>) -> Value {
    let smallest = group.trials[0];
    json!({
        "job": smallest.job.id(),
        "failure": group.failing.id(),
        "message": group.title(),
        "notation": smallest.vector.packet().to_string(),
        "hex": hex::encode(smallest.vector.bytes()),
        "vectors": group.trials.iter().map(|trial| trial.vector.name()).collect::<Vec<_>>(),
    })
}

fn result(trial: &Trial) -> Value {
    let failing = trial.status.failing();
    json!({
        "name": trial.vector.name(),
        "class": trial.vector.class().id(),
        "job": trial.job.id(),
        "status": trial.status.id(),
        "failure": failing.map(Failing::id),
        "message": failing.map(|_| trial.to_string().trim_end().to_owned()),
        "unchecked": trial.unchecked,
    })
}
