//! The inputs on which a target has been seen to fail.

use std::collections::{BTreeMap, BTreeSet};

use ose_engine::screening::{Behaviour, CallError};
use ose_engine::{Cause, Failure, Harm, Symptoms};

use super::blame::{Blame, FailedCall};
use super::wrong_results::WrongResults;
use crate::inputs::Input;
use crate::targets::ordinary::Family;
use crate::targets::{CONTRACT, Target};

/// An input within the contract on which a target fails, alone and in a new process.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// Its index among the target's.
    pub profile: usize,
    pub input: Input,
    /// The explanation, with its site.
    pub failure: Failure,
    pub(crate) blame: Blame,
    pub(crate) family: Family,
    /// What screening makes of it, which may be less than it shows alone.
    pub(crate) seen_as: Symptoms,
    pub(crate) is_shrunk: bool,
}

impl Discovery {
    /// For an input that screening has `seen_as` failing. `None` if it does not fail alone, or if the
    /// contract does not take it.
    pub(crate) fn of_suspect(
        target: &dyn Target,
        profile: usize,
        input: &Input,
        seen_as: Symptoms,
    ) -> Result<Option<Self>, CallError> {
        if profile != CONTRACT {
            let in_contract = target.run_alone(CONTRACT, input)?.behaviour;
            if in_contract == Behaviour::Skipped || in_contract.is_refusal() {
                return Ok(None);
            }
        }
        Ok(Self::of(target, profile, input)?.map(|found| Self { seen_as, ..found }))
    }

    /// Runs `input` alone, and once more to see where it fails. `None` if it does not fail.
    pub(crate) fn of(
        target: &dyn Target,
        profile: usize,
        input: &Input,
    ) -> Result<Option<Self>, CallError> {
        let seen = target.run_alone(profile, input)?;
        let Some(failure) = seen.failure else { return Ok(None) };
        let site = target.locate(profile, input, &failure);
        let failure = failure.at(site);
        let blame = Blame::of(
            target,
            &FailedCall { profile, input, failure: &failure, side_effects: seen.side_effects },
        )?;
        Ok(Some(Self {
            profile,
            input: input.clone(),
            seen_as: failure.symptoms(),
            is_shrunk: false,
            failure,
            blame,
            family: Family::of(target, input),
        }))
    }

    /// Whether `excused` shows that this may be its caller's fault after all.
    pub(crate) fn is_explained_by(&self, excused: &Self) -> bool {
        match (self.blame, excused.blame) {
            (Blame::LikelyLibrary, Blame::Caller) => true,
            (Blame::LikelyAccessor, Blame::Caller) => {
                self.family.sort == excused.family.sort
                    && Cause::of(&self.failure) == Cause::of(&excused.failure)
            }
            _ => false,
        }
    }

    /// Whether it needs little free space to fail. A draft's twins differ from an ordinary input only
    /// in their room.
    pub(crate) fn is_short_of_room(&self, target: &dyn Target) -> bool {
        let has_an_image = target.draft().is_some_and(|it| it.terms.has_an_image);
        self.input.is_short_of_room()
            || has_an_image && self.blame.rests_on_twins() && self.family.is_ordinary
    }

    /// Discoveries with the same profile and causes are one.
    pub(crate) fn causes(&self) -> (usize, BTreeSet<Cause>) {
        (self.profile, Cause::all_of(&self.failure))
    }
}

/// All that is known against one target.
#[derive(Debug, Default)]
pub struct Discoveries {
    /// The smallest input for each cause in each profile, the worst first.
    pub smallest: Vec<Discovery>,
    /// Those that are not the library's fault, or may not be.
    pub(crate) excused: Vec<Discovery>,
    /// How many inputs seemed to do harm among others, and did none alone.
    pub(crate) unconfirmed: usize,
    /// By profile.
    pub(crate) wrong_results: BTreeMap<usize, WrongResults>,
}

impl Discoveries {
    /// Whether the target seemed to do harm that it does not do alone. A stray access accounts for
    /// that, since what it meets differs from one process to the next.
    pub fn may_keep_state(&self) -> bool {
        let mut all = self.smallest.iter().chain(&self.excused);
        self.unconfirmed > 0 && all.all(|it| it.failure.harm() > Harm::Crashes)
    }

    /// Of two findings with the same causes it keeps the one with room, and then the simpler.
    pub(crate) fn add(&mut self, new: Vec<Discovery>) {
        if new.is_empty() {
            return;
        }
        let (findings, others): (Vec<_>, _) =
            new.into_iter().partition(|it| it.blame.is_a_finding());
        others.iter().for_each(|found| self.excuse(found));
        self.smallest.extend(Vec::from_iter(findings.into_iter().filter(|it| !self.excuses(it))));
        self.smallest.sort_by_cached_key(
            |Discovery { profile, input, failure, is_shrunk, .. }| {
                (failure.harm(), *profile, input.is_short_of_room(), !is_shrunk, input.size())
            },
        );
        let mut seen = BTreeSet::new();
        // One that may yet be explained must not take the place of another that will not be.
        let sort = |it: &Discovery| (it.blame == Blame::LikelyAccessor).then_some(it.family.sort);
        self.smallest.retain(|discovery| seen.insert((discovery.causes(), sort(discovery))));
    }

    /// Whether a discovery that was excused explains `found`.
    fn excuses(&self, found: &Discovery) -> bool {
        self.excused.iter().any(|excused| found.is_explained_by(excused))
    }

    /// Keeps `found` if it is the first of its kind, and drops what it explains.
    fn excuse(&mut self, found: &Discovery) {
        let kind = |it: &Discovery| (it.blame, it.family.sort, it.causes());
        if self.excused.iter().all(|old| kind(old) != kind(found)) {
            self.smallest.retain(|it| !it.is_explained_by(found));
            self.excused.push(found.clone());
        }
    }

    /// Adds those of another campaign on the same target.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.add([&other.excused[..], &other.smallest].concat());
        self.unconfirmed += other.unconfirmed;
        for (profile, wrong) in &other.wrong_results {
            self.wrong_results.entry(*profile).or_default().merge(wrong);
        }
    }
}
