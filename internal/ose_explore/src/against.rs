//! Comparing a library with an older revision, from their targets to what a verdict rests on.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use ose_c::debug::Types;
use ose_cases::build::{Glue, TYPE_MARKER, Witnessed};
use ose_cases::run::Purpose;
use ose_cases::worker::{DataMap, Pool, PoolSettings};
use ose_cases::{Activity, parallel};
use ose_engine::screening::Mode;
use ose_engine::{Cause, Failure};

use crate::account::acceptance::Account;
use crate::account::changes::Changes;
use crate::account::changes::interface::Interface;
use crate::account::marks::ChangeMarks;
use crate::account::trees::Trees;
use crate::account::{Age, OldAndNew};
use crate::causes::baseline::Baseline;
use crate::compare::groups::ComparedTarget;
use crate::compare::phases::search_for_differences;
use crate::compare::{ChangeSearch, Twins};
use crate::drafts::fitting::misfits;
use crate::inputs::stretches::Stretches;
use crate::observation::lines::LineCoverage;
use crate::session::Session;
use crate::targets::catalogue::Catalogue;
use crate::targets::draft::Draft;
use crate::targets::harness::{Harness, Revision, TargetSpec};
use crate::targets::library_target::LibraryTarget;
use crate::verdict::comparison::{Comparison, Searched};

/// The revision that the library is compared with.
pub struct OldRevision<'a> {
    pub revision: Revision<'a>,
    pub catalogue: &'a Catalogue,
    pub trees: Trees,
}

/// One revision, with two sets of workers for each profile.
struct LoadedTwice<'a> {
    harness: &'a Harness<'a>,
    pools: Twins<Vec<Pool>>,
}

/// Both revisions, ready to be called.
struct Loaded<'a> {
    both: OldAndNew<LoadedTwice<'a>>,
    mode: Mode,
    /// The known failures are run only once a change does harm.
    baseline: OnceLock<Baseline>,
}

impl Session<'_> {
    /// Lists what has changed since `old`, and looks for inputs that clear each change or show a
    /// difference. `is_named` says whether the author has accepted a change or a target of that name.
    ///
    /// It is an error if a revision does not build or load.
    pub fn compare(
        &self,
        old: &OldRevision<'_>,
        is_named: &dyn Fn(&str) -> bool,
    ) -> Result<Comparison> {
        let interfaces = self.interfaces(old)?;
        let harnesses = self.harnesses(old, &interfaces.new)?;
        self.say(Activity::Building("listing what has changed".into()));
        let changes = Changes::between(&harnesses, &interfaces, &old.trees)?;
        let builds = [harnesses.old.traced(), harnesses.new.traced()].concat();
        let mut indexes = Vec::from_iter(self.agenda.targets());
        if let Some(affected) = changes.affected(&builds)? {
            let has_same_types =
                interfaces.new.iter().zip(&interfaces.old).all(|(new, old)| new.keeps_all_of(old));
            indexes.retain(|&index| {
                affected.contains(&Glue::function_of_case(index))
                    || !has_same_types && self.agenda.function(index).is_none()
            });
        }
        let mut account = Account::new(changes.entries, is_named);
        let old_code = changed_code(&harnesses, Age::Old, &account.marks);
        let new_code = changed_code(&harnesses, Age::New, &account.marks);
        account.old_code = Stretches::of(old_code.clone());
        let loaded = Loaded {
            both: load(&harnesses, &account.marks)?,
            mode: Mode::Comparing { ignored: unlike_contexts(&old.revision, &self.revision) },
            baseline: OnceLock::new(),
        };

        let scheduler = self.scheduler();
        let targets = self.compared_targets(&indexes, &loaded, is_named);
        let as_they_are = targets.iter().map(|target| &*target.new.first);
        let mut jobs =
            self.jobs::<ChangeSearch>(as_they_are, 1, &[&harnesses.new, &harnesses.old])?;
        // What changed code compares with is the way to a difference that shows for one value.
        let urgent = Arc::new(Stretches::of([old_code, new_code].concat()));
        jobs.iter_mut().for_each(|job| job.campaign.inputs.hints.urgent_code = Arc::clone(&urgent));
        let groups = search_for_differences(&targets, &mut jobs, &account, &scheduler)?;

        let searched = Searched {
            account: &account,
            targets: &targets,
            jobs: &jobs,
            groups: &groups,
            coverage: &loaded.both.new.coverage(),
            profiles: &self.profile_names(),
            has_lines: builds
                .iter()
                .all(|it| it.blocks.iter().any(|block| !block.positions.is_empty())),
        };
        Ok(Comparison {
            shared: changes.shared,
            is_interrupted: (self.budget.is_interrupted)(),
            is_guided: harnesses.new.is_guided(),
            ..searched.into_comparison()
        })
    }

    fn interfaces(&self, old: &OldRevision<'_>) -> Result<OldAndNew<Vec<Interface>>> {
        let files = self.agenda.files.iter().filter(|_| !self.agenda.cases.is_empty());
        let prelude = Vec::from_iter(files.flat_map(|file| &file.prelude));
        let root = &old.trees.work_tree;
        Ok(OldAndNew {
            new: Interface::all_of(&self.revision, &prelude, root)?,
            old: Interface::all_of(&old.revision, &[], root).context(CANNOT_BUILD_OLD)?,
        })
    }

    /// Both have the same C for a case. If that does not compile once it shows its values, they have
    /// the case as it is written, which can show a difference and clears nothing.
    fn harnesses<'s>(
        &'s self,
        old: &'s OldRevision<'_>,
        interfaces: &[Interface],
    ) -> Result<OldAndNew<Harness<'s>>> {
        let mut witnessed = Vec::from_iter(interfaces.iter().map(|it| it.witnessed.clone()));
        let new = self.harness(Purpose::Comparing, &witnessed).or_else(|_| {
            witnessed.iter_mut().for_each(|it| it.is_left_alone = true);
            self.harness(Purpose::Comparing, &witnessed)
        })?;
        Ok(OldAndNew { old: self.old_harness(old, &witnessed).context(CANNOT_BUILD_OLD)?, new })
    }

    /// A case may call what the old revision lacks. If they do not build together, each is tried alone.
    fn old_harness<'s>(
        &'s self,
        old: &'s OldRevision<'_>,
        witnessed: &[Witnessed],
    ) -> Result<Harness<'s>> {
        let drafts = self.drafts_that_fit(old)?;
        let with = |cases: &[usize]| {
            let has = |profile: usize, index| match self.agenda.function(index) {
                Some(new) => old
                    .catalogue
                    .functions
                    .iter()
                    .any(|it| it.name == new.name && it.profiles.contains(&profile)),
                None => cases.contains(&index) || drafts[profile].contains(&index),
            };
            Harness::new(
                &old.revision,
                &self.agenda,
                &self.settings,
                Purpose::Comparing,
                witnessed,
                has,
            )
        };
        with(&self.agenda.cases).or_else(|_| {
            with(&[])?;
            let cases = self.agenda.cases.iter().copied();
            with(&Vec::from_iter(cases.filter(|&case| with(&[case]).is_ok())))
        })
    }

    /// For each profile, the indexes of the drafts that `old` can build too.
    fn drafts_that_fit(&self, old: &OldRevision<'_>) -> Result<Vec<Vec<usize>>> {
        let Revision { library, profiles, .. } = old.revision;
        let drafts = &self.agenda.drafts;
        let in_profile = |&profile: &usize| {
            let offer = &old.catalogue.offers[profile];
            let may_run = |draft: &Draft| {
                draft.profiles.contains(&profile) && offer.hindrance_to(draft).is_none()
            };
            let mut fitting = Vec::from_iter((0..drafts.len()).filter(|&it| may_run(&drafts[it])));
            let misfits = misfits(
                library,
                &profiles[profile],
                self.agenda.cases_of_drafts(),
                fitting.clone(),
            )?;
            fitting.retain(|index| misfits.iter().all(|(misfit, _)| misfit != index));
            Ok(fitting.into_iter().map(|index| self.agenda.first_draft() + index).collect())
        };
        parallel::map(&Vec::from_iter(0..profiles.len()), self.threads(), in_profile)
            .into_iter()
            .collect()
    }

    /// A target is compared in the profiles that have it in both revisions. It counts as new if its
    /// contract is not among those.
    fn compared_targets<'l>(
        &'l self,
        indexes: &[usize],
        loaded: &'l Loaded<'l>,
        is_named: &dyn Fn(&str) -> bool,
    ) -> Vec<ComparedTarget<'l>> {
        let OldAndNew { old, new } = &loaded.both;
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
            (self.spec(index, profiles, loaded.mode.clone(), workers), was_there)
        });
        let is_left_alone = new
            .harness
            .runners
            .iter()
            .flat_map(|it| &it.cases.witnessed)
            .any(|it| it.is_left_alone);
        let target = |(spec, was_there): (TargetSpec, bool)| {
            let new = new.targets(&spec);
            ComparedTarget {
                old: was_there.then(|| old.targets(&spec)),
                is_named: is_named(new.first.name()),
                shows_all: (!is_left_alone || self.agenda.function(spec.index).is_some())
                    && new.first.draft().is_none_or(|draft| !draft.terms.hides_results),
                new,
                is_known: Box::new(move |profile, failure: &Failure| {
                    let baseline =
                        loaded.baseline.get_or_init(|| self.run_known_cases().unwrap_or_default());
                    Cause::all_of(failure)
                        .iter()
                        .all(|cause| baseline.has(spec.profiles[profile], cause))
                }),
            }
        };
        specs.into_iter().map(target).collect()
    }
}

const CANNOT_BUILD_OLD: &str = "cannot build the old revision";

/// The addresses of the functions that have changed, in all the builds of one `age`.
fn changed_code(
    harnesses: &OldAndNew<Harness<'_>>,
    age: Age,
    marks: &ChangeMarks,
) -> Vec<Range<u64>> {
    let builds = harnesses.get(age).traced().into_iter().enumerate();
    builds.flat_map(|(profile, build)| marks.code_in(age, profile, &build.blocks)).collect()
}

fn load<'a>(
    harnesses: &'a OldAndNew<Harness<'a>>,
    marks: &ChangeMarks,
) -> Result<OldAndNew<LoadedTwice<'a>>> {
    let mut loaded = harnesses.map(|harness| LoadedTwice {
        harness,
        pools: Twins { first: Vec::new(), shifted: Vec::new() },
    });
    for profile in 0..harnesses.new.runners.len() {
        let OldAndNew { old, new } =
            harnesses.map(|it| it.runners[profile].cases.data_map(&it.traced()[profile].built));
        let (mut old, mut new) = (old?, new?);
        Types::keep_what_both_have(&mut old.types, &mut new.types, |name| name != TYPE_MARKER);
        loaded.old.start(Age::Old, profile, old, marks)?;
        loaded.new.start(Age::New, profile, new, marks)?;
    }
    Ok(loaded)
}

impl LoadedTwice<'_> {
    /// Only the first load reports the changed code that an input reaches.
    fn start(
        &mut self,
        age: Age,
        profile: usize,
        data: DataMap,
        marks: &ChangeMarks,
    ) -> Result<()> {
        let build = self.harness.traced()[profile];
        let usual = || PoolSettings {
            data: Some(data.clone()),
            ..self.harness.runners[profile].cases.pool_settings()
        };
        let blocks = marks.for_build(age, profile, &build.blocks);
        self.pools.first.push(Pool::start(&build.built, PoolSettings { blocks, ..usual() })?);
        self.pools
            .shifted
            .push(Pool::start(&build.built, PoolSettings { is_shifted: true, ..usual() })?);
        Ok(())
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
