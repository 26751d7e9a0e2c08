//! Exploring a C library: its functions and its cases with `any`, alone or against an older revision.

mod bench;
mod case;
mod changes;
mod compare;
mod function;
mod known;
mod report;
mod schedule;

use std::collections::HashSet;

use anyhow::{Result, bail};
use ose_engine::explore::{Discovery, Placement, find_placement};
use ose_engine::isolation::SideEffects;
use ose_engine::{Cause, Fault};

use self::bench::{Bench, Explored, Roster, caller, vocabulary};
pub use self::changes::ChangedLine;
pub use self::compare::{ChangeOfBehaviour, Comparison, Revision, Terms, compare};
pub use self::function::{Function, functions_to_explore};
use self::known::{KnownCauses, cause_in, fault_in};
pub use self::report::{DiscoveredCase, Takes, TargetReport, Thoroughness};
pub use self::schedule::Budget;
use self::schedule::Clock;
use crate::build::{Library, Profile};
use crate::parallel;
use crate::run::{Purpose, RunSettings};
use crate::syntax::{Case, CaseFile};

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
    /// A sentence for each known case that no longer fails as it says.
    pub outdated: Vec<String>,
}

/// Looks for harm. The first of `profiles` is the contract.
///
/// # Errors
///
/// The library or a case does not build or load, or a case checks nothing.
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
                ose_engine::Failure::from(why).summary()
            );
        }
    }
    let known = KnownCauses::find(library, profiles, &roster, settings)?;

    let (indexes, clock) = (Vec::from_iter(roster.indexes()), Clock::start(budget));
    let targets = parallel::map(&indexes, threads, |&index| {
        let stations = bench.stations(&bench.profiles_of(index), None);
        Explored::new(
            &roster,
            index,
            stations.clone(),
            placement(&roster, index, stations, budget),
            None,
        )
    });
    let each = budget
        .inputs
        .map_or(threads.div_ceil(targets.len()), |inputs| {
            (LANES / targets.len()).min(inputs / INPUTS_A_LANE)
        })
        .max(1);
    let mut lanes = schedule::lanes(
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
    clock.run(&mut lanes, library, |target, campaign, round| {
        campaign.advance(targets[target].target(), round)
    });

    let coverage: Vec<_> = bench.traced().map(|build| (build, build.pool.coverage())).collect();
    let (mut reports, mut found) = (Vec::new(), Vec::new());
    for ((explored, lanes), &index) in targets.iter().zip(lanes.chunks_mut(each)).zip(&indexes) {
        let own = bench.profiles_of(index);
        let (build, ran) = &coverage[own[0]];
        let (report, progress) = TargetReport::new(
            explored,
            lanes,
            roster.function(index).and_then(|function| build.share_of(&function.name, ran)),
        );
        found.extend(progress.discoveries.into_iter().map(|discovery| Found {
            target: reports.len(),
            explored,
            own: own.clone(),
            side_effects: progress.side_effects,
            discovery,
        }));
        reports.push(report);
    }

    // The simplest case for each cause is the one to keep.
    let mut order: Vec<_> = (0..found.len()).collect();
    order.sort_by_cached_key(|&index| {
        (
            found[index].discovery.input.spare.is_some(),
            found[index].case(profiles).to_string().len(),
        )
    });
    let mut seen = HashSet::new();
    order.retain(|&index| {
        agenda.marks_known && !found[index].is_known(&known) && seen.insert(found[index].identity())
    });
    let mut marked: std::collections::HashMap<_, _> = order
        .iter()
        .copied()
        .zip(parallel::map(&order, threads, |&index| found[index].marked(profiles)))
        .collect();
    for (index, found) in found.into_iter().enumerate() {
        let (case, is_known, cause) = (found.case(profiles), found.is_known(&known), found.cause());
        let profile = found.own[found.discovery.profile];
        let Discovery { input, failure, .. } = found.discovery;
        let (profile, is_short_of_room, marked) =
            (profiles[profile].name.clone(), input.spare.is_some(), marked.remove(&index));
        reports[found.target].findings.push(DiscoveredCase {
            cause,
            profile,
            is_short_of_room,
            is_known,
            case,
            marked,
            failure,
        });
    }
    Ok(Exploration {
        targets: reports,
        is_guided: bench.traced().all(|build| build.built.is_guided),
        has_unguarded_heap: bench.traced().all(|build| build.built.has_unguarded_heap()),
        outdated: known.outdated,
    })
}

/// Where a function's stack goes. If it cannot be called, its first round will say why.
fn placement(
    roster: &Roster<'_>,
    index: usize,
    stations: Vec<bench::Station<'_>>,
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

/// A discovery, and what it was made in.
struct Found<'a> {
    target: usize,
    explored: &'a Explored<'a>,
    /// The indexes of the profiles that have the target.
    own: Vec<usize>,
    /// Those of all the target's calls.
    side_effects: SideEffects,
    discovery: Discovery,
}

impl Found<'_> {
    fn cause(&self) -> Cause {
        cause_in(self.explored.name(), &self.discovery.failure)
    }

    fn identity(&self) -> (usize, Fault, u8) {
        let Discovery { profile, failure, .. } = &self.discovery;
        (self.own[*profile], fault_in(self.explored.name(), failure), failure.symptoms().spread())
    }

    fn is_known(&self, known: &KnownCauses) -> bool {
        known.has(self.own[self.discovery.profile], self.explored.name(), &self.discovery.failure)
    }

    fn case(&self, profiles: &[Profile]) -> Case {
        let Discovery { input, failure, .. } = &self.discovery;
        let when = if input.spare.is_some() { " when short of room" } else { "" };
        let (name, harm) = (self.explored.name(), failure.symptoms().harm);
        let name = if self.explored.target().shape().is_for_libose {
            format!("{name} {harm}{when}")
        } else {
            format!("{name} {harm:#}")
        };
        let case = self
            .explored
            .plain_case(input, Some(failure))
            .renamed(name)
            .confined_for(self.side_effects);
        let is_lacking = |(index, _): &(usize, &Profile)| {
            matches!(self.explored, Explored::Function(_)) && !self.own.contains(index)
        };
        case.skipped_in(
            profiles.iter().enumerate().filter(is_lacking).map(|(_, profile)| &*profile.name),
            "this profile does not define the function",
        )
    }

    /// It may pass in another profile, or fail in another way.
    fn marked(&self, profiles: &[Profile]) -> Case {
        let Discovery { profile: own, input, failure } = &self.discovery;
        let kind = |(index, &profile): (usize, &usize)| {
            let other = || self.explored.target().run_alone(index, input).ok()??.failure;
            let failure = if index == *own { Some(failure.clone()) } else { other() };
            (&*profiles[profile].name, failure.map(|failure| failure.cause()))
        };
        let reason = format!("a fault in {}", self.cause().function.unwrap_or_default());
        self.case(profiles)
            .known_to_fail(&reason, &Vec::from_iter(self.own.iter().enumerate().map(kind)))
    }
}
