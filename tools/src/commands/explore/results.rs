//! What came of each function, once the known failures are taken into account.

use std::fmt::Display;

use ose_cases::{Case, DiscoveredCase, FunctionReport, Thoroughness};
use ose_engine::{Failure, Harm};
use ose_validate::Rule;
use serde::{Serialize, Serializer};

use super::known::KnownSymptoms;
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::project::FixtureKind;
use crate::report::json::Streamed;
use crate::report::{Findings, Verdict};

pub(super) const EXCUSE: &str = "a function that cannot be called clean fails the run; to excuse it, list it in `exclude` under [explore]";

#[derive(Serialize)]
pub(super) struct ExploreResults {
    /// Why there is no verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub interrupted: bool,
    pub written: Vec<String>,
    pub functions: Vec<FunctionResult>,
}

#[derive(Serialize)]
pub(super) struct FunctionResult {
    pub name: String,
    pub takes: FixtureKind,
    pub status: FunctionStatus,
    pub inputs: usize,
    pub accepted: usize,
    pub findings: Vec<FindingResult>,
    #[serde(rename = "steering_case", serialize_with = "steering_case")]
    pub thoroughness: Thoroughness,
    #[serde(skip)]
    pub tested: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FunctionStatus {
    Failed,
    KnownFailure,
    Clean,
    HardlyExplored,
    KeepsState,
    NotCalled,
}

#[derive(Serialize)]
pub(super) struct FindingResult {
    #[serde(serialize_with = "id")]
    pub kind: Harm,
    rule: Option<&'static str>,
    profile: String,
    short_of_room: bool,
    pub known: bool,
    pub case: Streamed<Case>,
    pub message: Streamed<Failure>,
}

fn id<S: Serializer>(harm: &Harm, serializer: S) -> Result<S::Ok, S::Error> {
    harm.id().serialize(serializer)
}

fn steering_case<S: Serializer>(
    thoroughness: &Thoroughness,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let case = if let Thoroughness::HardlyExplored(case) = thoroughness {
        Some(Streamed(case))
    } else {
        None
    };
    case.serialize(serializer)
}

impl FindingResult {
    pub fn title(&self) -> String {
        format!("{} ({})", self.case.0.name, self.profile)
    }
}

impl FunctionResult {
    fn new(function: FunctionReport, known: &KnownSymptoms) -> Self {
        let FunctionReport { name, takes_a_vm, inputs, tested, accepted, findings, thoroughness } =
            function;
        let finding = |finding: DiscoveredCase| FindingResult {
            known: known.has(&name, &finding),
            kind: finding.symptoms.harm,
            rule: finding.symptoms.each().find_map(|symptom| symptom.rule).map(Rule::id),
            profile: finding.profile,
            short_of_room: finding.is_short_of_room,
            case: Streamed(finding.case),
            message: Streamed(finding.failure),
        };
        let findings: Vec<_> = findings.into_iter().map(finding).collect();
        let status = match thoroughness {
            _ if findings.iter().any(|finding| !finding.known) => FunctionStatus::Failed,
            Thoroughness::Explored if !findings.is_empty() => FunctionStatus::KnownFailure,
            Thoroughness::Explored => FunctionStatus::Clean,
            Thoroughness::HardlyExplored(_) => FunctionStatus::HardlyExplored,
            Thoroughness::KeepsState => FunctionStatus::KeepsState,
            Thoroughness::NotCalled(_) => FunctionStatus::NotCalled,
        };
        let takes = if takes_a_vm { FixtureKind::Vm } else { FixtureKind::Context };
        Self { name, takes, status, inputs, accepted, findings, thoroughness, tested }
    }

    /// Whether it may have any fault, for all that is known. A known finding does not make up for
    /// the inputs that were never tried.
    pub fn is_doubtful(&self) -> bool {
        use FunctionStatus::*;
        matches!(self.status, HardlyExplored | KeepsState | NotCalled)
    }

    fn check(&self, name: String, result: CheckResult) -> Check {
        let counts = vec![("inputs", self.inputs), ("accepted", self.accepted)];
        Check {
            name,
            suite: "explore".into(),
            class: format!("explore.{}", self.name),
            result,
            counts,
            ..Check::default()
        }
    }
}

fn failed(title: &str, summary: String, explanation: impl Display) -> CheckResult {
    CheckResult::Failed(Shortfall {
        title: title.into(),
        summary,
        explanation: explanation.to_string(),
        place: None,
    })
}

impl ExploreResults {
    pub fn new(functions: Vec<FunctionReport>, known: &KnownSymptoms, interrupted: bool) -> Self {
        let functions = functions.into_iter().map(|function| FunctionResult::new(function, known));
        let mut results =
            Self { error: None, interrupted, written: Vec::new(), functions: functions.collect() };
        let not_called =
            results.functions.iter().find_map(|function| match &function.thoroughness {
                Thoroughness::NotCalled(why) => {
                    Some(format!("{} could not be called: {why}", function.name))
                }
                _ => None,
            });
        let none_explored = results
            .functions
            .iter()
            .all(FunctionResult::is_doubtful)
            .then(|| "no function was explored enough to be called clean".into());
        results.error = not_called.or(none_explored).filter(|_| results.new_findings().is_empty());
        results
    }

    /// Those that no `known failure` case has, the worst first.
    pub fn new_findings(&self) -> Vec<(&FunctionResult, &FindingResult)> {
        let all = self
            .functions
            .iter()
            .flat_map(|function| function.findings.iter().map(move |finding| (function, finding)));
        let mut new: Vec<_> = all.filter(|(_, finding)| !finding.known).collect();
        new.sort_by_key(|(_, finding)| finding.kind);
        new
    }

    pub fn doubtful(&self) -> impl Iterator<Item = &FunctionResult> {
        self.functions.iter().filter(|function| function.is_doubtful())
    }

    pub fn verdict(&self) -> Verdict {
        match self.error {
            Some(_) => Verdict::Unable,
            None => Verdict::of(self.new_findings().is_empty() && self.doubtful().next().is_none()),
        }
    }

    /// Its findings are about `manifest`.
    pub fn into_outcome(self, manifest: &str) -> RunOutcome<Self> {
        let (mut findings, mut checks) = (Findings::default(), Vec::new());
        for (
            function,
            new @ FindingResult { case: Streamed(case), message: Streamed(failure), .. },
        ) in self.new_findings()
        {
            findings.add_one(manifest, Rule::CaseFailed, |finding| {
                finding
                    .says(format!("{}: {}", case.name, failure.summary()))
                    .at(None, &function.name)
            });
            let result = failed(&new.title(), failure.summary(), format_args!("{case}{failure}"));
            checks.push(function.check(new.title(), result));
        }
        for function @ FunctionResult { name, .. } in &self.functions {
            let result = match function.status {
                FunctionStatus::Failed => continue,
                FunctionStatus::Clean => CheckResult::Passed,
                FunctionStatus::KnownFailure => CheckResult::Skipped("known failure".into()),
                _ => {
                    let doubt = format!("{name} cannot be called clean");
                    findings.add_one(manifest, Rule::CaseFailed, |finding| {
                        finding.says(&doubt).at(None, name).help(EXCUSE)
                    });
                    failed(
                        &doubt,
                        function.in_words(),
                        format_args!("{}\n{EXCUSE}", function.in_words()),
                    )
                }
            };
            checks.push(function.check(name.clone(), result));
        }
        RunOutcome { verdict: self.verdict(), findings, checks, details: self }
    }
}
