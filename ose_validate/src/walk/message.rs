//! The walk of one message.

use core::ffi::CStr;

use super::{FieldKind, Flaw, Span, Visitor, Walker, address};
use crate::Dialect;
use crate::limits::MAX_DEPTH;

/// What a type tag's argument is made of. Where its width is fixed, that is its number.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum ArgumentShape {
    Empty = 0,
    Word = 4,
    Pair = 8,
    Text = 0xfd,
    Blob,
    /// It has a rule of its own, or is no tag.
    Special,
}

#[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
const SHAPES: [ArgumentShape; 256] = {
    let mut shapes = [ArgumentShape::Special; 256];
    let mut tag = 0;
    while tag < 256 {
        shapes[tag] = match tag as u8 {
            b'T' | b'F' | b'N' | b'I' => ArgumentShape::Empty,
            b'i' | b'f' | b'r' | b'm' => ArgumentShape::Word,
            b'h' | b't' | b'd' => ArgumentShape::Pair,
            b's' | b'S' => ArgumentShape::Text,
            b'b' => ArgumentShape::Blob,
            _ => ArgumentShape::Special,
        };
        tag += 1;
    }
    shapes
};

#[inline(always)]
pub(super) fn shape(tag: u8, dialect: Dialect) -> ArgumentShape {
    let is_allowed = dialect != Dialect::Core || matches!(tag, b'i' | b'f' | b's' | b'b');
    SHAPES.get(usize::from(tag)).copied().filter(|_| is_allowed).unwrap_or(ArgumentShape::Special)
}

pub(crate) fn is_known(tag: u8, dialect: Dialect) -> bool {
    shape(tag, dialect) != ArgumentShape::Special
        || (dialect != Dialect::Core && b"c[]".contains(&tag))
        || (dialect == Dialect::Ose && b"CkH".contains(&tag))
}

fn first_unknown(tags: &[u8], dialect: Dialect) -> Option<usize> {
    tags.iter().position(|&tag| !is_known(tag, dialect))
}

/// Where `address` goes on, at the start of a word, with a comma and nothing but tags.
fn swallowed_tags(address: &[u8]) -> Option<usize> {
    let comma = address.iter().rposition(|&tag| !is_known(tag, Dialect::Ose))?;
    (comma % 4 == 0 && address.get(comma) == Some(&b',')).then_some(comma)
}

impl<'a, V: Visitor<'a>, D: Copy + Into<Dialect>> Walker<V, D> {
    pub fn message(&mut self, mut rest: Span<'a>, depth: usize) {
        let is_whole = self.address(&mut rest).and_then(|address| {
            if rest.is_empty() {
                return self.no_tags(address, rest);
            }
            self.tags_and_arguments(&mut rest, depth)
        });
        if !rest.is_empty() {
            if is_whole.is_some() {
                self.fault(rest, Flaw::Trailing);
            }
            self.skip(rest);
        }
    }

    fn address(&mut self, rest: &mut Span<'a>) -> Option<Span<'a>> {
        if rest.bytes.first() != Some(&b'/') && self.dialect() != Dialect::Ose {
            self.fault(*rest, Flaw::NoSlash);
            // A forgotten slash leaves the rest worth reading. Anything else is not a message.
            rest.bytes.first().filter(|byte| matches!(byte, b' '..=b'~'))?;
        }
        self.string(rest, FieldKind::Address)
    }

    /// If dirt has taken the place of the address's terminator, the address has swallowed the tags.
    fn no_tags(&mut self, address: Span<'a>, end: Span<'a>) -> Option<()> {
        match swallowed_tags(address.bytes).and_then(|comma| comma.checked_sub(1)) {
            Some(terminator) => self.fault(address.after(terminator), Flaw::RunsIntoTags),
            None => self.fault(end, Flaw::NoTypeTags),
        }
        None
    }

    fn tags_and_arguments(&mut self, rest: &mut Span<'a>, depth: usize) -> Option<()> {
        let all_tags = self.string(rest, FieldKind::TypeTags)?;
        if all_tags.bytes.first() != Some(&b',') {
            self.fault(all_tags, Flaw::NoComma);
            return None;
        }

        let (mut open_arrays, mut outermost) = (0_usize, 0);
        let tags = all_tags.after(1);
        for (index, &tag) in tags.bytes.iter().enumerate() {
            let read = match (shape(tag, self.dialect()), tag) {
                (ArgumentShape::Text, _) if rest.is_empty() => {
                    self.fixed(rest, tag, 4, tags.after(index)).map(drop)
                }
                (ArgumentShape::Text, _) => self.string(rest, FieldKind::Argument(tag)).map(drop),
                (ArgumentShape::Blob, _) => self.blob(rest, tags.after(index)),
                (ArgumentShape::Special, _) if !is_known(tag, self.dialect()) => {
                    self.fault(tags.after(index), Flaw::UnknownTag);
                    None
                }
                (ArgumentShape::Special, b'[') => {
                    if open_arrays == 0 {
                        outermost = index;
                    }
                    open_arrays = open_arrays.wrapping_add(1);
                    self.open_array(*rest, tags.after(index), depth.wrapping_add(open_arrays))
                }
                (ArgumentShape::Special, b']') => {
                    self.field(rest.first(0), FieldKind::Argument(tag));
                    match open_arrays.checked_sub(1) {
                        Some(fewer) => open_arrays = fewer,
                        None => self.fault(tags.after(index), Flaw::ArrayNotOpen),
                    }
                    Some(())
                }
                (ArgumentShape::Special, b'c') => self.character(rest, tags.after(index)),
                // What is left is libose's own.
                (ArgumentShape::Special, b'H') => {
                    self.fixed(rest, tag, 8, tags.after(index)).map(drop)
                }
                (ArgumentShape::Special, _) => {
                    self.fixed(rest, tag, 4, tags.after(index)).map(drop)
                }
                (width, _) => self.fixed(rest, tag, width as u8, tags.after(index)).map(drop),
            };
            read?;
        }
        if open_arrays != 0 {
            self.fault(tags.after(outermost), Flaw::ArrayNotClosed);
        }
        Some(())
    }

    fn open_array(&mut self, rest: Span<'a>, tags: Span<'a>, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH {
            self.fault(tags, Flaw::TooDeep);
            return None;
        }
        self.field(rest.first(0), FieldKind::Argument(b'['));
        Some(())
    }

    fn character(&mut self, rest: &mut Span<'a>, tags: Span<'a>) -> Option<()> {
        let character = self.fixed(rest, b'c', 4, tags)?;
        if self.dialect() != Dialect::Ose && character.size() > Some(0x7f) {
            self.fault(character, Flaw::NonAscii);
        }
        Some(())
    }

    /// `tags` start with this argument's.
    fn fixed(
        &mut self,
        rest: &mut Span<'a>,
        tag: u8,
        width: u8,
        tags: Span<'a>,
    ) -> Option<Span<'a>> {
        let Some(argument) = rest.take(width.into()) else {
            self.ran_out(*rest, Flaw::Truncated { tag, needed: width }, tags);
            return None;
        };
        self.field(argument, FieldKind::Argument(tag));
        Some(argument)
    }

    fn blob(&mut self, rest: &mut Span<'a>, tags: Span<'a>) -> Option<()> {
        let start = *rest;
        let Some(word) = rest.take(4) else {
            self.ran_out(start, Flaw::Truncated { tag: b'b', needed: 4 }, tags);
            return None;
        };
        self.field(word, FieldKind::BlobSize);
        let data = word.size().and_then(|size| rest.take(size));
        if data.is_none() {
            self.ran_out(start, Flaw::BlobSize, tags);
        }
        let shown = data.unwrap_or_else(|| rest.take_up_to(usize::MAX));
        self.field(shown, FieldKind::Argument(b'b'));

        let needed = shown.len().wrapping_neg() % 4;
        let padding = rest.take_up_to(needed);
        let missing = needed.wrapping_sub(padding.len());
        let is_clean = missing == 0 && [0; 3].starts_with(padding.bytes);
        self.field(padding, FieldKind::Padding { is_clean });
        data?;
        if !is_clean {
            self.fault(padding, Flaw::Padding { missing });
        }
        Some(())
    }

    /// Tags that run on into the data also run out of bytes; then the first bad tag is the cause.
    fn ran_out(&mut self, rest: Span<'a>, problem: Flaw, tags: Span<'a>) {
        match first_unknown(tags.bytes, self.dialect()) {
            Some(index) => self.fault(tags.after(index), Flaw::UnknownTag),
            None => self.fault(rest, problem),
        }
    }

    /// Reads a string and its padding, and returns its text.
    pub fn string(&mut self, rest: &mut Span<'a>, kind: FieldKind) -> Option<Span<'a>> {
        let len = CStr::from_bytes_until_nul(rest.bytes).map_or(rest.len(), CStr::count_bytes);
        let text = rest.take(len)?;
        self.field(text, kind);
        if rest.is_empty() {
            self.fault(text, Flaw::Unterminated);
            self.field(*rest, FieldKind::Padding { is_clean: false });
            return None;
        }
        if self.dialect() != Dialect::Ose && kind != FieldKind::TypeTags {
            if !text.bytes.is_ascii() {
                self.fault(text, Flaw::NonAscii);
            }
            if let Some(fault) =
                (kind == FieldKind::Address).then(|| address::first_fault(text.bytes)).flatten()
            {
                self.fault(text, Flaw::AddressCharacter(fault));
            }
        }
        let needed = 4_usize.wrapping_sub(len % 4);
        let padding = rest.take_up_to(needed);
        let missing = needed.wrapping_sub(padding.len());
        let is_clean = missing == 0 && [0; 4].starts_with(padding.bytes);
        self.field(padding, FieldKind::Padding { is_clean });
        if !is_clean {
            self.fault(padding.after(1), Flaw::Padding { missing });
        }
        Some(text)
    }
}
