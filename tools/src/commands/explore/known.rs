//! The failures that `known failure` cases already have.

use std::collections::HashSet;

use anyhow::Result;
use ose_cases::{
    Case, CaseFile, CaseStatus, DiscoveredCase, Function, Library, Profile, RunSettings, Runner,
};
use ose_engine::{HarmDone, Symptom, Symptoms};

#[derive(Default)]
pub(super) struct KnownSymptoms(HashSet<KnownSymptom>);

#[derive(PartialEq, Eq, Hash)]
struct KnownSymptom {
    function: String,
    profile: String,
    symptom: Symptom,
}

fn faults(function: &str, profile: &str, symptoms: Symptoms) -> impl Iterator<Item = KnownSymptom> {
    symptoms.each().map(|symptom| KnownSymptom {
        function: function.into(),
        profile: profile.into(),
        symptom,
    })
}

impl KnownSymptoms {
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
                let CaseStatus::Known(_, all) = runner.run(index).status else { continue };
                for HarmDone { call, symptoms } in all {
                    let called = functions.iter().filter(|function| {
                        cases[index].1.calls_of(&function.name).any(|each| each == call)
                    });
                    known.0.extend(
                        called.flat_map(|each| faults(&each.name, &profile.name, symptoms)),
                    );
                }
            }
        }
        Ok(known)
    }

    pub fn has(&self, function: &str, finding: &DiscoveredCase) -> bool {
        faults(function, &finding.profile, finding.symptoms).all(|fault| self.0.contains(&fault))
    }
}
