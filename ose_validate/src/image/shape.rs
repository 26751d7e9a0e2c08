//! Finds a context's fields and bundle, whichever layout wrote it.

use alloc::vec::Vec;

use ose_layout::Layout;
use ose_layout::declaration::{Role, Tag};

use super::context::Slot;
use crate::Dialect;
use crate::walk::{Field, FieldKind, MARKER, Span, Visitor, Walker};

/// The start of a message whose address could be a context's.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub address: [u8; 3],
    pub tags: Span<'a>,
    pub padding: Span<'a>,
    pub arguments: Span<'a>,
}

impl<'a> Head<'a> {
    pub fn of(element: Span<'a>) -> Option<Self> {
        let &[first @ 1..=255, second @ 1..=255, third @ 1..=255, 0] =
            element.bytes.first_chunk()?
        else {
            return None;
        };
        let mut arguments = element.after(4);
        let tags = Walker::new((), Dialect::Ose).string(&mut arguments, FieldKind::TypeTags)?;
        let padding =
            element.after(tags.end() - element.offset).first(arguments.offset - tags.end());
        Some(Self { address: [first, second, third], tags, padding, arguments })
    }
}

pub(super) struct Shape {
    pub slots: Vec<Slot>,
    /// The offset of the bundle's size word.
    pub bundle_word: Option<usize>,
    /// `slots` are the layout's own fields, in order.
    pub is_declared: bool,
}

impl Shape {
    pub fn of(element: Span<'_>, head: Head<'_>, layout: &Layout, has_its_tags: bool) -> Self {
        if has_its_tags {
            return Self::by(layout, head.arguments, true);
        }
        if let Some(writer) =
            Layout::builtins().iter().find(|other| other.type_tags().as_bytes() == head.tags.bytes)
        {
            return Self::by(writer, head.arguments, false);
        }
        // Tags that are damaged, or changed so that nothing moved, leave the bundle in its place.
        let arguments = element
            .after(layout.bundle_offset() - 4 - layout.field_offset(0).unsigned_abs() as usize);
        if element.after(layout.bundle_offset() - 4).bytes.starts_with(MARKER) {
            return Self::by(layout, arguments, true);
        }
        Self::by_last_bundle(element, head, layout)
    }

    fn by(layout: &Layout, mut rest: Span<'_>, is_declared: bool) -> Self {
        // Then a blob of another length has a wrong length word, and has not moved what follows.
        let bundle_is_in_place =
            rest.after(layout.field_offset(0).unsigned_abs() as usize).bytes.starts_with(MARKER);
        let mut slots = Vec::new();
        for field in layout.fields().iter().take_while(|field| field.role != Role::Bundle) {
            let Some((offset, value)) =
                rest.take(4).and_then(|word| Some((word.offset, word.int()?)))
            else {
                break;
            };
            let len = if bundle_is_in_place {
                Ok(field.size)
            } else {
                usize::try_from(value).map(|len| len.next_multiple_of(4))
            };
            let data =
                (field.tag == Some(Tag::Blob)).then(|| rest.take_up_to(len.unwrap_or(usize::MAX)));
            let data = data.map(|data| data.offset..data.end());
            slots.push(Slot { name: field.name.clone(), role: field.role, offset, value, data });
        }
        // The size word, an empty bundle and the free length.
        Self { slots, bundle_word: (rest.len() >= 4 + 16 + 4).then_some(rest.offset), is_declared }
    }

    /// Nothing is known of the other fields, so they are read where the library would read them:
    /// at their declared distances before the bundle.
    fn by_last_bundle(element: Span<'_>, head: Head<'_>, layout: &Layout) -> Self {
        let mut walker = Walker::new(Blobs::default(), Dialect::Ose);
        walker.message(element, 0);
        let Blobs { first, last_bundle } = walker.visitor;
        let Some(bundle) = last_bundle else {
            return Self { slots: Vec::new(), bundle_word: None, is_declared: false };
        };

        let mut slots = Vec::new();
        for (index, field) in layout.fields().iter().enumerate() {
            let (offset, data) = match field.role {
                Role::Cache => match first.filter(|blob| blob.offset < bundle) {
                    Some(blob) => (Some(blob.offset - 4), Some(blob.offset..blob.end())),
                    None => continue,
                },
                Role::ParentOffset | Role::TotalSize => {
                    (bundle.checked_add_signed(layout.field_offset(index) as isize), None)
                }
                _ => continue,
            };
            let Some(offset) = offset.filter(|&offset| offset >= head.arguments.offset) else {
                continue;
            };
            let value = element.after(offset - element.offset).int().unwrap_or_default();
            slots.push(Slot { name: field.name.clone(), role: field.role, offset, value, data });
        }
        Self { slots, bundle_word: Some(bundle - 4), is_declared: false }
    }
}

#[derive(Default)]
struct Blobs<'a> {
    first: Option<Span<'a>>,
    last_bundle: Option<usize>,
}

impl<'a> Visitor<'a> for Blobs<'a> {
    fn field(&mut self, Field { span, kind }: Field<'a>) {
        if kind == FieldKind::Argument(b'b') {
            self.first.get_or_insert(span);
            if span.bytes.starts_with(MARKER) {
                self.last_bundle = Some(span.offset);
            }
        }
    }
}
