//! What came of the inputs that ran each changed statement.

use std::collections::BTreeSet;

use ose_engine::isolation::Mark;

use crate::account::entry::EntryId;
use crate::account::marks::EVERYWHERE;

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

#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// For each mark, a bit for each outcome that an input with it has had.
    outcomes: Vec<u16>,
    /// How many inputs have had each outcome.
    counts: [usize; Outcome::ALL.len()],
    /// Those on the way to a difference that both loads have shown among other calls, and not alone.
    pub differ_only_in_a_series: BTreeSet<EntryId>,
}

impl Evidence {
    pub fn add(&mut self, marks: &[Mark], outcome: Outcome) {
        self.counts[outcome as usize] += 1;
        marks
            .iter()
            .chain([&EVERYWHERE])
            .for_each(|&mark| *self.bits(mark.0.into()) |= 1 << outcome as u16);
    }

    fn bits(&mut self, index: usize) -> &mut u16 {
        self.outcomes.resize(self.outcomes.len().max(index + 1), 0);
        &mut self.outcomes[index]
    }

    pub fn merge(&mut self, other: &Self) {
        other.outcomes.iter().enumerate().for_each(|(index, bits)| *self.bits(index) |= bits);
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.differ_only_in_a_series.extend(&other.differ_only_in_a_series);
    }

    pub fn has(&self, Mark(mark): Mark, outcome: Outcome) -> bool {
        self.outcomes.get(usize::from(mark)).is_some_and(|bits| bits & 1 << outcome as u16 != 0)
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.counts[outcome as usize]
    }
}
