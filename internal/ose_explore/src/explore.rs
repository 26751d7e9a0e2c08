//! Exploring a C library: its functions and its cases with `any`, alone or against an older revision.

use std::sync::Arc;

use anyhow::{Result, bail};
use ose_cases::run::Purpose;
use ose_cases::{CaseFile, Library, Profile, RunSettings, parallel, seed_of};
use ose_engine::Failure;
use ose_engine::screening::{Mode, Placement};

use crate::causes::baseline::KnownCauses;
use crate::causes::findings::{Found, baselines};
use crate::causes::outdated::Outdated;
use crate::judge::HarmSearch;
use crate::judge::discoveries::Discoveries;
use crate::run::campaign::Campaign;
use crate::run::placement::find_placement;
use crate::run::schedule::{Budget, Job, Scheduler};
use crate::targets::catalogue::Function;
use crate::targets::harness::{Bench, Explored, Roster, Station, caller, share_of, vocabulary};
use crate::verdict::doubts::{Doubt, settled};
use crate::verdict::report::TargetReport;

/// With few targets, each is explored by several campaigns, so that this many can run at once. It
/// does not depend on the machine, and so neither do the findings.
const LANES: usize = 16;

/// A campaign needs about this many inputs to learn what its target takes.
const INPUTS_A_LANE: usize = 50_000;

/// What is to be explored.
#[derive(Debug)]
pub struct Agenda {
    /// Each is given stacks, or whole VMs.
    pub functions: Vec<Function>,
    /// The indexes of cases with `any`, in order and counted through all files.
    pub cases: Vec<usize>,
    /// Besides those that the library and the cases have.
    pub words: Vec<String>,
    /// A case with its `known failure` is wanted for each new cause.
    pub marks_known: bool,
}

/// What exploring has found.
#[derive(Debug)]
pub struct Exploration {
    /// The functions, and then the cases.
    pub targets: Vec<TargetReport>,
    /// The compiler could instrument the library.
    pub is_guided: bool,
    /// The library allocates memory, and no profile has a sanitizer to guard that.
    pub has_unguarded_heap: bool,
    /// The cases of a baseline that are no longer true.
    pub outdated: Vec<Outdated>,
}

/// Looks for harm. The first of `profiles` is the contract.
pub fn explore<'a>(
    library: &'a Library<'a>,
    profiles: &[Profile],
    files: Vec<CaseFile>,
    agenda: &Agenda,
    settings: &RunSettings,
    budget: &Budget<'_>,
) -> Result<Exploration> {
    let (roster, threads) = (Roster::new(files, agenda), library.settings.threads);
    let users: Vec<_> = roster.users_cases().collect();
    let has = |profile: usize, index: usize| match roster.function(index) {
        Some(function) => function.profiles.contains(&profile),
        None => roster.cases.contains(&index),
    };
    let bench = Bench::new(library, profiles, &roster, settings, Purpose::Exploring, has)?;
    for (runner, &index) in roster.cases.iter().flat_map(|index| {
        bench.profiles_of(*index).into_iter().map(move |profile| (profile, index))
    }) {
        if let Some(why) = bench.runners[runner].unsoundness(index) {
            bail!(
                "cannot explore the case {:?}: {}",
                users[index].1.name,
                Failure::from(why).summary()
            );
        }
    }
    let known = KnownCauses::find(library, profiles, &roster, settings)?;

    let (indexes, clock) =
        (Vec::from_iter(roster.indexes()), Scheduler::start(budget, threads, library.progress));
    let targets = parallel::map(&indexes, threads, |&index| {
        let stations = bench.stations(&bench.profiles_of(index), None);
        Explored::new(
            &roster,
            index,
            stations.clone(),
            placement(&roster, index, stations, budget),
            Mode::Judging,
        )
    });
    let each = budget
        .inputs
        .map_or(threads.div_ceil(targets.len()), |inputs| {
            (LANES / targets.len()).min(inputs / INPUTS_A_LANE)
        })
        .max(1);
    let mut lanes = jobs_for::<HarmSearch>(
        targets.iter(),
        each,
        budget.seed,
        &vocabulary(bench.words()?, &roster, profiles, &agenda.words),
    );
    for (number, lane) in (0..each).cycle().zip(&mut lanes) {
        lane.quota = budget
            .inputs
            .map_or(usize::MAX, |inputs| inputs / each + usize::from(number < inputs % each));
    }
    clock.run(&mut lanes, |job, round| {
        job.search.round(&mut job.campaign, targets[job.target].target(), round)
    });

    let coverage: Vec<_> = bench.traced().map(|build| (build, build.pool.coverage())).collect();
    let (mut reports, mut found) = (Vec::new(), Vec::new());
    for ((explored, lanes), &index) in targets.iter().zip(lanes.chunks_mut(each)).zip(&indexes) {
        let own = bench.profiles_of(index);
        let (build, ran) = &coverage[own[0]];
        let mut discoveries = Discoveries::default();
        lanes.iter().for_each(|job| discoveries.merge(&job.search.discoveries));
        let (mut report, progress) = TargetReport::new(
            explored,
            lanes,
            discoveries.may_keep_state(),
            roster.function(index).and_then(|function| share_of(build, &function.name, ran)),
        );
        let was_cut_short = progress.was_cut_short() || (budget.is_interrupted)();
        report.doubt = Doubt::of(&report, was_cut_short, &roster);
        found.extend(Found::all(
            reports.len(),
            explored,
            profiles,
            &own,
            &discoveries,
            progress.side_effects,
        ));
        reports.push(report);
    }

    found.iter_mut().try_for_each(|found| found.hold_against(&known))?;
    let marked = match agenda.marks_known {
        true => baselines(&found, threads)?,
        false => vec![Vec::new(); found.len()],
    };
    for (found, marked) in found.into_iter().zip(marked) {
        reports[found.target].findings.push(found.into_finding(marked));
    }
    let mut outdated = known.outdated;
    outdated.extend(settled(&reports, &roster));
    Ok(Exploration {
        targets: reports,
        is_guided: bench.traced().all(|build| build.built.is_guided),
        has_unguarded_heap: bench.traced().all(|build| build.built.has_unguarded_heap()),
        outdated,
    })
}

/// Where a function's stack goes. If it cannot be called, its first round will say why.
pub(crate) fn placement(
    roster: &Roster<'_>,
    index: usize,
    stations: Vec<Station<'_>>,
    budget: &Budget<'_>,
) -> Placement {
    let find = |function: &Function| {
        find_placement(
            &caller(&function.name, index, stations),
            function.takes_a_vm,
            budget.is_interrupted,
        )
        .ok()
    };
    roster
        .function(index)
        .filter(|_| !(budget.is_interrupted)())
        .and_then(find)
        .unwrap_or(Placement::Context)
}

/// `each` for each target, with no quota yet.
pub(crate) fn jobs_for<'a, S: Default>(
    targets: impl Iterator<Item = &'a Explored<'a>>,
    each: usize,
    seed: u64,
    words: &Arc<[String]>,
) -> Vec<Job<'a, S>> {
    let mut jobs = Vec::new();
    for (index, target) in targets.enumerate() {
        for number in 0..each as u64 {
            let seed =
                seed_of(&[&seed.to_le_bytes(), &number.to_le_bytes(), target.name().as_bytes()]);
            jobs.push(Job::new(
                index,
                target.name(),
                Campaign::new(target.target().shape(), seed, Arc::clone(words)),
            ));
        }
    }
    jobs
}
