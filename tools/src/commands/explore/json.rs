//! The members that `explore` adds to the JSON.

use ose_cases::Case;
use ose_engine::isolation::Refusals;
use ose_engine::{Failure, Site, StackFrame};
use ose_explore::{
    CaseFinding, CauseGroup, PublicCount, Takes, TargetReport, TargetStatus, Thoroughness,
};
use ose_validate::Rule;
use serde::{Serialize, Serializer};

use super::results::ExploreResults;
use crate::report::json::Streamed;

#[derive(Serialize)]
struct ExploreJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    interrupted: bool,
    guided: bool,
    unguarded_heap: bool,
    written: &'a [String],
    public_functions: PublicCount,
    causes: Vec<CauseJson<'a>>,
    functions: Vec<FunctionJson<'a>>,
    outdated: Vec<&'a String>,
}

impl Serialize for ExploreResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let exploration = &self.exploration;
        let json = ExploreJson {
            error: self.error(),
            interrupted: exploration.is_interrupted,
            guided: exploration.is_guided,
            unguarded_heap: exploration.has_unguarded_heap,
            written: &self.written,
            public_functions: exploration.public,
            causes: exploration.causes.iter().map(CauseJson::of).collect(),
            functions: exploration.targets.iter().map(FunctionJson::of).collect(),
            outdated: exploration.outdated.iter().flat_map(|case| &case.sentences).collect(),
        };
        json.serialize(serializer)
    }
}

#[derive(Serialize)]
struct CauseJson<'a> {
    kind: &'static str,
    rule: Option<&'static str>,
    also: &'a [&'static str],
    site: Option<&'a StackFrame>,
    functions: &'a [String],
    profiles: &'a [String],
    known: bool,
    case: Streamed<&'a Case>,
    message: Streamed<&'a Failure>,
    note: Option<&'a str>,
}

impl<'a> CauseJson<'a> {
    fn of(CauseGroup { lead, targets, profiles, also }: &'a CauseGroup) -> Self {
        let FindingJson { kind, rule, site, known, case, message, .. } = FindingJson::of(lead);
        let note = lead.note.as_deref();
        Self { kind, rule, also, site, functions: targets, profiles, known, case, message, note }
    }
}

#[derive(Serialize)]
pub(super) struct FunctionJson<'a> {
    name: &'a str,
    takes: Takes,
    drafted: bool,
    status: TargetStatus,
    why: Option<&'a str>,
    inputs: usize,
    accepted: usize,
    covered: Option<f64>,
    refused: Refusals,
    findings: Vec<FindingJson<'a>>,
    steering_case: Option<Streamed<&'a Case>>,
    known: bool,
}

impl<'a> FunctionJson<'a> {
    pub fn of(target: &'a TargetReport) -> Self {
        Self {
            name: &target.name,
            takes: target.takes,
            drafted: target.is_drafted,
            status: target.status(),
            why: target.need().map(|need| &*need.why),
            inputs: target.stats.inputs,
            accepted: target.stats.accepted,
            covered: target.covered,
            refused: target.stats.side_effects.refused,
            findings: target.findings.iter().map(FindingJson::of).collect(),
            steering_case: match &target.thoroughness {
                Thoroughness::HardlyExplored(case) => case.as_ref().map(Streamed),
                _ => target.need().map(|need| Streamed(&need.case)),
            },
            known: target.has_known_doubt(),
        }
    }
}

#[derive(Serialize)]
struct FindingJson<'a> {
    kind: &'static str,
    rule: Option<&'static str>,
    site: Option<&'a StackFrame>,
    profile: &'a str,
    short_of_room: bool,
    known: bool,
    case: Streamed<&'a Case>,
    message: Streamed<&'a Failure>,
}

impl<'a> FindingJson<'a> {
    fn of(finding: &'a CaseFinding) -> Self {
        Self {
            kind: finding.cause.harm.id(),
            rule: finding.failure.rule().map(Rule::id),
            site: finding.failure.site().map(Site::frame),
            profile: &finding.profile,
            short_of_room: finding.is_short_of_room,
            known: finding.is_known,
            case: Streamed(&finding.case),
            message: Streamed(&finding.failure),
        }
    }
}
