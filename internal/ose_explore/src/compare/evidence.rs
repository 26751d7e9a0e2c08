//! What came of the inputs that ran each changed statement.

use std::collections::{BTreeSet, HashMap};

use ose_engine::isolation::Mark;

use super::ChangeSearch;
use super::groups::ComparedTarget;
use crate::account::entry::{Entry, EntryId, Statement};
use crate::account::marks::EVERYWHERE;
use crate::run::schedule::Job;

/// What two builds have made of one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Both returned the same.
    Alike,
    ThrewAlike,
    /// They differ in a way that breaks no caller.
    Improved,
    /// They differ in a way that could, and the author has accepted that or not.
    Accepted,
    Differs,
    /// The old revision lacks the target, and today's has returned, or thrown.
    HasNoOld,
    ThrewWithNoOld,
    /// A part of the result could not be read.
    Unread,
    /// The call has sent or written something, or tried to, which no result has.
    WentOutside,
    /// A build disagreed with itself, and what was steady is alike.
    Unsteady,
    BothHarm,
    BothAbort,
}

impl Outcome {
    pub const ALL: [Self; 12] = [
        Self::Alike,
        Self::ThrewAlike,
        Self::Improved,
        Self::Accepted,
        Self::Differs,
        Self::HasNoOld,
        Self::ThrewWithNoOld,
        Self::Unread,
        Self::WentOutside,
        Self::Unsteady,
        Self::BothHarm,
        Self::BothAbort,
    ];
}

/// What came of the inputs that ran one block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    /// A bit for each outcome that one has had.
    outcomes: u16,
    pub runs: u32,
    /// How many were compared in full, by how their calls ended.
    pub returned: u32,
    pub threw: u32,
}

impl Tally {
    fn of(outcome: Outcome) -> Self {
        use Outcome::*;
        Self {
            outcomes: 1 << outcome as u16,
            runs: 1,
            returned: matches!(outcome, Alike | Improved | Accepted | Differs | HasNoOld).into(),
            threw: matches!(outcome, ThrewAlike | ThrewWithNoOld).into(),
        }
    }

    fn add(&mut self, other: Self) {
        self.outcomes |= other.outcomes;
        self.runs = self.runs.saturating_add(other.runs);
        self.returned = self.returned.saturating_add(other.returned);
        self.threw = self.threw.saturating_add(other.threw);
    }
}

#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// By mark.
    tallies: Vec<Tally>,
    /// How many inputs have had each outcome.
    counts: [usize; Outcome::ALL.len()],
    /// Those on the way to a difference that both loads have shown among other calls, and not alone.
    pub differ_only_in_a_series: BTreeSet<EntryId>,
}

impl Evidence {
    pub fn add(&mut self, marks: &[Mark], outcome: Outcome) {
        self.counts[outcome as usize] += 1;
        for &Mark(mark) in marks.iter().chain([&EVERYWHERE]) {
            self.tally(mark.into()).add(Tally::of(outcome));
        }
    }

    fn tally(&mut self, index: usize) -> &mut Tally {
        self.tallies.resize(self.tallies.len().max(index + 1), Tally::default());
        &mut self.tallies[index]
    }

    fn merge(&mut self, other: &Self) {
        other.tallies.iter().enumerate().for_each(|(index, &more)| self.tally(index).add(more));
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.differ_only_in_a_series.extend(&other.differ_only_in_a_series);
    }

    pub fn at(&self, Mark(mark): Mark) -> Tally {
        self.tallies.get(usize::from(mark)).copied().unwrap_or_default()
    }

    pub fn has(&self, mark: Mark, outcome: Outcome) -> bool {
        self.at(mark).outcomes & 1 << outcome as u16 != 0
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.counts[outcome as usize]
    }
}

/// That of a whole search.
#[derive(Default)]
pub(crate) struct AllEvidence<'a> {
    pub of_all: Evidence,
    /// That of the drafts of each function, by the name that its code has.
    pub of_drafts: HashMap<&'a str, Evidence>,
}

impl<'a> AllEvidence<'a> {
    /// There is a job for each of `targets`.
    pub fn of(targets: &'a [ComparedTarget<'_>], jobs: &[Job<'_, ChangeSearch>]) -> Self {
        let mut all = Self::default();
        for (target, job) in targets.iter().zip(jobs) {
            all.of_all.merge(&job.search.evidence);
            if let Some(draft) = target.new.first.draft() {
                all.of_drafts.entry(&draft.code.name).or_default().merge(&job.search.evidence);
            }
        }
        all
    }

    /// A caller may drop what a function returns, so for that only its own drafts count.
    pub fn that_counts_for(&self, entry: &Entry, statement: &Statement) -> &Evidence {
        let own = entry.symbols.iter().find_map(|name| self.of_drafts.get(name.as_str()));
        own.filter(|_| statement.is_a_return).unwrap_or(&self.of_all)
    }
}
