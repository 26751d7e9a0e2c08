//! The causes that `known failure` cases already have. Only running them tells how they fail today.

use std::collections::{HashMap, HashSet};

use ose_cases::{Case, CaseFile, CaseStatus};
use ose_engine::{Cause, Harm, Share};

use super::outdated::{KnownRun, Outdated};
use crate::targets::agenda::Agenda;

#[derive(Default)]
pub(crate) struct Baseline {
    /// By profile.
    causes: HashMap<usize, HashSet<Cause>>,
    /// By profile and the name of a case with `any`.
    wrong_results: HashMap<(usize, String), KnownWrongResults>,
    /// Its cases that are no longer true.
    pub outdated: Vec<Outdated>,
}

#[derive(Default)]
pub(crate) struct KnownWrongResults {
    /// The essence of each known case.
    pub cases: HashSet<String>,
    /// The largest that one of them states.
    pub share: Option<Share>,
}

impl Baseline {
    /// Adds what the `runs` of one known case have shown.
    pub fn add(
        &mut self,
        file: &CaseFile,
        case: &Case,
        runs: &[KnownRun],
        agenda: &Agenda,
        profiles: &[&str],
    ) {
        let source = source_of(case, agenda);
        let is_of_a_function =
            source.is_none_or(|name| agenda.drafts.iter().any(|it| it.function == name));
        self.outdated.extend(Outdated::of(file, case, is_of_a_function, runs, profiles));
        for run in runs {
            let CaseStatus::Known(_, failures) = &run.status else { continue };
            for failure in failures {
                let call = failure.damage().map_or(0, |damage| damage.call);
                let functions = agenda.functions.iter().map(|function| &*function.name);
                let called = functions.filter(|name| case.calls_of(name).any(|each| each == call));
                // A function that was drafted may have got a case since.
                let blamed = failure.site().map(|site| &*site.frame().function);
                for target in called.chain(source).chain(blamed) {
                    let causes =
                        Cause::all_of(failure).into_iter().map(|cause| cause.or_in(target));
                    self.causes.entry(run.profile).or_default().extend(causes);
                }
                if let (Some(source), Harm::WrongResult) = (source, failure.harm()) {
                    let known = self.wrong_results.entry((run.profile, source.into())).or_default();
                    known.cases.insert(case.essence());
                    known.share =
                        known.share.into_iter().chain(run.marker.share).max_by(Share::compare);
                }
            }
        }
    }

    /// Whether known cases fail at the same statement. That is not enough for a wrong result.
    pub fn has(&self, profile: usize, cause: &Cause) -> bool {
        cause.is_covered_by(self.causes.get(&profile).into_iter().flatten())
    }

    pub fn wrong_results(&self, profile: usize, target: &str) -> Option<&KnownWrongResults> {
        self.wrong_results.get(&(profile, target.into()))
    }
}

/// The name of the draft, or of the case with `any`, that `case` was saved from, which stands in front of its own.
fn source_of<'a>(case: &Case, agenda: &'a Agenda) -> Option<&'a str> {
    let with_any = agenda.users_cases().filter(|(_, other)| other.has_any());
    let drafted = agenda.drafts.iter().map(|draft| &*draft.function);
    let names = with_any.map(|(_, other)| &*other.name).chain(drafted);
    let is_in_front = |name: &&str| {
        let rest = case.name.strip_prefix(name);
        rest.is_some_and(|rest| {
            !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_')
        })
    };
    names.filter(is_in_front).max_by_key(|name| name.len())
}
