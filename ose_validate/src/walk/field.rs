//! What the walker yields.

use super::{AddressFault, Span};

pub(crate) trait Visitor<'a> {
    /// If not, the walk need not carry offsets, and can pass over a message that is ordinary.
    const READS_FIELDS: bool = true;

    #[inline]
    fn field(&mut self, _: Field<'a>) {}

    /// Follows the field that it is about, if that field could be read.
    #[inline]
    fn fault(&mut self, _: FlawAt<'a>) {}

    /// Closes the bundle that the last open time tag began.
    #[inline]
    fn end_bundle(&mut self) {}
}

impl Visitor<'_> for () {}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field<'a> {
    pub span: Span<'a>,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldKind {
    Marker,
    TimeTag,
    ElementSize,
    Address,
    TypeTags,
    BlobSize,
    /// The data of the argument with this tag. It is empty for `T`, `[` and the like.
    Argument(u8),
    /// Follows every string and blob. A string's padding starts with its terminator.
    Padding {
        is_clean: bool,
    },
    /// Bytes that a fault has left without a meaning.
    Unread,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FlawAt<'a> {
    /// Starts at the fault. For a bad size it runs on over all that the size could cover.
    pub span: Span<'a>,
    pub problem: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    TooLong,
    TooDeep,
    PacketSize,
    Marker,
    NoTimeTag,
    TimeOrder {
        outer: u64,
    },
    ElementSize,
    NoSlash,
    AddressCharacter(AddressFault),
    Unterminated,
    /// It is dirty, or this many of its bytes are not there.
    Padding {
        missing: usize,
    },
    RunsIntoTags,
    NonAscii,
    NoTypeTags,
    NoComma,
    UnknownTag,
    ArrayNotClosed,
    ArrayNotOpen,
    Truncated {
        tag: u8,
        needed: u8,
    },
    BlobSize,
    Trailing,
}

impl Flaw {
    pub fn is_warning(self) -> bool {
        matches!(
            self,
            Self::TimeOrder { .. } | Self::AddressCharacter(_) | Self::NonAscii | Self::NoTypeTags
        )
    }
}
