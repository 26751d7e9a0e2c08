//! The failures that `known failure` cases already have.

use std::collections::HashSet;

use anyhow::Result;
use ose_cases::{
    Case, CaseFile, Function, HarmOfCall, Library, Profile, RunSettings, Runner, Status,
};
use ose_fixtures::internal::Harm;

/// Each is a function's name and a kind of failure.
#[derive(Default)]
pub(super) struct Known(HashSet<(String, Harm)>);

impl Known {
    /// Runs those cases, since only that tells how they fail today.
    pub fn find(
        library: &Library<'_>,
        profiles: &[Profile],
        files: &[CaseFile],
        functions: &[Function],
        settings: &RunSettings,
    ) -> Result<Self> {
        let cases: Vec<_> =
            files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case))).collect();
        let is_of_interest = |case: &Case| {
            functions.iter().any(|function| case.calls_of(&function.name).next().is_some())
        };
        let mut known = Self::default();
        for profile in profiles {
            let is_wanted = |&index: &usize| {
                cases[index].0.is_known_to_fail(cases[index].1, &profile.name)
                    && is_of_interest(cases[index].1)
            };
            let selected: Vec<_> = (0..cases.len()).filter(is_wanted).collect();
            if selected.is_empty() {
                continue;
            }
            let runner = Runner::new(library, profile, files, &selected, settings, false)?;
            for index in selected {
                let Status::Known(_, harms) = runner.run(index).status else { continue };
                for HarmOfCall { call, harm } in harms {
                    let called = functions.iter().filter(|function| {
                        cases[index].1.calls_of(&function.name).any(|each| each == call)
                    });
                    known.0.extend(called.map(|function| (function.name.clone(), harm)));
                }
            }
        }
        Ok(known)
    }

    pub fn has(&self, function: &str, harm: Harm) -> bool {
        self.0.contains(&(function.into(), harm))
    }
}
