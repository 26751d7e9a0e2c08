//! What a call did, in short.

use std::hash::{DefaultHasher, Hash, Hasher};

use ose_validate::image::{Context, ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use crate::{Harm, Symptoms};

/// What a call made of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reaction {
    /// It returned, and all is well.
    Accepted {
        /// Whether it changed its memory.
        has_changed: bool,
        /// How much of the free space it took.
        growth: u16,
    },
    /// All is well, but it set the status.
    Declined,
    /// It does not take the input, and said so by aborting.
    Refused,
    /// The input does not fit in the image, so there was no call.
    Unfit,
    /// It failed.
    Harmed(Symptoms),
}

impl Reaction {
    pub fn harm(self) -> Option<Harm> {
        if let Self::Harmed(symptoms) = self { Some(symptoms.harm) } else { None }
    }

    pub fn is_sound(self) -> bool {
        matches!(self, Self::Accepted { .. } | Self::Declined)
    }
}

/// How a call ended, in short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Conduct {
    /// With a digest of all that it left.
    Returns(u64),
    /// The same, but it lost a block.
    Leaks(u64),
    /// As an assertion does.
    Aborts,
    /// With a digest of the exception.
    Throws(u64),
    /// In any way.
    Harms,
    /// There was no call.
    Unfit,
    /// Two runs of it differ.
    Wavers,
}

impl Conduct {
    /// Of a call that did not get to its end, or left damage.
    pub fn of_harm(harm: Harm) -> Self {
        if harm == Harm::Aborts { Self::Aborts } else { Self::Harms }
    }

    /// Whether it has a result to compare.
    pub fn has_returned(self) -> bool {
        matches!(self, Self::Returns(_) | Self::Leaks(_))
    }

    /// Whether it is a way to say that an input is not one to take.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Aborts | Self::Throws(_))
    }
}

/// Each context that is compared, with its bundle and its status. `ignored` has addresses.
pub fn contexts<'i>(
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
        (
            context,
            image.bundle_of(context).filter(|_| !is_whole).unwrap_or_default(),
            image.status_of(context).unwrap_or(0),
        )
    })
}

pub fn digest(parts: impl Iterator<Item: Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}
