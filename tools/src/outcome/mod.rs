//! What came of `test`, `explore` or `grade`. Text, JSON, JUnit and annotations are renderings of it.

mod junit;

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use ose_engine::{Harm, StackFrame};
use serde::Serialize;

pub(crate) use self::junit::withdraw_report;
use crate::report::{self, Annotation, Findings, Reporting, Verdict};

pub(crate) struct RunOutcome<Details> {
    pub verdict: Verdict,
    /// What fails the run, in the form that every command's JSON has.
    pub findings: Findings,
    pub checks: Vec<Check>,
    /// The command's own members of the JSON. It prints as the report for a person.
    pub details: Details,
}

/// One thing that passed or failed: a case, an explored function, or a request to an adapter.
#[derive(Default)]
pub(crate) struct Check {
    pub name: String,
    pub suite: String,
    pub class: String,
    pub result: CheckResult,
    pub time: Option<Duration>,
    pub assertions: Option<usize>,
    pub counts: Vec<(&'static str, usize)>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub(crate) enum CheckResult {
    #[default]
    Passed,
    Failed(Shortfall),
    /// It neither passed nor fails the run, for this reason.
    Skipped(String),
}

#[derive(Default)]
pub(crate) struct Shortfall {
    /// What failed, in words that can stand alone.
    pub title: String,
    /// Why, in a line.
    pub summary: String,
    pub explanation: String,
    /// The file and the line that it is about.
    pub place: Option<(String, usize)>,
    /// It ranks the failures of a run whose checks are not in that order already.
    pub harm: Option<Harm>,
}

impl Shortfall {
    pub fn place_of(frame: Option<&StackFrame>) -> Option<(String, usize)> {
        Some((frame?.file.clone()?, frame?.line? as usize))
    }
}

impl Check {
    /// Stands for whatever fails the run of `command` though no other check has failed.
    pub fn of_the_run(command: &str, why: String) -> Self {
        let name = format!("ose-verify {command}");
        let suite = String::from("ose-verify");
        let shortfall = Shortfall {
            title: name.clone(),
            summary: why.clone(),
            explanation: why,
            ..Shortfall::default()
        };
        Self {
            name,
            class: suite.clone(),
            suite,
            result: CheckResult::Failed(shortfall),
            ..Self::default()
        }
    }
}

impl<Details: Serialize + Display> RunOutcome<Details> {
    pub fn report(&self, reporting: &Reporting, junit: Option<&Path>) -> Result<Verdict> {
        if let Some(path) = junit {
            junit::write(path, &self.checks)?;
        }
        if reporting.json {
            self.findings.print_json(self.verdict == Verdict::Pass, &self.details)?;
            return Ok(self.verdict);
        }
        let mut failed = Vec::new();
        for check in &self.checks {
            if reporting.github
                && let CheckResult::Failed(shortfall) = &check.result
            {
                failed.push(shortfall);
            }
        }
        failed.sort_by_key(|shortfall| shortfall.harm.unwrap_or(Harm::WrongResult));
        let annotation = |Shortfall { title, explanation, place, .. }: &Shortfall| {
            place.iter().fold(Annotation::error(title, explanation), |it, (file, line)| {
                it.at(file, Some(*line))
            })
        };
        Annotation::print_all(failed.into_iter().map(annotation).collect())?;
        report::coloured(format_args!("{:#}", self.details)).map(|()| self.verdict)
    }
}
