//! What exploring found, as cases.

use ose_cases::Case;
use ose_engine::isolation::SideEffects;
use ose_engine::screening::{CallError, Placement};
use ose_engine::{Cause, Failure};

use super::doubts::Doubt;
use crate::run::schedule::Job;
use crate::run::stats::Stats;
use crate::targets::harness::Explored;
use crate::targets::library_function::steering_case;

/// One function or case, once it has been explored.
#[derive(Debug)]
pub struct TargetReport {
    /// Its name.
    pub name: String,
    /// What it was given.
    pub takes: Takes,
    /// How many inputs it was called on.
    pub inputs: usize,
    /// How many of those returned or did harm.
    pub tested: usize,
    /// How many of those the contract profile took with no abort, status or harm.
    pub accepted: usize,
    /// What its calls tried to do outside their process.
    pub side_effects: SideEffects,
    /// The share of a function's own lines that ran, if that is known.
    pub covered: Option<f64>,
    /// One for each cause in each profile, the worst first.
    pub findings: Vec<DiscoveredCase>,
    /// What it means that there are none.
    pub thoroughness: Thoroughness,
    /// Whether a baseline lets that pass.
    pub doubt: Doubt,
}

/// What a target's inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Takes {
    /// Stacks in a context.
    Context,
    /// The registers of a VM.
    Vm,
    /// The values of a case's `any`.
    Values,
}

/// How far a target's lack of findings can be trusted.
#[derive(Debug)]
pub enum Thoroughness {
    /// Enough inputs put it to the test, and it behaved the same alone as among others.
    Explored,
    /// Too few did. For a function there is a case that, once edited, would give it more.
    HardlyExplored(Option<Case>),
    /// It failed among other calls in one process, and not alone.
    KeepsState,
    /// It could not be called, for this reason.
    NotCalled(CallError),
}

/// An input within the contract on which a target fails.
#[derive(Debug)]
pub struct DiscoveredCase {
    /// It always names a function: with no site, the target.
    pub cause: Cause,
    /// The profile in which it was confirmed.
    pub profile: String,
    /// With plenty of free space it does not fail so.
    pub is_short_of_room: bool,
    /// A known case has the same cause.
    pub is_known: bool,
    /// The smallest case that shows it, named after the target.
    pub case: Case,
    /// The known cases that would excuse it, if the agenda asked for those and no other finding's do.
    pub marked: Vec<Case>,
    /// Why a known case with its cause does not excuse it.
    pub note: Option<String>,
    /// Why that case fails.
    pub failure: Failure,
}

impl TargetReport {
    /// It has no findings yet. `jobs` are all those of the target.
    pub(crate) fn new<S>(
        explored: &Explored<'_>,
        jobs: &[Job<'_, S>],
        may_keep_state: bool,
        covered: Option<f64>,
    ) -> (Self, Stats) {
        let mut stats = Stats::default();
        jobs.iter().for_each(|job| stats.merge(job.campaign.stats()));
        let function = if let Explored::Function(target) = explored { Some(target) } else { None };
        let thoroughness = match jobs.iter().find_map(|job| job.error.clone()) {
            Some(why) => Thoroughness::NotCalled(why),
            None if may_keep_state => Thoroughness::KeepsState,
            None if stats.is_hardly_explored() => Thoroughness::HardlyExplored(
                function.map(|target| steering_case(target, stats.example.as_ref())),
            ),
            None => Thoroughness::Explored,
        };
        let takes = function.map_or(Takes::Values, |target| {
            if target.placement == Placement::Context { Takes::Context } else { Takes::Vm }
        });
        let Stats { inputs, tested, accepted, side_effects, .. } = stats;
        (
            Self {
                name: explored.name().into(),
                takes,
                inputs,
                tested,
                accepted,
                side_effects,
                covered,
                findings: Vec::new(),
                thoroughness,
                doubt: Doubt::Unrecordable,
            },
            stats,
        )
    }
}
