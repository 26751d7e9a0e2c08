//! The inputs on which a target has been seen to fail.

use std::collections::{BTreeMap, BTreeSet};

use ose_engine::screening::CallError;
use ose_engine::{Cause, Failure, Harm};

use super::wrong_results::WrongResults;
use crate::inputs::Input;
use crate::targets::Target;

/// An input within the contract on which a target fails, alone and in a new process.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// Its index among the target's.
    pub profile: usize,
    pub input: Input,
    /// The explanation, with its site.
    pub failure: Failure,
}

impl Discovery {
    /// Runs `input` alone, and once more to see where it fails. `None` if it does not fail.
    pub(crate) fn of(
        target: &dyn Target,
        profile: usize,
        input: &Input,
    ) -> Result<Option<Self>, CallError> {
        let Some(failure) = target.run_alone(profile, input)?.failure else { return Ok(None) };
        let site = target.locate(profile, input, &failure);
        Ok(Some(Self { profile, input: input.clone(), failure: failure.at(site) }))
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
    /// How many inputs seemed to do harm among others, and did none alone.
    pub(crate) unconfirmed: usize,
    /// By profile.
    pub(crate) wrong_results: BTreeMap<usize, WrongResults>,
}

impl Discoveries {
    /// Whether the target seemed to do harm that it does not do alone. A stray access accounts for
    /// that, since what it meets differs from one process to the next.
    pub fn may_keep_state(&self) -> bool {
        self.unconfirmed > 0 && self.smallest.iter().all(|it| it.failure.harm() > Harm::Crashes)
    }

    /// Of two with the same causes it keeps the one with room, and then the smaller.
    pub(crate) fn add(&mut self, new: Vec<Discovery>) {
        if new.is_empty() {
            return;
        }
        self.smallest.extend(new);
        self.smallest.sort_by_cached_key(|Discovery { profile, input, failure }| {
            (failure.harm(), *profile, input.is_short_of_room(), input.size())
        });
        let mut seen = BTreeSet::new();
        self.smallest.retain(|discovery| seen.insert(discovery.causes()));
    }

    /// Adds those of another campaign on the same target.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.add(other.smallest.clone());
        self.unconfirmed += other.unconfirmed;
        for (profile, wrong) in &other.wrong_results {
            self.wrong_results.entry(*profile).or_default().merge(wrong);
        }
    }
}
