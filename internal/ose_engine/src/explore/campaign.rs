//! The exploration of one function, round by round.

use std::collections::BTreeSet;
use std::time::Instant;

use ose_ctosc::Packet;

use super::find_placement::find_placement;
use super::oracle::{Discovery, Sign, StandardChecks};
use super::stacks::Stacks;
use super::{CallError, Placement, Target};
use crate::limits::{ENOUGH_TESTED, MAX_SERIES_LEN};
use crate::search::{Pursued, Search};
use crate::{Harm, Symptom};

/// Rounds start small, so that the corpus fills early, and double from there.
const FIRST_ROUND: usize = 64;

/// What has become of a function's inputs.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// How many it was called on, in every profile that they were for.
    pub inputs: usize,
    /// How many of those the contract profile took with no abort, status or harm.
    pub accepted: usize,
    /// How many of them returned or did harm, and so were put to the test.
    pub tested: usize,
    /// How many seemed to do harm among others, and did none alone.
    pub unconfirmed: usize,
    /// The smallest input for each symptom in each profile, the worst first.
    pub discoveries: Vec<Discovery>,
    /// The first stack that it accepted.
    pub example: Option<Packet>,
    /// How much of a count of inputs it has used.
    pub spent: usize,
    pub(super) last_round_len: usize,
}

impl Progress {
    /// Whether so few inputs were put to the test that finding nothing means nothing.
    pub fn is_hardly_explored(&self) -> bool {
        self.tested < ENOUGH_TESTED
    }

    /// Adds what another campaign on the same function found.
    pub fn merge(&mut self, other: Self) {
        self.inputs += other.inputs;
        self.accepted += other.accepted;
        self.tested += other.tested;
        self.unconfirmed += other.unconfirmed;
        self.example = self.example.take().or(other.example);
        other.discoveries.into_iter().for_each(|discovery| self.add(discovery));
    }

    fn add(&mut self, new: Discovery) {
        self.discoveries.push(new);
        self.discoveries.sort_by_cached_key(|each| {
            (each.symptoms.harm, each.profile, each.is_short_of_room, each.stack.to_string().len())
        });
        let mut seen = BTreeSet::new();
        self.discoveries.retain(|each| {
            let is_new = |&symptom: &Symptom| seen.insert((each.profile, symptom));
            each.symptoms.each().filter(is_new).count() > 0
        });
    }
}

/// The state of the search. With no deadline, a seed always leads to the same discoveries.
pub struct Campaign {
    /// What it has done so far.
    pub progress: Progress,
    /// `None` until the first round has found out.
    pub placement: Option<Placement>,
    takes_a_vm: bool,
    stacks: Stacks,
    search: Search<Sign>,
}

impl Campaign {
    /// Unless the function is known to take a VM, its own behaviour decides.
    pub fn new(seed: u64, takes_a_vm: bool) -> Self {
        Self {
            progress: Progress::default(),
            placement: None,
            takes_a_vm,
            stacks: Stacks::new(seed),
            search: Search::default(),
        }
    }

    /// One round of at most `most` inputs. It is cut short at `deadline`, or when `is_interrupted`.
    ///
    /// # Errors
    ///
    /// The function could not be called.
    pub fn advance(
        &mut self,
        target: &dyn Target,
        most: usize,
        deadline: Option<Instant>,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<(), CallError> {
        let is_time =
            || is_interrupted() || deadline.is_some_and(|deadline| Instant::now() > deadline);
        let placement = match self.placement {
            Some(placement) => placement,
            None => find_placement(target, self.takes_a_vm, is_interrupted)?,
        };
        self.placement = Some(placement);
        let progress = &mut self.progress;
        self.stacks.may_cut_room = placement == Placement::Context;
        self.stacks.round_len =
            (2 * progress.last_round_len).clamp(FIRST_ROUND, MAX_SERIES_LEN).min(most);
        let mut oracle =
            StandardChecks { target, placement, progress, is_time: &is_time, is_interrupted };
        for pursued in self.search.round(&mut self.stacks, &mut oracle)? {
            match pursued {
                Pursued::Found(discovery) => self.progress.add(discovery),
                // A call that was only slow is no sign of state.
                Pursued::Unconfirmed(sign) if sign.symptom.harm == Harm::Hangs => {}
                Pursued::Unconfirmed(_) => self.progress.unconfirmed += 1,
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Campaign {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Campaign").field("progress", &self.progress).finish_non_exhaustive()
    }
}
