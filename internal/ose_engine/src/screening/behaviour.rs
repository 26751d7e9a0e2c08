//! What a call did, in a form that is cheap to send and to compare.

use std::hash::{DefaultHasher, Hash, Hasher};

use ose_validate::image::{Context, ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use crate::{Harm, Symptoms};

/// What a call did with one input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Behaviour {
    /// There was no call: the input does not fit, or its turn never came.
    #[default]
    Skipped,
    /// `result` is a digest of all that it left, if that is to be compared.
    Returned {
        result: u64,
        has_leaked: bool,
        effect: Effect,
    },
    /// It refused the input, as an assertion does.
    Aborted,
    /// It refused the input with an exception, of which this is a digest.
    Threw {
        exception: u64,
        has_leaked: bool,
    },
    Failed(Symptoms),
    /// Two runs of it differ.
    Flaky,
}

/// What a call that returned has made of its image. That only steers the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    Unchanged,
    /// It took `growth` bytes of the free space.
    Changed {
        growth: u16,
    },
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
        Self::Returned { result, has_leaked, effect: Effect::Changed { growth: 0 } }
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

    /// Whether no caller could tell it from `other`. One harm is as bad as another.
    pub fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (
                Self::Returned { result, has_leaked, .. },
                Self::Returned { result: other, has_leaked: other_has_leaked, .. },
            ) => result == other && has_leaked == other_has_leaked,
            (Self::Threw { exception, .. }, Self::Threw { exception: other, .. }) => {
                exception == other
            }
            (Self::Failed(_), Self::Failed(_)) => true,
            _ => self == other,
        }
    }

    pub fn has_returned(self) -> bool {
        matches!(self, Self::Returned { .. })
    }

    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Aborted | Self::Threw { .. })
    }

    pub fn harm(self) -> Option<Harm> {
        if let Self::Failed(symptoms) = self { Some(symptoms.harm) } else { None }
    }
}

/// Each context that is compared, with its bundle and its status. `ignored` has addresses.
pub fn compared_contexts<'i>(
    image: &'i Image<'_>,
    ignored: &'i [String],
) -> impl Iterator<Item = (&'i Context, &'i [u8], i32)> {
    let is_compared = |context: &&Context| {
        context.part.is_some()
            && !ignored.iter().any(|address| address.as_bytes() == context.address)
    };
    image.contexts.iter().filter(is_compared).map(|context| {
        // A VM's own bundle is its registers.
        let is_whole = image.kind == ImageKind::Vm && context.is(&ContextPart::Working);
        let bundle = if is_whole { None } else { image.bundle_of(context) };
        (context, bundle.unwrap_or_default(), image.status_of(context).unwrap_or(0))
    })
}

pub fn digest(parts: impl Iterator<Item: Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}
