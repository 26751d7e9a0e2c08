//! Finds the field that holds a byte.

use alloc::string::{String, ToString};

use crate::Dialect;
use crate::field_path::FieldPath;
use crate::walk::{Field, FieldKind, Nesting, Span, Visitor, Walker, is_bundle};

/// The field of a message, or of a bundle's header, that holds a byte.
#[derive(Default)]
pub(super) struct Located<'a> {
    pub address: Option<&'a [u8]>,
    /// The field, or the one whose padding it is.
    pub owner: Option<Field<'a>>,
    pub owner_part: String,
    pub in_padding: bool,
    /// The field could be read, and any padding after it is clean.
    pub is_sound: bool,
}

impl<'a> Located<'a> {
    pub fn at(packet: Span<'a>, index: usize) -> Self {
        let offset = packet.offset + index;
        Self::find(packet, &|field| (field.span.offset..field.span.end()).contains(&offset))
    }

    /// The sound blob whose data starts at `index`.
    pub fn data_at(packet: Span<'a>, index: usize) -> Option<Self> {
        let data = Self::find(packet, &|field| {
            field.kind == FieldKind::Argument(b'b') && field.span.offset == packet.offset + index
        });
        (data.is_sound && packet.after(index - 4).size() == Some(data.span().len())).then_some(data)
    }

    fn find(packet: Span<'a>, wanted: &dyn Fn(Field<'a>) -> bool) -> Self {
        let search = Locator {
            wanted,
            field_path: FieldPath::default(),
            found: Self::default(),
            awaits_padding: false,
        };
        let mut walker = Walker::new(search, Dialect::Ose);
        if is_bundle(packet.bytes) {
            walker.bundle_header(&mut { packet }, Nesting::default());
        } else {
            walker.message(packet, 0);
        }
        walker.visitor.found
    }

    pub fn is(&self, kind: FieldKind) -> bool {
        self.owner.is_some_and(|owner| owner.kind == kind)
    }

    pub fn span(&self) -> Span<'a> {
        self.owner.map(|owner| owner.span).unwrap_or_default()
    }
}

struct Locator<'a, 'w> {
    wanted: &'w dyn Fn(Field<'a>) -> bool,
    field_path: FieldPath<'a>,
    found: Located<'a>,
    awaits_padding: bool,
}

impl<'a> Visitor<'a> for Locator<'a, '_> {
    fn field(&mut self, field: Field<'a>) {
        let is_padding = matches!(field.kind, FieldKind::Padding { .. });
        if !is_padding {
            self.field_path.follow(field);
        }
        if field.kind == FieldKind::Address {
            self.found.address = Some(field.span.bytes);
        }
        let is_wanted = self.found.owner.is_none() && (self.wanted)(field);
        if is_wanted {
            self.found.owner = self.field_path.owner;
            self.found.owner_part = self.field_path.part().to_string();
            self.found.in_padding = is_padding;
            self.found.is_sound = field.kind != FieldKind::Unread;
        }
        if (is_wanted || self.awaits_padding)
            && field.kind == (FieldKind::Padding { is_clean: false })
        {
            self.found.is_sound = false;
        }
        self.awaits_padding = is_wanted;
    }
}
