//! Exploring two revisions with the same inputs.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ose_c::Compiler;
use ose_cases::run::{Build, Purpose};
use ose_cases::worker::{Pool, PoolSettings};
use ose_cases::{Case, CaseFile, Library, Profile, RunSettings, parallel};
use ose_engine::screening::Mode;

use crate::account::changes::{ChangedLine, Changes, NEW, OLD};
use crate::compare::change::{Change, ChangeSignature, DifferingInput};
use crate::compare::{ChangeSearch, TargetPair, Twins, Uncompared, simplify};
use crate::explore::{Agenda, jobs_for};
use crate::observation::{NEAR_CHANGE, Observation};
use crate::run::campaign::Novelty;
use crate::run::schedule::{Budget, Job, Scheduler};
use crate::targets::catalogue::Function;
use crate::targets::harness::{Bench, Explored, Roster, share_of, vocabulary};
use crate::verdict::report::TargetReport;

/// Each target first gets this many inputs. Then they are dealt out in ever larger phases, to the
/// targets that come nearest to a change which has not shown yet.
const FIRST_INPUTS: usize = 500;
const FIRST_PHASE: usize = 16_000;
/// A change that has shown at once gets this many more, to show in other ways.
const LAST_PHASE: usize = 6_000;

/// With no budget, it stops once every changed function has shown a difference, or after this many.
const USUAL_INPUTS: usize = 500_000;

/// A library as it is or was.
pub struct Revision<'a> {
    /// Its sources.
    pub library: &'a Library<'a>,
    /// Both revisions have the same ones, the contract first.
    pub profiles: &'a [Profile],
    /// The folder that its manifest is in.
    pub root: PathBuf,
}

/// What two revisions have shown.
#[derive(Debug)]
pub struct Comparison {
    /// Those from which changed code can be reached.
    pub targets: Vec<TargetReport>,
    /// The worst first.
    pub differences: Vec<ChangeOfBehaviour>,
    /// The changed lines that no input ran.
    pub unreached: Vec<ChangedLine>,
    /// Compiled code has changed, and no input ran any of it.
    pub is_blind: bool,
    /// On how many inputs a build disagreed with itself.
    pub unstable: usize,
    /// On how many both builds did harm.
    pub old_harms: usize,
    /// The targets that the old revision lacks, or cannot build.
    pub new_targets: Vec<String>,
    /// Which of the `borrowed` files the old revision includes.
    pub borrowed: Vec<PathBuf>,
    /// The compiler could instrument the library.
    pub is_guided: bool,
}

/// One way in which one change of code shows.
#[derive(Debug)]
pub struct ChangeOfBehaviour {
    /// How.
    pub kind: Change,
    /// The user has said that these targets may change.
    pub is_expected: bool,
    /// Those that show it. The case is for the first.
    pub targets: Vec<String>,
    /// The profile of the case.
    pub profile: String,
    /// The changed lines that have run, of the functions that the case reaches.
    pub lines: Vec<ChangedLine>,
    /// The smallest that shows it.
    pub case: Case,
    /// `None` if the old revision lacks the target.
    pub old: Option<Observation>,
    /// What it does now.
    pub new: Observation,
}

impl Revision<'_> {
    /// The same for a source in either revision.
    pub(crate) fn name_of(&self, source: &Path) -> PathBuf {
        source.strip_prefix(&self.root).unwrap_or(source).into()
    }

    /// The flags of `compiler` and of the linker, but for those that name a place.
    pub(crate) fn placeless(&self, compiler: &Compiler) -> Vec<OsString> {
        compiler
            .args
            .iter()
            .chain(&self.library.settings.libs)
            .filter(|flag| !flag.to_string_lossy().starts_with("-I") && !Path::new(flag).exists())
            .cloned()
            .collect()
    }
}

/// One target in both revisions, each loaded twice.
struct ComparedTarget<'a> {
    new: [Explored<'a>; 2],
    old: Option<[Explored<'a>; 2]>,
    /// The indexes of the profiles in which it is compared.
    profiles: Vec<usize>,
    is_expected: bool,
}

impl ComparedTarget<'_> {
    fn sides(&self) -> TargetPair<'_> {
        TargetPair {
            new: Twins { first: self.new[0].target(), shifted: self.new[1].target() },
            old: self
                .old
                .as_ref()
                .map(|old| Twins { first: old[0].target(), shifted: old[1].target() }),
        }
    }

    fn excuses(&self, change: Change) -> bool {
        self.is_expected && change.can_be_expected()
    }
}

/// The differences that one change accounts for.
struct Group {
    lead: DifferingInput,
    is_expected: bool,
    /// The lead's comes first.
    targets: Vec<usize>,
}

/// What else a comparison needs.
pub struct Terms<'a> {
    /// The functions of the old revision.
    pub old_functions: &'a [Function],
    /// Whether a target, by its name, may change.
    pub is_expected: &'a (dyn Fn(&str) -> bool + Sync),
    /// Files that the old revision was given from the work tree.
    pub borrowed: &'a [PathBuf],
}

/// Looks for inputs on which `new` does something else than `old`.
pub fn compare<'a>(
    [old, new]: [&Revision<'a>; 2],
    files: Vec<CaseFile>,
    agenda: &Agenda,
    terms: &Terms<'_>,
    settings: &RunSettings,
    budget: &Budget<'_>,
) -> Result<Comparison> {
    let (roster, library) = (Roster::new(files, agenda), new.library);
    let has = |profile, index| {
        roster
            .function(index)
            .map_or(roster.cases.contains(&index), |function| function.profiles.contains(&profile))
    };
    let bench = Bench::new(library, new.profiles, &roster, settings, Purpose::Comparing, has)?;
    let old_bench = old_bench(old, &roster, terms.old_functions, settings)
        .context("cannot build the old revision")?;
    let builds: Vec<_> = bench.traced().collect();
    let old_builds: Vec<_> = old_bench.traced().collect();
    let changes = Changes::between((old, &old_builds), (new, &builds))?;
    let read_by_old: HashSet<_> = old_builds
        .iter()
        .flat_map(|build| build.built.inputs.iter().flatten())
        .flat_map(|inputs| &inputs.files)
        .flat_map(|file| file.canonicalize())
        .collect();

    let (cases, affected) =
        (roster.first_function + roster.functions.len(), changes.affected([&old_builds, &builds])?);
    let is_affected = |index: &usize| {
        affected
            .as_ref()
            .is_none_or(|affected| affected.contains(&format!("ose_verify_case_{index}")))
    };
    let indexes: Vec<_> = roster.indexes().filter(is_affected).collect();
    let load = |bench: &Bench<'_>, side, is_shifted: bool| {
        let start = |build: &Build| {
            let blocks = if is_shifted { Vec::new() } else { changes.marks(side, &build.blocks) };
            Pool::start(
                &build.built,
                PoolSettings {
                    blocks,
                    keeps_values: true,
                    is_shifted,
                    ..PoolSettings::isolated(library, cases)
                },
            )
        };
        bench.traced().map(start).collect::<Result<Vec<_>>>()
    };
    let pools = [load(&bench, NEW, false)?, load(&bench, NEW, true)?];
    let old_pools = [load(&old_bench, OLD, false)?, load(&old_bench, OLD, true)?];

    let (clock, ignored) = (
        Scheduler::start(budget, library.settings.threads, library.progress),
        unlike_contexts(old, new),
    );
    let targets = parallel::map(&indexes, library.settings.threads, |&index| {
        let mut profiles = bench.profiles_of(index);
        let old_profiles = old_bench.profiles_of(index);
        let was_there = old_profiles.first().is_some_and(|contract| *contract == profiles[0]);
        profiles.retain(|profile| !was_there || old_profiles.contains(profile));
        // The change may be that it no longer touches its registers.
        let first = if was_there {
            old_bench.stations(&profiles, Some(&old_pools[0]))
        } else {
            bench.stations(&profiles, Some(&pools[1]))
        };
        let placement = crate::explore::placement(&roster, index, first, budget);
        let new = pools.each_ref().map(|pools| {
            Explored::new(
                &roster,
                index,
                bench.stations(&profiles, Some(pools)),
                placement,
                Mode::Comparing { ignored: ignored.clone() },
            )
        });
        let old = was_there.then(|| {
            old_pools.each_ref().map(|pools| {
                Explored::new(
                    &roster,
                    index,
                    old_bench.stations(&profiles, Some(pools)),
                    placement,
                    Mode::Comparing { ignored: ignored.clone() },
                )
                .given_as(&new[0])
            })
        });
        ComparedTarget { is_expected: (terms.is_expected)(new[0].name()), new, old, profiles }
    });
    let words = vocabulary(
        BTreeSet::from_iter(bench.words()?.into_iter().chain(old_bench.words()?)),
        &roster,
        new.profiles,
        &agenda.words,
    );
    let mut lanes = jobs_for(targets.iter().map(|target| &target.new[0]), 1, budget.seed, &words);
    let groups = search(&targets, &mut lanes, changes.all_marks(), &clock)?;

    let [old_coverage, coverage] =
        [(&old_builds, &old_pools[0]), (&builds, &pools[0])].map(|(builds, pools)| {
            Vec::from_iter(builds.iter().copied().zip(pools.iter().map(Pool::coverage)))
        });
    let lines = changes.lines([&old_coverage, &coverage]);
    let (mut reports, mut all) = (Vec::new(), Uncompared::default());
    for ((target, lane), &index) in targets.iter().zip(lanes.chunks_mut(1)).zip(&indexes) {
        let (build, ran) = &coverage[target.profiles[0]];
        let (report, _) = TargetReport::new(
            &target.new[0],
            lane,
            false,
            roster.function(index).and_then(|function| share_of(build, &function.name, ran)),
        );
        reports.push(report);
        all.flaky += lane[0].search.uncompared.flaky;
        all.both_failed += lane[0].search.uncompared.both_failed;
    }
    let difference = |Group { lead, is_expected, targets: indexes }| {
        let (
            target,
            DifferingInput {
                signature: ChangeSignature { change, profile, reached },
                input,
                old,
                new: now,
            },
        ) = (&targets[indexes[0]], lead);
        ChangeOfBehaviour {
            kind: change,
            is_expected,
            targets: indexes
                .iter()
                .map(|&index: &usize| targets[index].new[0].name().into())
                .collect(),
            profile: new.profiles[target.profiles[profile]].name.clone(),
            lines: lines
                .iter()
                .filter(|(_, bit, has_run)| *has_run && reached & bit != 0)
                .map(|(line, ..)| line.clone())
                .collect(),
            case: target.new[0]
                .plain_case(&input, now.failure.as_ref())
                .confined_for(reports[indexes[0]].side_effects),
            old,
            new: now,
        }
    };
    let is_unreached =
        !lines.is_empty() && groups.is_empty() && lines.iter().all(|(.., has_run)| !has_run);
    let is_blind = is_unreached && changes.touch_compiled_code();
    Ok(Comparison {
        differences: groups.into_iter().map(difference).collect(),
        unreached: lines
            .iter()
            .filter(|(.., has_run)| !has_run && is_unreached == is_blind)
            .map(|(line, ..)| line.clone())
            .collect(),
        is_blind,
        unstable: all.flaky,
        old_harms: all.both_failed,
        new_targets: targets
            .iter()
            .filter(|target| target.old.is_none())
            .map(|target| target.new[0].name().into())
            .collect(),
        borrowed: terms
            .borrowed
            .iter()
            .filter(|file| read_by_old.contains(*file))
            .cloned()
            .collect(),
        is_guided: builds.iter().all(|build| build.built.is_guided),
        targets: reports,
    })
}

/// A case may call what the old revision lacks. If they do not build together, each is tried alone.
fn old_bench<'a>(
    old: &Revision<'a>,
    roster: &'a Roster<'_>,
    functions: &[Function],
    settings: &'a RunSettings,
) -> Result<Bench<'a>> {
    let with = |cases: &[usize]| {
        let was_defined = |profile, function: &Function| {
            functions.iter().any(|old| old.name == function.name && old.profiles.contains(&profile))
        };
        let has = |profile, index| {
            roster
                .function(index)
                .map_or(cases.contains(&index), |function| was_defined(profile, function))
        };
        Bench::new(old.library, old.profiles, roster, settings, Purpose::Comparing, has)
    };
    with(roster.cases).or_else(|_| {
        with(&[])?;
        with(&Vec::from_iter(roster.cases.iter().copied().filter(|&case| with(&[case]).is_ok())))
    })
}

/// The addresses of the contexts that differ just because the layouts do.
fn unlike_contexts(old: &Revision<'_>, new: &Revision<'_>) -> Vec<String> {
    let mut unlike = Vec::new();
    for (old, new) in old
        .profiles
        .iter()
        .zip(new.profiles)
        .filter_map(|(old, new)| old.layout.as_ref().zip(new.layout.as_ref()))
    {
        let [was, is] = [old, new].map(|layout| {
            HashSet::<_>::from_iter(
                layout.declaration().registers().map(|register| register.address.to_string()),
            )
        });
        unlike.extend(was.symmetric_difference(&is).cloned());
        unlike.extend(
            [old, new]
                .iter()
                .filter(|_| old.declaration() != new.declaration())
                .map(|layout| layout.declaration().vm.table.address.to_string()),
        );
    }
    unlike
}

fn search(
    targets: &[ComparedTarget<'_>],
    lanes: &mut [Job<'_, ChangeSearch>],
    changed: u64,
    clock: &Scheduler<'_>,
) -> Result<Vec<Group>> {
    let Budget { inputs: count, time, .. } = *clock.budget;
    let (mut groups, mut dealt) = (Vec::new(), 0);
    lanes.iter_mut().for_each(|lane| lane.quota = count.unwrap_or(FIRST_INPUTS));
    loop {
        clock.run(lanes, |job, round| {
            job.search.round(&mut job.campaign, targets[job.target].sides(), round)
        });
        group(targets, lanes, &mut groups, clock)?;
        let failing = groups
            .iter()
            .filter(|group| group.lead.signature.change.is_breaking() && !group.is_expected);
        let unexplained =
            failing.clone().fold(changed, |left, group| left & !group.lead.signature.reached);
        let has_shown = unexplained == 0 && failing.count() > 0;
        let is_enough = dealt >= USUAL_INPUTS || (dealt > 0 && has_shown);
        if count.is_some()
            || clock.is_over()
            || (is_enough && time.is_none())
            || lanes.iter().all(|lane| lane.error.is_some())
        {
            groups.sort_by_key(|group| (group.is_expected, group.lead.signature.change));
            return Ok(groups);
        }

        let weight = |Job { campaign, .. }: &Job<'_, ChangeSearch>| {
            let Novelty { reached, last_feature: last_novelty, .. } = campaign.screener.novelty;
            let spent = campaign.stats().spent;
            let nearness = if reached & unexplained != 0 {
                16
            } else if reached & NEAR_CHANGE != 0 {
                4
            } else {
                1
            };
            nearness * if 2 * last_novelty > spent { 4 } else { 1 }
        };
        let phase = if has_shown && time.is_none() {
            LAST_PHASE
        } else {
            (dealt / 2).clamp(FIRST_PHASE, USUAL_INPUTS / 4)
        };
        let total: usize = lanes.iter().map(weight).sum();
        lanes.iter_mut().for_each(|lane| lane.quota += phase * weight(lane) / total);
        dealt += phase;
    }
}

/// Puts each new difference in the group that accounts for it. One that starts a group is shrunk.
fn group(
    targets: &[ComparedTarget<'_>],
    lanes: &mut [Job<'_, ChangeSearch>],
    groups: &mut Vec<Group>,
    clock: &Scheduler<'_>,
) -> Result<()> {
    let mut found: Vec<_> = lanes
        .iter()
        .flat_map(|lane| {
            lane.search.differences.iter().map(|difference| (lane.target, difference.clone()))
        })
        .collect();
    let rank = |(target, difference): &(usize, DifferingInput)| {
        (
            difference.signature.reached.count_ones(),
            difference.signature.profile,
            difference.input.values.len(),
            targets[*target].new[0].name().len(),
        )
    };
    found.sort_by_key(rank);
    for (target, difference) in found {
        let is_expected = targets[target].excuses(difference.signature.change);
        let home = |groups: &[Group], difference: &DifferingInput| {
            groups.iter().position(|group| {
                group.is_expected == is_expected
                    && group.lead.signature.explains(difference.signature)
            })
        };
        let index = match home(groups, &difference) {
            Some(index) => index,
            None => {
                let lead = simplify(
                    difference,
                    &mut lanes[target].campaign,
                    targets[target].sides(),
                    clock.budget.is_interrupted,
                )?;
                home(groups, &lead).unwrap_or_else(|| {
                    groups.push(Group { lead, is_expected, targets: Vec::new() });
                    groups.len() - 1
                })
            }
        };
        if !groups[index].targets.contains(&target) {
            groups[index].targets.push(target);
        }
    }
    Ok(())
}
