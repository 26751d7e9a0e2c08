//! What a call did, in a form that is cheap to send and to compare.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::{Harm, Symptoms};

/// What a call did with one input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Behaviour {
    /// There was no call: the input does not fit, or its turn never came.
    #[default]
    Skipped,
    /// `result` is a digest of all that it left, if that is to be compared. Only then can it have
    /// done `damage`, to an image that can still be read.
    Returned {
        result: u64,
        damage: Option<Symptoms>,
        has_leaked: bool,
        effect: Effect,
    },
    /// It refused the input, as an assertion does.
    Aborted,
    /// It threw. In a comparison the case may have caught that, and `result` is as above.
    Threw {
        result: u64,
        has_leaked: bool,
    },
    Failed(Symptoms),
}

/// What a call that returned has made of its image. That only steers the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    Unchanged,
    /// It took `growth` bytes of the free space.
    Changed {
        growth: u16,
    },
    /// It set a status, or did damage.
    SetStatus,
}

/// What calls are held against.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Mode {
    /// What every call owes, and what a case expects.
    Judging,
    /// Another build, but for the contexts with these addresses.
    Comparing { ignored: Vec<String> },
}

impl Behaviour {
    /// For a call of which no more is known than that it returned.
    pub const RETURNED: Self = Self::returning(0, false);

    pub const fn returning(result: u64, has_leaked: bool) -> Self {
        Self::Returned { result, damage: None, has_leaked, effect: Effect::Changed { growth: 0 } }
    }

    /// For a call that has ended with `harm`, where an abort is a way to refuse.
    pub fn of_harm(harm: Harm) -> Self {
        if harm == Harm::Aborts { Self::Aborted } else { Self::Failed(harm.into()) }
    }

    /// The same by what every call owes: it may not leak, and only the contract may refuse an input.
    #[must_use]
    pub fn judged(self, is_contract: bool) -> Self {
        Self::Failed(match self {
            Self::Returned { has_leaked: true, .. } | Self::Threw { has_leaked: true, .. } => {
                Harm::Leaks.into()
            }
            Self::Aborted if !is_contract => Harm::Aborts.into(),
            Self::Threw { .. } if !is_contract => Harm::Throws.into(),
            _ => return self,
        })
    }

    pub fn has_returned(self) -> bool {
        matches!(self, Self::Returned { .. })
    }

    /// Whether it has returned or thrown.
    pub fn has_come_back(self) -> bool {
        matches!(self, Self::Returned { .. } | Self::Threw { .. })
    }

    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Aborted | Self::Threw { .. })
    }

    /// All its harm, whether or not that has left a result.
    pub fn damage(self) -> Option<Symptoms> {
        match self {
            Self::Failed(symptoms) => Some(symptoms),
            Self::Returned { damage, .. } => damage,
            _ => None,
        }
    }

    /// That with which it has failed, and so left no result.
    pub fn harm(self) -> Option<Harm> {
        if let Self::Failed(symptoms) = self { Some(symptoms.harm) } else { None }
    }
}

pub fn digest(parts: impl Iterator<Item: Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}
