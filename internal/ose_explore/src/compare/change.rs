//! How what a call does differs from what it did.

use ose_engine::screening::Behaviour;
use serde::Serialize;

use crate::inputs::Input;
use crate::observation::Observation;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// It does harm, and did none.
    NowFails,
    /// It returns something else.
    Result,
    /// It aborts or throws, and returned.
    NowAborts,
    /// It returns, and aborted or threw. Or it throws, and aborted.
    NowAccepts,
    /// It did harm, and does none.
    Mended,
}

impl Change {
    /// `None` if they are alike, or one of them tells nothing.
    pub(crate) fn between(old: Behaviour, new: Behaviour) -> Option<Self> {
        use Behaviour::*;
        Some(match (old, new) {
            _ if old.is_like(new) => return None,
            (Skipped | Flaky, _) | (_, Skipped | Flaky) => return None,
            (Failed(_), _) => Self::Mended,
            (_, Failed(_)) => Self::NowFails,
            (Returned { has_leaked: true, result: was, .. }, Returned { result, .. }) => {
                if result == was { Self::Mended } else { Self::Result }
            }
            (_, Returned { has_leaked: true, .. }) => Self::NowFails,
            (Aborted, _) | (Threw { .. }, Returned { .. }) => Self::NowAccepts,
            (_, Aborted) | (Returned { .. }, Threw { .. }) => Self::NowAborts,
            (Returned { .. }, Returned { .. }) | (Threw { .. }, Threw { .. }) => Self::Result,
        })
    }

    /// Whether it could break a caller.
    pub(crate) fn is_breaking(self) -> bool {
        self <= Self::NowAborts
    }

    /// Whether it fails a comparison.
    pub(crate) fn fails(self, is_expected: bool) -> bool {
        self.is_breaking() && !is_expected
    }

    /// Whether a user may say that it is meant. Harm never is.
    pub(crate) fn can_be_expected(self) -> bool {
        matches!(self, Self::Result | Self::NowAborts)
    }
}

/// A change of behaviour, and the changes of code that it may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChangeSignature {
    pub change: Change,
    /// Its index among the target's.
    pub profile: usize,
    /// A bit for each function of which either build ran a changed line.
    pub reached: u64,
}

impl ChangeSignature {
    /// Whether it is the same change, by no code that `other` does not run too.
    pub fn is_within(self, other: Self) -> bool {
        self.change == other.change && self.reached & !other.reached == 0
    }

    /// Whether the changed code that this runs is enough to account for `other`. What runs none
    /// accounts only for its like.
    pub fn explains(self, other: Self) -> bool {
        self.is_within(other) && (self.reached == 0) == (other.reached == 0)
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
}
