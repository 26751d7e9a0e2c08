//! What a call has left for its caller to see, part by part.

use ose_validate::image::{Context, ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use super::digest;
use crate::Place;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ResultPart {
    /// Such as `value`, `message.length` or a register's name.
    pub name: String,
    pub content: PartContent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PartContent {
    /// That of a context, or any other memory.
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    /// A value, in words.
    Text(String),
    /// It is there for the caller, and could not be read.
    Unread,
}

impl ResultPart {
    /// The name of the part that says what was thrown.
    pub const EXCEPTION: &str = "exception";

    pub fn bytes(name: impl ToString, bytes: &[u8]) -> Self {
        Self { name: name.to_string(), content: PartContent::Bytes(bytes.into()) }
    }

    pub fn text(name: impl ToString, text: impl ToString) -> Self {
        Self { name: name.to_string(), content: PartContent::Text(text.to_string()) }
    }

    /// Their order does not count, since that of a struct's members may have changed.
    pub fn digest(parts: &[Self]) -> u64 {
        parts.iter().map(|part| digest([part].iter())).fold(0, u64::wrapping_add)
    }

    pub fn printed(output: &str) -> Option<Self> {
        (!output.is_empty())
            .then(|| Self::text("printed", format!("\"{}\"", output.as_bytes().escape_ascii())))
    }

    /// The bundle and the status of each context, but for those with the `ignored` addresses.
    pub fn of_image(image: &Image<'_>, ignored: &[String]) -> Vec<Self> {
        let mut parts = Vec::new();
        for (context, bundle, status) in compared_contexts(image, ignored) {
            let place = Place::of(context);
            parts.push(Self::bytes(&place, bundle));
            parts.push(match place {
                Place::WorkingBundle => Self::text("status", status),
                _ => Self::text(format!("{place} status"), status),
            });
        }
        parts
    }
}

/// Whether each context's bundle can be found, however invalid the image is.
pub fn can_be_read(image: &Image<'_>) -> bool {
    let mut own = image.contexts.iter().filter(|context| context.part.is_some());
    image.part(&ContextPart::Working).is_some() && own.all(|it| image.bundle_of(it).is_some())
}

/// Each context that is compared, with its bundle and its status.
pub(super) fn compared_contexts<'i>(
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
