//! Where the walker is, in words: `element 1 "/b", argument 0 (s), padding`.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use crate::walk::{Field, FieldKind};
use crate::words::Quoted;

#[derive(Default)]
pub(crate) struct FieldPath<'a> {
    /// How many elements each open bundle has begun.
    elements: Vec<usize>,
    pub address: Option<&'a [u8]>,
    /// How many arguments the message has begun.
    arguments: usize,
    /// The last field that was not padding.
    pub owner: Option<Field<'a>>,
    in_padding: bool,
}

impl<'a> FieldPath<'a> {
    #[inline]
    pub fn follow(&mut self, field: Field<'a>) {
        let after_blob_size = self.owner.is_some_and(|owner| owner.kind == FieldKind::BlobSize);
        self.in_padding = matches!(field.kind, FieldKind::Padding { .. });
        match field.kind {
            FieldKind::Padding { .. } => return,
            FieldKind::TimeTag => self.elements.push(0),
            FieldKind::ElementSize => {
                if let Some(begun) = self.elements.last_mut() {
                    *begun += 1;
                }
                self.address = None;
            }
            FieldKind::Address => (self.address, self.arguments) = (Some(field.span.bytes), 0),
            FieldKind::Argument(b'[' | b']')
            | FieldKind::Marker
            | FieldKind::TypeTags
            | FieldKind::Unread => {}
            FieldKind::Argument(_) if after_blob_size => {}
            FieldKind::Argument(_) | FieldKind::BlobSize => self.arguments += 1,
        }
        self.owner = Some(field);
    }

    pub fn end_bundle(&mut self) {
        self.elements.pop();
    }

    /// The path to the current element, and then to `part` of it.
    pub fn to(&self, part: &str) -> String {
        let indexes = self.elements.iter().filter_map(|begun| begun.checked_sub(1));
        let elements = indexes.fold(String::new(), |outer, index| to_element(&outer, index));
        join(&with_address(&elements, self.address), part)
    }

    /// The path to the last field.
    pub fn here(&self) -> String {
        self.to(&self.part().to_string())
    }

    /// The last field's name within its element.
    pub fn part(&self) -> FieldName {
        FieldName {
            kind: self.owner.map_or(FieldKind::Unread, |owner| owner.kind),
            argument: self.arguments.saturating_sub(1),
            is_padding: self.in_padding,
        }
    }

    /// The path to the argument that should have come next.
    pub fn to_next_argument(&self, tag: u8) -> String {
        let next = FieldName {
            kind: FieldKind::Argument(tag),
            argument: self.arguments,
            is_padding: false,
        };
        self.to(&next.to_string())
    }
}

/// A field's name within its element.
#[derive(Clone, Copy)]
pub(crate) struct FieldName {
    kind: FieldKind,
    argument: usize,
    is_padding: bool,
}

impl Display for FieldName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            FieldKind::Marker => f.write_str("bundle marker"),
            FieldKind::TimeTag => f.write_str("time tag"),
            FieldKind::ElementSize => f.write_str("size word"),
            FieldKind::Address => f.write_str("address"),
            FieldKind::TypeTags => f.write_str("type tags"),
            FieldKind::BlobSize => write!(f, "argument {} (b), size word", self.argument),
            FieldKind::Argument(tag) => {
                write!(f, "argument {} ({})", self.argument, tag.escape_ascii())
            }
            FieldKind::Padding { .. } | FieldKind::Unread => f.write_str("unreadable bytes"),
        }?;
        if self.is_padding { f.write_str(", padding") } else { Ok(()) }
    }
}

/// Two parts of a path, either of which may be empty.
pub(crate) fn join(outer: &str, inner: &str) -> String {
    let comma = if outer.is_empty() || inner.is_empty() { "" } else { ", " };
    format!("{outer}{comma}{inner}")
}

/// The path to element `index` of the bundle at `outer`.
pub(crate) fn to_element(outer: &str, index: usize) -> String {
    join(outer, &format!("element {index}"))
}

/// The path to an element, with its address if it is a message.
pub(crate) fn with_address(path: &str, address: Option<&[u8]>) -> String {
    match address.map(Quoted) {
        Some(address) if path.is_empty() => address.to_string(),
        Some(address) => format!("{path} {address}"),
        None => path.into(),
    }
}
