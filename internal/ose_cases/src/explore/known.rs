//! The causes that `known failure` cases already have. Only running them tells how they fail today.

use std::collections::HashMap;

use anyhow::Result;
use ose_engine::{Cause, Failure, Fault};

use super::bench::{Bench, Roster};
use crate::build::{Library, Profile};
use crate::run::{CaseStatus, Purpose, RunSettings};

#[derive(Default)]
pub(super) struct KnownCauses {
    /// By profile and fault, the parts of an image that it is known to damage.
    spreads: HashMap<(usize, Fault), u8>,
    /// For each known case that no longer fails so, what to do.
    pub outdated: Vec<String>,
}

/// With no site, the function that was called stands in for the one to blame.
pub(super) fn cause_in(target: &str, failure: &Failure) -> Cause {
    let cause = failure.cause();
    Cause { function: cause.function.or(Some(target.into())), ..cause }
}

pub(super) fn fault_in(target: &str, failure: &Failure) -> Fault {
    Fault::new(cause_in(target, failure), failure.site())
}

/// A known failure excuses whatever has one of these too.
fn faults_in(target: &str, failure: &Failure) -> impl Iterator<Item = Fault> + use<> {
    Fault::any_of(cause_in(target, failure)).into_iter().chain([fault_in(target, failure)])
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
        let cases: Vec<_> = roster.users_cases().enumerate().collect();
        let has = |profile: usize, index: usize| {
            cases.get(index).is_some_and(|(_, (file, case))| {
                file.is_known_to_fail(case, &profiles[profile].name)
            })
        };
        let mut known = Self::default();
        if !(0..cases.len()).any(|index| (0..profiles.len()).any(|profile| has(profile, index))) {
            return Ok(known);
        }
        let bench = Bench::new(library, profiles, roster, settings, Purpose::Excusing, has)?;
        let runs = cases.iter().flat_map(|&(index, (file, case))| {
            bench.profiles_of(index).into_iter().map(move |profile| (index, file, case, profile))
        });
        let runs: Vec<_> = runs.collect();
        let verdicts =
            crate::parallel::map(&runs, library.settings.threads, |&(index, .., profile)| {
                bench.runners[profile].run(index)
            });
        for ((_, file, case, profile), verdict) in runs.into_iter().zip(verdicts) {
            let failures = match verdict.status {
                CaseStatus::Known(_, failures) => failures,
                CaseStatus::Failed(failure) => {
                    let place = format!(
                        "{}:{} ({})",
                        file.source.label(),
                        case.line,
                        bench.runners[profile].profile.name
                    );
                    known.outdated.push(format!("{place} excuses nothing: {}", failure.summary()));
                    continue;
                }
                CaseStatus::Passed | CaseStatus::Skipped(_) => continue,
            };
            for failure in failures {
                let call = failure.damage().map_or(0, |damage| damage.call);
                let called = roster
                    .functions
                    .iter()
                    .map(|function| &*function.name)
                    .filter(|name| case.calls_of(name).any(|each| each == call));
                // What is saved of an `any` case has its name in front.
                let sources = cases
                    .iter()
                    .map(|(_, (_, source))| &*source.name)
                    .filter(|name| case.name.starts_with(name));
                for fault in called.chain(sources).flat_map(|target| faults_in(target, &failure)) {
                    *known.spreads.entry((profile, fault)).or_default() |=
                        failure.symptoms().spread();
                }
            }
        }
        Ok(known)
    }

    pub fn has(&self, profile: usize, target: &str, failure: &Failure) -> bool {
        let mut spreads =
            faults_in(target, failure).filter_map(|fault| self.spreads.get(&(profile, fault)));
        spreads.any(|known| failure.symptoms().spread() & !known == 0)
    }
}
