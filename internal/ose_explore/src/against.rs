//! Comparing a library with an older revision, from their targets to what a verdict rests on.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ose_cases::build::Glue;
use ose_cases::parallel;
use ose_cases::run::{Build, Purpose};
use ose_cases::worker::{Pool, PoolSettings};
use ose_engine::screening::Mode;

use crate::account::changes::ChangedCode;
use crate::account::groups::ComparedTarget;
use crate::account::phases::search_for_differences;
use crate::account::sources::Edits;
use crate::account::{Age, OldAndNew};
use crate::compare::{ChangeSearch, Twins};
use crate::observation::lines::LineCoverage;
use crate::session::Session;
use crate::targets::catalogue::Function;
use crate::targets::harness::{Harness, Revision, TargetSpec};
use crate::targets::library_target::LibraryTarget;
use crate::verdict::comparison::Comparison;

/// The revision that the library is compared with.
pub struct OldRevision<'a> {
    pub revision: Revision<'a>,
    /// Those that it defines.
    pub functions: &'a [Function],
    /// Files that it was given from the work tree.
    pub borrowed: &'a [PathBuf],
}

/// One revision, with two sets of workers for each profile.
struct LoadedTwice<'a> {
    harness: &'a Harness<'a>,
    pools: Twins<Vec<Pool>>,
}

impl Session<'_> {
    /// Looks for inputs on which the library does something else than `old` did. `is_expected` says
    /// by its name whether a target may.
    ///
    /// It is an error if a revision does not build or load.
    pub fn compare(
        &self,
        old: &OldRevision<'_>,
        is_expected: &dyn Fn(&str) -> bool,
    ) -> Result<Comparison> {
        let harnesses = OldAndNew {
            new: self.harness(Purpose::Comparing)?,
            old: self.old_harness(old).context("cannot build the old revision")?,
        };
        let edits = Edits::between(&harnesses)?;
        let changed = edits.changed_code();
        let mut indexes = Vec::from_iter(self.agenda.targets());
        if let Some(affected) = edits.affected(&changed)? {
            indexes.retain(|&index| affected.contains(&Glue::function_of_case(index)));
        }
        let loaded = OldAndNew {
            new: LoadedTwice::start(&harnesses.new, &changed, Age::New)?,
            old: LoadedTwice::start(&harnesses.old, &changed, Age::Old)?,
        };

        let scheduler = self.scheduler();
        let mode = Mode::Comparing { ignored: unlike_contexts(&old.revision, &self.revision) };
        let targets = self.compared_targets(&indexes, &loaded, &mode, is_expected);
        let as_they_are = targets.iter().map(|target| &*target.new.first);
        let mut jobs =
            self.jobs::<ChangeSearch>(as_they_are, 1, &[&harnesses.new, &harnesses.old])?;
        let groups = search_for_differences(&targets, &mut jobs, changed.all_bits(), &scheduler)?;

        let coverage = loaded.map(LoadedTwice::coverage);
        let lines = changed.line_states(&coverage);
        let mut comparison = Comparison {
            borrowed: included(old.borrowed, &harnesses.old),
            is_interrupted: (self.budget.is_interrupted)(),
            is_guided: harnesses.new.is_guided(),
            ..Comparison::of(&targets, &jobs, &coverage.new)
        };
        for group in groups {
            comparison.add_difference(group, &targets, &lines, &self.profile_names());
        }
        comparison.note_unreached(&lines, || edits.touch_compiled_code());
        Ok(comparison)
    }

    /// A case may call what the old revision lacks. If they do not build together, each is tried alone.
    fn old_harness<'s>(&'s self, old: &'s OldRevision<'_>) -> Result<Harness<'s>> {
        let with = |cases: &[usize]| {
            let has = |profile, index| match self.agenda.function(index) {
                Some(new) => old
                    .functions
                    .iter()
                    .any(|it| it.name == new.name && it.profiles.contains(&profile)),
                None => cases.contains(&index),
            };
            Harness::new(&old.revision, &self.agenda, &self.settings, Purpose::Comparing, has)
        };
        with(&self.agenda.cases).or_else(|_| {
            with(&[])?;
            let cases = self.agenda.cases.iter().copied();
            with(&Vec::from_iter(cases.filter(|&case| with(&[case]).is_ok())))
        })
    }

    /// A target is compared in the profiles that have it in both revisions. It counts as new if its
    /// contract is not among those.
    fn compared_targets<'l>(
        &self,
        indexes: &[usize],
        OldAndNew { old, new }: &'l OldAndNew<LoadedTwice<'l>>,
        mode: &Mode,
        is_expected: &dyn Fn(&str) -> bool,
    ) -> Vec<ComparedTarget<'l>> {
        let specs = parallel::map(indexes, self.threads(), |&index| {
            let mut profiles = new.harness.profiles_of(index);
            let old_profiles = old.harness.profiles_of(index);
            let was_there = old_profiles.first() == profiles.first();
            // The old build says which image it takes. The change may be that it no longer touches that.
            // These calls are compared with nothing, so they go where no coverage is counted.
            let workers = if was_there {
                profiles.retain(|profile| old_profiles.contains(profile));
                old.harness.workers(index, &profiles, Some(&old.pools.shifted))
            } else {
                new.harness.workers(index, &profiles, Some(&new.pools.shifted))
            };
            (self.spec(index, profiles, mode.clone(), workers), was_there)
        });
        let target = |(spec, was_there): (TargetSpec, bool)| {
            let new = new.targets(&spec);
            let old = was_there.then(|| old.targets(&spec));
            ComparedTarget { is_expected: is_expected(new.first.name()), new, old }
        };
        specs.into_iter().map(target).collect()
    }
}

impl<'a> LoadedTwice<'a> {
    /// Only the first load reports the changed code that an input reaches.
    fn start(harness: &'a Harness<'a>, changed: &ChangedCode, age: Age) -> Result<Self> {
        let mut pools = Twins { first: Vec::new(), shifted: Vec::new() };
        for (runner, Build { built, blocks, .. }) in harness.runners.iter().zip(harness.traced()) {
            let usual = || PoolSettings { keeps_values: true, ..runner.cases.pool_settings() };
            let blocks = changed.marks(age, blocks);
            pools.first.push(Pool::start(built, PoolSettings { blocks, ..usual() })?);
            pools.shifted.push(Pool::start(built, PoolSettings { is_shifted: true, ..usual() })?);
        }
        Ok(Self { harness, pools })
    }

    fn targets(&self, spec: &TargetSpec) -> Twins<Box<dyn LibraryTarget + '_>> {
        Twins {
            first: self.harness.target(spec, Some(&self.pools.first)),
            shifted: self.harness.target(spec, Some(&self.pools.shifted)),
        }
    }

    fn coverage(&self) -> Vec<LineCoverage<'_>> {
        let each = self.harness.traced().into_iter().zip(&self.pools.first);
        each.map(|(build, pool)| LineCoverage::of(build, pool)).collect()
    }
}

/// Those of `files` that the compiler has read for `harness`.
fn included(files: &[PathBuf], harness: &Harness<'_>) -> Vec<PathBuf> {
    let inputs = harness.traced().into_iter().flat_map(|build| build.built.inputs.iter().flatten());
    let read: HashSet<_> =
        inputs.flat_map(|it| &it.files).flat_map(|file| file.canonicalize()).collect();
    files.iter().filter(|file| read.contains(*file)).cloned().collect()
}

/// The addresses of the contexts that differ just because the layouts do.
fn unlike_contexts(old: &Revision<'_>, new: &Revision<'_>) -> Vec<String> {
    let mut unlike = Vec::new();
    for (old, new) in old.profiles.iter().zip(new.profiles) {
        let (Some(old), Some(new)) = (&old.layout, &new.layout) else { continue };
        let declarations = [old.declaration(), new.declaration()];
        let [was, is] = declarations.map(|it| {
            HashSet::<_>::from_iter(it.registers().map(|register| register.address.to_string()))
        });
        unlike.extend(was.symmetric_difference(&is).cloned());
        if old.declaration() != new.declaration() {
            unlike.extend(declarations.map(|it| it.vm.table.address.to_string()));
        }
    }
    unlike
}
