//! What came of each function and case, once the known failures are taken into account.

use std::fmt::Display;

use ose_cases::Case;
use ose_engine::isolation::Refusals;
use ose_engine::{Failure, Harm, StackFrame};
use ose_explore::{
    DiscoveredCase, Doubt, Exploration, Outdated, Takes, TargetReport, Thoroughness,
};
use ose_validate::Rule;
use serde::{Serialize, Serializer};

use super::causes::{self, CauseResult};
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::json::Streamed;
use crate::report::{Findings, Verdict};

pub(super) const EXCUSE: &str = "a function that cannot be called clean fails the run; to excuse it, save a baseline with `--save FILE --known`, or list it in `exclude` under [explore]";

/// A function with no more than this share of its lines run is not called clean.
const HALF: f64 = 0.5;

#[derive(Serialize)]
pub(super) struct ExploreResults {
    /// Why there is no verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub interrupted: bool,
    pub guided: bool,
    pub unguarded_heap: bool,
    pub written: Vec<String>,
    pub causes: Vec<CauseResult>,
    pub functions: Vec<FunctionResult>,
    #[serde(serialize_with = "sentences")]
    pub outdated: Vec<Outdated>,
    #[serde(skip)]
    pub has_full_table: bool,
}

#[derive(Serialize)]
pub(super) struct FunctionResult {
    pub name: String,
    pub takes: Takes,
    pub status: FunctionStatus,
    pub inputs: usize,
    pub accepted: usize,
    pub covered: Option<f64>,
    pub refused: Refusals,
    pub findings: Vec<FindingResult>,
    #[serde(rename = "steering_case", serialize_with = "steering_case")]
    pub thoroughness: Thoroughness,
    #[serde(rename = "known", serialize_with = "is_known")]
    pub doubt: Doubt,
    #[serde(skip)]
    pub tested: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FunctionStatus {
    Failed,
    KnownFailure,
    Clean,
    PartlyExplored,
    HardlyExplored,
    KeepsState,
    NotCalled,
}

#[derive(Serialize)]
pub(super) struct FindingResult {
    #[serde(serialize_with = "id")]
    pub kind: Harm,
    rule: Option<&'static str>,
    site: Option<StackFrame>,
    profile: String,
    short_of_room: bool,
    pub known: bool,
    case: Streamed<Case>,
    message: Streamed<Failure>,
    #[serde(skip)]
    marked: Vec<Case>,
}

fn id<S: Serializer>(harm: &Harm, serializer: S) -> Result<S::Ok, S::Error> {
    harm.id().serialize(serializer)
}

fn sentences<S: Serializer>(outdated: &[Outdated], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(outdated.iter().flat_map(|case| &case.sentences))
}

fn is_known<S: Serializer>(doubt: &Doubt, serializer: S) -> Result<S::Ok, S::Error> {
    matches!(doubt, Doubt::Known).serialize(serializer)
}

fn steering_case<S: Serializer>(
    thoroughness: &Thoroughness,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let case = if let Thoroughness::HardlyExplored(case) = thoroughness {
        case.as_ref().map(Streamed)
    } else {
        None
    };
    case.serialize(serializer)
}

impl FunctionResult {
    pub fn new(
        TargetReport {
            name,
            takes,
            inputs,
            tested,
            accepted,
            side_effects,
            covered,
            findings,
            thoroughness,
            doubt,
        }: TargetReport,
    ) -> Self {
        let finding = |DiscoveredCase {
                           cause,
                           profile,
                           is_short_of_room,
                           is_known,
                           case,
                           marked,
                           failure,
                           ..
                       }| FindingResult {
            kind: cause.harm,
            rule: failure.rule().map(Rule::id),
            site: failure.site().map(|site| site.frame().clone()),
            profile,
            short_of_room: is_short_of_room,
            known: is_known,
            case: Streamed(case),
            message: Streamed(failure),
            marked,
        };
        let findings = findings.into_iter().map(finding).collect();
        let mut result = Self {
            name,
            takes,
            status: FunctionStatus::Clean,
            inputs,
            accepted,
            covered,
            refused: side_effects.refused,
            findings,
            thoroughness,
            doubt,
            tested,
        };
        result.judge();
        result
    }

    fn judge(&mut self) {
        self.status = match self.thoroughness {
            _ if self.findings.iter().any(|finding| !finding.known) => FunctionStatus::Failed,
            Thoroughness::Explored if !self.findings.is_empty() => FunctionStatus::KnownFailure,
            Thoroughness::Explored if self.covered.is_some_and(|share| share <= HALF) => {
                FunctionStatus::PartlyExplored
            }
            Thoroughness::Explored => FunctionStatus::Clean,
            Thoroughness::HardlyExplored(_) => FunctionStatus::HardlyExplored,
            Thoroughness::KeepsState => FunctionStatus::KeepsState,
            Thoroughness::NotCalled(_) => FunctionStatus::NotCalled,
        };
    }

    /// Whether it may have any fault, for all that is known. A known finding does not make up for
    /// the inputs that were never tried.
    pub fn is_doubtful(&self) -> bool {
        use FunctionStatus::*;
        matches!(self.status, HardlyExplored | KeepsState | NotCalled)
    }

    pub fn has_known_doubt(&self) -> bool {
        matches!(self.doubt, Doubt::Known)
    }

    pub fn not_called(&self) -> Option<String> {
        if let Thoroughness::NotCalled(why) = &self.thoroughness {
            Some(format!("{} could not be called: {why}", self.name))
        } else {
            None
        }
    }

    pub fn check(&self, result: CheckResult) -> Check {
        Check {
            counts: vec![("inputs", self.inputs), ("accepted", self.accepted)],
            ..check(self.name.clone(), &self.name, result)
        }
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

impl ExploreResults {
    pub fn new(
        Exploration { targets, is_guided, has_unguarded_heap, outdated }: Exploration,
        interrupted: bool,
        has_full_table: bool,
    ) -> Self {
        let causes = causes::group(
            targets
                .iter()
                .flat_map(|target| target.findings.iter().map(|finding| (&*target.name, finding))),
        );
        let functions: Vec<_> = targets.into_iter().map(FunctionResult::new).collect();
        Self {
            error: None,
            interrupted,
            guided: is_guided,
            unguarded_heap: has_unguarded_heap,
            written: Vec::new(),
            causes,
            functions,
            outdated,
            has_full_table,
        }
    }

    /// Those that no `known failure` case has, the worst first.
    pub fn new_causes(&self) -> impl Iterator<Item = &CauseResult> {
        self.causes.iter().filter(|cause| !cause.known)
    }

    /// A case for each new cause. To be known, it needs one for each profile that it was found in.
    pub fn to_save(&self, as_known: bool) -> Vec<Case> {
        if !as_known {
            return self.new_causes().map(|cause| cause.case.0.clone()).collect();
        }
        let findings = self.functions.iter().flat_map(|function| &function.findings);
        let doubts = self.functions.iter().filter_map(|function| match &function.doubt {
            Doubt::New(case) => Some(case),
            Doubt::Known | Doubt::Unrecordable => None,
        });
        findings.flat_map(|finding| &finding.marked).chain(doubts).cloned().collect()
    }

    /// Every cause and doubt has just been saved as known.
    pub fn accept_all(&mut self) {
        self.causes.iter_mut().for_each(|cause| cause.known = true);
        for function in &mut self.functions {
            function.findings.iter_mut().for_each(|finding| finding.known = true);
            if let Doubt::New(_) = function.doubt {
                function.doubt = Doubt::Known;
            }
            function.judge();
        }
    }

    /// Why there is no verdict, if there is none.
    fn why_undecided(&self) -> Option<String> {
        if self.new_causes().next().is_some() {
            return None;
        }
        let none_explored = self.functions.iter().all(FunctionResult::is_doubtful);
        let not_called = self.functions.iter().find_map(FunctionResult::not_called);
        not_called
            .or(self.interrupted.then(|| "the search was interrupted".into()))
            .or(none_explored.then(|| "no function was explored enough to be called clean".into()))
    }

    pub fn doubtful(&self) -> impl Iterator<Item = &FunctionResult> {
        self.functions
            .iter()
            .filter(|function| function.is_doubtful() && !function.has_known_doubt())
    }

    pub fn verdict(&self) -> Verdict {
        match self.error {
            Some(_) => Verdict::Unable,
            None => {
                Verdict::of(self.new_causes().next().is_none() && self.doubtful().next().is_none())
            }
        }
    }

    /// A finding with no site is about `manifest`.
    pub fn into_outcome(mut self, manifest: &str) -> RunOutcome<Self> {
        self.error = self.error.take().or_else(|| self.why_undecided());
        let (mut findings, mut checks) = (Findings::default(), Vec::new());
        for cause @ CauseResult {
            case: Streamed(case),
            message: Streamed(failure),
            functions,
            ..
        } in self.new_causes()
        {
            let place = Shortfall::place_of(cause.site.as_ref());
            findings.add_one(
                place.as_ref().map_or(manifest, |(file, _)| file),
                Rule::CaseFailed,
                |finding| {
                    finding
                        .says(format!("{}: {}", case.name, failure.summary()))
                        .at(None, &functions[0])
                },
            );
            checks.push(check(
                cause.title(),
                &functions[0],
                failed(&cause.title(), failure.summary(), cause, place),
            ));
        }
        for function @ FunctionResult { name, .. } in &self.functions {
            checks.push(function.check(match function.status {
                FunctionStatus::Failed => continue,
                FunctionStatus::Clean | FunctionStatus::PartlyExplored => CheckResult::Passed,
                FunctionStatus::KnownFailure => CheckResult::Skipped("known failure".into()),
                _ if function.has_known_doubt() => CheckResult::Skipped(function.in_words()),
                _ => {
                    let doubt = format!("{name} cannot be called clean");
                    findings.add_one(manifest, Rule::CaseFailed, |finding| {
                        finding.says(&doubt).at(None, name).help(EXCUSE)
                    });
                    failed(
                        &doubt,
                        function.in_words(),
                        format_args!("{}\n{EXCUSE}", function.in_words()),
                        None,
                    )
                }
            }));
        }
        checks.extend(self.error.clone().map(|why| Check::of_the_run("explore", why)));
        RunOutcome { verdict: self.verdict(), findings, checks, details: self }
    }
}
