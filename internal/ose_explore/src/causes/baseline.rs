//! The causes that `known failure` cases already have. Only running them tells how they fail today.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use ose_cases::run::Purpose;
use ose_cases::{Case, CaseFile, CaseStatus, Library, Profile, RunSettings, parallel};
use ose_engine::{Cause, Failure, Harm, Share};

use super::outdated::{KnownRun, Outdated};
use crate::targets::harness::{Bench, Roster};

#[derive(Default)]
pub(crate) struct KnownCauses {
    /// By profile.
    causes: HashMap<usize, HashSet<Cause>>,
    /// By profile and the name of a case with `any`.
    wrong_results: HashMap<(usize, String), KnownWrongResults>,
    pub outdated: Vec<Outdated>,
}

#[derive(Default)]
pub(crate) struct KnownWrongResults {
    /// The essence of each known case.
    pub cases: HashSet<String>,
    /// Those that the cases state.
    pub shares: Vec<Share>,
}

impl KnownCauses {
    /// They have a build of their own. In the one that is searched they would move the library's
    /// code, and with it the coverage that steers the search.
    pub fn find<'a>(
        library: &'a Library<'a>,
        profiles: &[Profile],
        roster: &Roster<'_>,
        settings: &RunSettings,
    ) -> Result<Self> {
        let cases: Vec<_> = roster.users_cases().collect();
        let has = |profile: usize, index: usize| {
            let name = &profiles[profile].name;
            cases.get(index).is_some_and(|(file, case)| file.is_known_to_fail(case, name))
        };
        let is_known = |&index: &usize| (0..profiles.len()).any(|profile| has(profile, index));
        let indexes = Vec::from_iter((0..cases.len()).filter(is_known));
        let mut known = Self::default();
        if indexes.is_empty() {
            return Ok(known);
        }
        let bench = Bench::new(library, profiles, roster, settings, Purpose::Excusing, has)?;
        let run = |&index: &usize| {
            let in_profile = |profile: usize| {
                let runner = &bench.runners[profile];
                let marker = runner.cases.plans[index].known_failure?.clone();
                Some(KnownRun { profile, marker, status: runner.run(index).status })
            };
            Vec::from_iter(bench.profiles_of(index).into_iter().filter_map(in_profile))
        };
        for (&index, runs) in
            indexes.iter().zip(parallel::map(&indexes, library.settings.threads, run))
        {
            let (file, case) = cases[index];
            let source = source_of(case, &cases);
            runs.iter().for_each(|run| known.add(case, source, run, roster));
            known.outdated.extend(Outdated::of(file, case, source.is_none(), &runs, profiles));
        }
        Ok(known)
    }

    fn add(&mut self, case: &Case, source: Option<&str>, run: &KnownRun, roster: &Roster<'_>) {
        let CaseStatus::Known(_, failures) = &run.status else { return };
        for failure in failures.iter().flat_map(Failure::at_each_site) {
            let call = failure.damage().map_or(0, |damage| damage.call);
            let functions = roster.functions.iter().map(|function| &*function.name);
            let called = functions.filter(|name| case.calls_of(name).any(|each| each == call));
            for target in called.chain(source) {
                self.causes
                    .entry(run.profile)
                    .or_default()
                    .insert(Cause::of(&failure).or_in(target));
            }
            if let (Some(source), Harm::WrongResult) = (source, failure.symptoms().harm) {
                let wrong = self.wrong_results.entry((run.profile, source.into())).or_default();
                wrong.cases.insert(case.essence());
                wrong.shares.extend(run.marker.share);
            }
        }
    }

    /// Whether a known case fails at the same statement. That is not enough for a wrong result.
    pub fn has(&self, profile: usize, target: &str, failure: &Failure) -> bool {
        Cause::of(failure)
            .or_in(target)
            .is_covered_by(self.causes.get(&profile).into_iter().flatten())
    }

    pub fn wrong_results(&self, profile: usize, target: &str) -> Option<&KnownWrongResults> {
        self.wrong_results.get(&(profile, target.into()))
    }
}

/// The name of the case with `any` that `case` was saved from, which stands in front of its own.
fn source_of<'c>(case: &Case, all: &[(&CaseFile, &'c Case)]) -> Option<&'c str> {
    let names = all.iter().filter(|(_, other)| other.has_any()).map(|(_, other)| &*other.name);
    names.filter(|name| case.name.starts_with(name)).max_by_key(|name| name.len())
}
