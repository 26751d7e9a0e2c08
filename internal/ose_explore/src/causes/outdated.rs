//! Cases of a baseline that are no longer true, and what they should say.

use std::path::PathBuf;

use ose_cases::syntax::KnownFailure;
use ose_cases::{Case, CaseFailure, CaseFile, CaseStatus};
use ose_engine::Harm;

use crate::targets::CONTRACT;

/// How a known case has fared in one profile.
pub(crate) struct KnownRun {
    /// Its index among the project's.
    pub profile: usize,
    pub marker: KnownFailure,
    pub status: CaseStatus,
}

/// A case that does not fail, or not as it says.
#[derive(Debug)]
pub struct Outdated {
    /// The file that it is in.
    pub path: PathBuf,
    /// One for each profile in which that is so.
    pub sentences: Vec<String>,
    pub case: Case,
    /// What saving a baseline does to it.
    pub update: Update,
}

/// How to bring a case up to date.
#[derive(Debug)]
pub enum Update {
    /// A person wrote it, and so must change it.
    Leave,
    /// Its fault is mended.
    Remove,
    /// It still fails in some profile, as this says.
    Replace(Case),
}

impl Outdated {
    /// `None` if `case` has failed as it says in each of `runs`. For a function that is explored by
    /// itself, an abort in the contract means that the input is refused.
    pub(crate) fn of(
        file: &CaseFile,
        case: &Case,
        is_of_a_function: bool,
        runs: &[KnownRun],
        profiles: &[&str],
    ) -> Option<Self> {
        let sentence = |run: &KnownRun| {
            let failure = run.failure()?;
            let profile = profiles[run.profile];
            let place = format!("{}:{} ({profile})", file.source.label(), case.line);
            let advice = format!("; if it is right to, write `in {profile} expect abort`");
            let advice = if run.now_aborts() { &advice } else { "" };
            Some(format!("{place} excuses nothing: {}{advice}", failure.summary()))
        };
        let sentences = Vec::from_iter(runs.iter().filter_map(sentence));
        if sentences.is_empty() {
            return None;
        }
        let is_refused =
            is_of_a_function && runs.iter().any(|run| run.profile == CONTRACT && run.now_aborts());
        let marker = |index| runs.iter().find(|run| run.profile == index)?.true_marker();
        let markers =
            Vec::from_iter(profiles.iter().enumerate().map(|(index, &name)| (name, marker(index))));
        let update = if runs.iter().any(|run| run.marker.culprit().is_none()) {
            Update::Leave
        } else if is_refused || markers.iter().all(|(_, marker)| marker.is_none()) {
            Update::Remove
        } else {
            Update::Replace(case.clone().known_to_fail(&markers))
        };
        Some(Self { path: file.source.path.clone(), sentences, case: case.clone(), update })
    }
}

impl KnownRun {
    fn failure(&self) -> Option<&CaseFailure> {
        if let CaseStatus::Failed(failure) = &self.status { Some(failure) } else { None }
    }

    fn now_aborts(&self) -> bool {
        self.failure().and_then(CaseFailure::harm) == Some(Harm::Aborts)
    }

    /// `None` if it passes.
    fn true_marker(&self) -> Option<KnownFailure> {
        let Some(failure) = self.failure() else { return Some(self.marker.clone()) };
        if failure.is_mended {
            return None;
        }
        let blamed = failure.site().map(|site| &*site.frame().function);
        Some(KnownFailure::saved(blamed.or(self.marker.culprit())?, failure.first()?))
    }
}
