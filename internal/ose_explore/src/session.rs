//! What exploring and comparing share: from an agenda to jobs, and from jobs to reports.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use ose_cases::build::Witnessed;
use ose_cases::run::Purpose;
use ose_cases::{Activity, RunSettings, seed_of};
use ose_engine::screening::Mode;

use crate::run::campaign::Campaign;
use crate::run::placement::{find_placement, only_looks_for_registers};
use crate::run::schedule::{Budget, Job, Scheduler};
use crate::targets::CONTRACT;
use crate::targets::agenda::Agenda;
use crate::targets::dictionary::{dictionary, words_in};
use crate::targets::harness::{Harness, Revision, TargetSpec, Workers};
use crate::targets::library_function::LibraryFunction;
use crate::targets::library_target::LibraryTarget;

/// The library as it is now, and what is to be done with it.
pub struct Session<'a> {
    pub revision: Revision<'a>,
    pub agenda: Agenda,
    pub settings: RunSettings,
    pub budget: Budget<'a>,
}

impl Session<'_> {
    pub(crate) fn threads(&self) -> usize {
        self.revision.library.settings.threads
    }

    pub(crate) fn say(&self, activity: Activity) {
        (self.revision.library.progress)(activity);
    }

    pub(crate) fn profile_names(&self) -> Vec<&str> {
        self.revision.profiles.iter().map(|profile| &*profile.name).collect()
    }

    /// Builds all the agenda's targets.
    pub(crate) fn harness(&self, purpose: Purpose, witnessed: &[Witnessed]) -> Result<Harness<'_>> {
        let has = |profile, index| self.agenda.has(profile, index);
        Harness::new(&self.revision, &self.agenda, &self.settings, purpose, witnessed, has)
    }

    /// The time counts from now.
    pub(crate) fn scheduler(&self) -> Scheduler<'_> {
        Scheduler::start(&self.budget, self.threads(), self.revision.library.progress)
    }

    /// How to call target `index` in `profiles`. A function is tried out in `workers`, to see which
    /// image it takes. If it cannot be called, its first round will say why.
    pub(crate) fn spec(
        &self,
        index: usize,
        profiles: Vec<usize>,
        mode: Mode,
        workers: Vec<Workers<'_>>,
    ) -> TargetSpec {
        let mut spec = TargetSpec::of_a_case(index, profiles, mode);
        let Some(function) = self.agenda.function(index) else { return spec };
        self.say(Activity::Running(format!("trying out {}", function.name.escape_debug())));
        let is_interrupted = self.budget.is_interrupted;
        let caller = LibraryFunction::new(index, &spec.profiles, workers);
        let has_two_layouts =
            matches!(&spec.mode, Mode::Comparing { ignored } if !ignored.is_empty());
        let takes_a_vm = function.takes_a_vm
            || has_two_layouts && only_looks_for_registers(&caller).unwrap_or(false);
        if !is_interrupted()
            && let Ok(placement) = find_placement(&caller, takes_a_vm, is_interrupted)
        {
            spec.placement = placement;
        }
        if let Some(layout) = &self.revision.profiles[spec.profiles[CONTRACT]].layout {
            spec.places = spec.placement.places(layout);
        }
        spec
    }

    /// Those of each of `targets` in turn, with no quota yet. Their inputs know the words of all
    /// the `harnesses`.
    pub(crate) fn jobs<'t, S: Default>(
        &self,
        targets: impl Iterator<Item = &'t dyn LibraryTarget>,
        jobs_per_target: usize,
        harnesses: &[&Harness<'_>],
    ) -> Result<Vec<Job<'t, S>>> {
        let mut words = BTreeSet::new();
        for build in harnesses.iter().flat_map(|harness| harness.traced()) {
            words.extend(words_in(&build.built)?);
        }
        let words =
            dictionary(words, &self.agenda, self.revision.profiles[CONTRACT].layout.as_ref());
        let mut jobs = Vec::new();
        for (index, target) in targets.enumerate() {
            for number in 0..jobs_per_target as u64 {
                let name = target.name();
                let seed = seed_of(&[
                    &self.budget.seed.to_le_bytes(),
                    &number.to_le_bytes(),
                    name.as_bytes(),
                ]);
                jobs.push(Job::new(
                    index,
                    name,
                    Campaign::new(target.shape(), seed, Arc::clone(&words)),
                ));
            }
        }
        Ok(jobs)
    }
}
