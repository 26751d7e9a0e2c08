//! An exploration as the checks and findings that every report is made from.

use std::fmt::Display;

use ose_engine::Site;
use ose_explore::{Conclusion, Exploration, TargetReport, TargetStatus};
use ose_validate::Rule;

use super::causes::CauseText;
use super::text::in_words;
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::{Findings, Verdict};

pub(super) const EXCUSE: &str = "a function that cannot be called clean fails the run; to excuse it, save a baseline with `--save FILE --known`, or list it in `exclude` under [explore]";

pub(super) struct ExploreResults {
    pub exploration: Exploration,
    /// The case files that have been saved to, or why one could not be.
    pub written: Vec<String>,
    pub save_error: Option<String>,
    pub has_full_table: bool,
}

impl From<&Conclusion> for Verdict {
    fn from(conclusion: &Conclusion) -> Self {
        match conclusion {
            Conclusion::Pass => Self::Pass,
            Conclusion::Fail => Self::Fail,
            Conclusion::Undecided(_) => Self::Unable,
        }
    }
}

impl ExploreResults {
    pub fn new(exploration: Exploration, has_full_table: bool) -> Self {
        Self { exploration, written: Vec::new(), save_error: None, has_full_table }
    }

    fn conclusion(&self) -> Conclusion {
        self.save_error.clone().map_or_else(|| self.exploration.conclusion(), Conclusion::Undecided)
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::from(&self.conclusion())
    }

    /// Why there is no verdict, if there is none.
    pub fn error(&self) -> Option<String> {
        self.conclusion().why_undecided()
    }

    /// A finding with no site is about `manifest`.
    pub fn into_outcome(self, manifest: &str) -> RunOutcome<Self> {
        let mut findings = Findings::default();
        let mut checks = Vec::new();
        for cause in self.exploration.new_causes() {
            let lead = &cause.lead;
            let summary = lead.failure.summary();
            let place = Shortfall::place_of(lead.failure.site().map(Site::frame));
            let file = place.as_ref().map_or(manifest, |(file, _)| file);
            findings.add_one(file, Rule::CaseFailed, |finding| {
                finding.says(format!("{}: {summary}", lead.case.name)).at(None, &lead.target)
            });
            let title = CauseText(cause).title();
            checks.push(check(
                title.clone(),
                &lead.target,
                failed(&title, summary, CauseText(cause), place),
            ));
        }
        for target @ TargetReport { name, .. } in &self.exploration.targets {
            let result = match target.status() {
                TargetStatus::Failed => continue,
                TargetStatus::Clean | TargetStatus::PartlyExplored => CheckResult::Passed,
                TargetStatus::KnownFailure => CheckResult::Skipped("known failure".into()),
                TargetStatus::NeedsACase => CheckResult::Skipped(in_words(target)),
                _ if target.has_known_doubt() => CheckResult::Skipped(in_words(target)),
                _ => {
                    let doubt = format!("{name} cannot be called clean");
                    findings.add_one(manifest, Rule::CaseFailed, |finding| {
                        finding.says(&doubt).at(None, name).help(EXCUSE)
                    });
                    failed(
                        &doubt,
                        in_words(target),
                        format_args!("{}\n{EXCUSE}", in_words(target)),
                        None,
                    )
                }
            };
            checks.push(check_of(target, result));
        }
        checks.extend(self.error().map(|why| Check::of_the_run("explore", why)));
        RunOutcome { verdict: self.verdict(), findings, checks, details: self }
    }
}

pub(super) fn check_of(
    TargetReport { name, stats, .. }: &TargetReport,
    result: CheckResult,
) -> Check {
    Check {
        counts: vec![("inputs", stats.inputs), ("accepted", stats.accepted)],
        ..check(name.clone(), name, result)
    }
}

pub(super) fn check(name: String, function: &str, result: CheckResult) -> Check {
    Check {
        name,
        suite: "explore".into(),
        class: format!("explore.{function}"),
        result,
        ..Check::default()
    }
}

pub(super) fn failed(
    title: &str,
    summary: String,
    explanation: impl Display,
    place: Option<(String, usize)>,
) -> CheckResult {
    CheckResult::Failed(Shortfall {
        harm: None,
        title: title.into(),
        summary,
        explanation: explanation.to_string(),
        place,
    })
}
