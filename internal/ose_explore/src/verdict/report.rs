//! What came of one function or case.

use ose_cases::Case;
use ose_engine::screening::CallError;
use serde::Serialize;

use super::doubts::Doubt;
use super::drafted::Need;
use crate::causes::findings::CaseFinding;
use crate::observation::lines::LineCoverage;
use crate::run::schedule::Job;
use crate::run::stats::Stats;
use crate::targets::CONTRACT;
use crate::targets::library_target::{LibraryTarget, Takes};

/// A function with no more than this share of its lines run is not called clean.
const HALF: f64 = 0.5;

#[derive(Debug)]
pub struct TargetReport {
    pub name: String,
    pub takes: Takes,
    /// Its calls were drafted from its signature.
    pub is_drafted: bool,
    pub stats: Stats,
    /// The share of a function's own lines that ran, if that is known.
    pub covered: Option<f64>,
    /// One for each cause in each profile, the worst first.
    pub findings: Vec<CaseFinding>,
    /// What it means that there are no more.
    pub thoroughness: Thoroughness,
    /// Whether a baseline lets that pass.
    pub doubt: Doubt,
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
    /// It has no draft, or none that can speak for it. That alone does not fail a run.
    NeedsACase(Need),
    NotCalled(CallError),
}

/// A target's findings and thoroughness, in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TargetStatus {
    Failed,
    KnownFailure,
    Clean,
    PartlyExplored,
    HardlyExplored,
    KeepsState,
    NeedsACase,
    NotCalled,
}

impl TargetReport {
    /// It has no findings yet. `jobs` are all those of `target`, and `coverage` that of each profile.
    pub(crate) fn new<S>(
        target: &dyn LibraryTarget,
        jobs: &[Job<'_, S>],
        may_keep_state: bool,
        coverage: &[LineCoverage<'_>],
    ) -> Self {
        let mut stats = Stats::default();
        jobs.iter().for_each(|job| stats.merge(job.campaign.stats()));
        let thoroughness = match jobs.iter().find_map(|job| job.error.clone()) {
            Some(why) => Thoroughness::NotCalled(why),
            None if may_keep_state => Thoroughness::KeepsState,
            None if stats.is_hardly_explored() => {
                Thoroughness::HardlyExplored(target.steering_case(stats.example.as_ref()))
            }
            None => Thoroughness::Explored,
        };
        let function = match target.takes() {
            Takes::Context | Takes::Vm => Some(target.name()),
            Takes::Values => target.draft().map(|draft| &*draft.code.name),
        };
        // Its lines may have run for others, which says nothing of its own inputs.
        let function = function.filter(|_| stats.inputs > 0);
        let covered = function.and_then(|it| coverage[target.profiles()[CONTRACT]].share_of(it));
        Self {
            name: target.name().into(),
            takes: target.takes(),
            is_drafted: target.draft().is_some(),
            stats,
            covered,
            findings: Vec::new(),
            thoroughness,
            doubt: Doubt::Unrecordable,
        }
    }

    pub fn status(&self) -> TargetStatus {
        match self.thoroughness {
            _ if self.findings.iter().any(|finding| !finding.is_known) => TargetStatus::Failed,
            Thoroughness::Explored if !self.findings.is_empty() => TargetStatus::KnownFailure,
            Thoroughness::Explored if self.covered.is_some_and(|share| share <= HALF) => {
                TargetStatus::PartlyExplored
            }
            Thoroughness::Explored => TargetStatus::Clean,
            Thoroughness::HardlyExplored(_) => TargetStatus::HardlyExplored,
            Thoroughness::KeepsState => TargetStatus::KeepsState,
            Thoroughness::NeedsACase(_) if !self.findings.is_empty() => TargetStatus::KnownFailure,
            Thoroughness::NeedsACase(_) => TargetStatus::NeedsACase,
            Thoroughness::NotCalled(_) => TargetStatus::NotCalled,
        }
    }

    /// Whether it may have any fault, for all that is known. A known finding does not make up for
    /// the inputs that were never tried.
    pub fn is_doubtful(&self) -> bool {
        use TargetStatus::*;
        matches!(self.status(), HardlyExplored | KeepsState | NotCalled)
    }

    /// Whether nothing is known of it that could make a run pass.
    pub(crate) fn is_unchecked(&self) -> bool {
        self.is_doubtful() || self.status() == TargetStatus::NeedsACase
    }

    /// Why it needs a case, if it does.
    pub fn need(&self) -> Option<&Need> {
        if let Thoroughness::NeedsACase(need) = &self.thoroughness { Some(need) } else { None }
    }

    pub fn has_known_doubt(&self) -> bool {
        matches!(self.doubt, Doubt::Known)
    }

    /// Whether it is doubtful, and the baseline does not let that pass.
    pub fn has_new_doubt(&self) -> bool {
        self.is_doubtful() && !self.has_known_doubt()
    }

    pub(crate) fn why_not_called(&self) -> Option<String> {
        let Thoroughness::NotCalled(why) = &self.thoroughness else { return None };
        Some(format!("{} could not be called: {why}", self.name))
    }
}
