//! How what a call does differs from what it did.

use std::collections::BTreeSet;

use ose_engine::screening::Behaviour;
use ose_engine::{Harm, Symptoms};
use serde::Serialize;

use super::steady::PartDifference;
use crate::account::entry::EntryId;
use crate::inputs::Input;
use crate::observation::Observation;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// It does harm that it did not do.
    NowFails,
    /// It returns or throws something else.
    Result,
    /// It aborts, and came back.
    NowAborts,
    /// It comes back, and aborted.
    NowAccepts,
    /// It did harm, and does none.
    Mended,
}

/// What is left by a call that has returned or thrown.
#[derive(Clone, Copy)]
struct Left {
    result: u64,
    damage: Option<Symptoms>,
    has_leaked: bool,
}

impl Left {
    fn by(behaviour: Behaviour) -> Option<Self> {
        match behaviour {
            Behaviour::Returned { result, damage, has_leaked, .. } => {
                Some(Self { result, damage, has_leaked })
            }
            Behaviour::Threw { result, has_leaked } => {
                Some(Self { result, damage: None, has_leaked })
            }
            _ => None,
        }
    }

    fn is_harmless(self) -> bool {
        self.damage.is_none() && !self.has_leaked
    }

    /// A bundle that was malformed or misplaced cannot be mended and stay the same.
    fn has_sound_bundles(self) -> bool {
        self.damage.is_none_or(Symptoms::spares_bundles)
    }

    fn does_more_damage_than(self, old: Self) -> bool {
        match (old.damage, self.damage) {
            (Some(was), Some(is)) => is.harm != was.harm || is.spread() & !was.spread() != 0,
            (was, is) => is.is_some() && was.is_none(),
        }
    }
}

impl Change {
    /// `None` if they are alike, or tell nothing.
    pub(crate) fn between(old: Behaviour, new: Behaviour) -> Option<Self> {
        use Behaviour::{Aborted, Failed, Skipped};
        let has_returned = |it: Symptoms| matches!(it.harm, Harm::InvalidImage | Harm::TouchesMore);
        match (old, Left::by(old), new, Left::by(new)) {
            (_, Some(was), _, Some(is)) => Self::between_results(was, is),
            (Skipped, ..) | (.., Skipped, _) | (Aborted, _, Aborted, _) => None,
            (Failed(was), _, Aborted, _) if has_returned(was) => Some(Self::NowAborts),
            (Failed(_), _, Aborted, _) => Some(Self::Mended),
            (Failed(_), _, _, is) => is.filter(|it| it.is_harmless()).map(|_| Self::Mended),
            (_, _, Aborted, _) => Some(Self::NowAborts),
            (Aborted, _, _, Some(is)) if is.is_harmless() => Some(Self::NowAccepts),
            _ => Some(Self::NowFails),
        }
    }

    fn between_results(old: Left, new: Left) -> Option<Self> {
        let is_alike = old.result == new.result;
        if new.has_leaked && !old.has_leaked
            || new.does_more_damage_than(old) && (is_alike || old.has_sound_bundles())
        {
            Some(Self::NowFails)
        } else if new.is_harmless() && !old.is_harmless() && (is_alike || !old.has_sound_bundles())
        {
            Some(Self::Mended)
        } else {
            (!is_alike).then_some(Self::Result)
        }
    }

    /// Whether it could break a caller.
    pub(crate) fn is_breaking(self) -> bool {
        self <= Self::NowAborts
    }
}

/// A change of behaviour, and the changes of code that it may come from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChangeSignature {
    pub change: Change,
    /// Its index among the target's.
    pub profile: usize,
    /// Those of which either build ran a changed statement.
    pub reached: BTreeSet<EntryId>,
    /// The author has named its target, or all that it has reached.
    pub is_named: bool,
    /// Those of the new build.
    pub symptoms: Option<Symptoms>,
    /// An old fault may look like a new one, so each new way to it is a lead with a number of its own.
    pub lead: Option<usize>,
}

impl ChangeSignature {
    /// Whether it is the same change, by no code that `other` does not run too.
    pub fn is_within(&self, other: &Self) -> bool {
        self.change == other.change
            && self.is_named == other.is_named
            && self.reached.is_subset(&other.reached)
    }
}

/// An input on which two builds differ, alone and in new processes.
#[derive(Clone, Debug)]
pub(crate) struct DifferingInput {
    pub signature: ChangeSignature,
    pub input: Input,
    /// `None` if the old revision lacks the target.
    pub old: Option<Observation>,
    pub new: Observation,
    /// Those of the results, if both builds came back.
    pub parts: Vec<PartDifference>,
    /// The baseline has each cause of its harm, to which the change only leads.
    pub is_an_old_fault: bool,
}

impl DifferingInput {
    /// Whether the changed code that this runs is enough to account for `other`. What runs none
    /// accounts only for its like.
    pub fn explains(&self, other: &ChangeSignature) -> bool {
        let own = &self.signature;
        own.is_within(other)
            && own.reached.is_empty() == other.reached.is_empty()
            && (!self.is_an_old_fault || own.symptoms == other.symptoms && other.lead.is_none())
    }

    /// Whether an author may say that it is meant. New harm never is.
    pub fn can_be_accepted(&self) -> bool {
        matches!(self.signature.change, Change::Result | Change::NowAborts) || self.is_an_old_fault
    }

    pub fn is_accepted(&self) -> bool {
        self.signature.is_named && self.can_be_accepted()
    }

    pub fn fails(&self) -> bool {
        self.signature.change.is_breaking() && !self.is_accepted()
    }
}
