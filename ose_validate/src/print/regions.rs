//! Every byte of a packet, with its meaning in words.

use alloc::string::String;
use core::fmt::{Display, Write};

use super::Brief;
use crate::Dialect;
use crate::field_path::FieldPath;
use crate::likeness::Envelope;
use crate::walk::{Field, FieldKind, Nesting, Span, Visitor, Walker, integer_address};

/// One field and its padding.
#[derive(Debug)]
pub struct Region<'a> {
    /// From the start of the input.
    pub offset: usize,
    /// With any padding.
    pub bytes: &'a [u8],
    /// How many bundles lie around it.
    pub depth: usize,
    /// Its name and its value.
    pub meaning: &'a str,
    /// It is a string.
    pub is_text: bool,
}

/// Gives `sink` regions that cover `packet` exactly, in order.
pub fn packet_regions(packet: &[u8], sink: &mut dyn FnMut(Region<'_>)) {
    let mut annotator = Annotator::new(packet, sink, 0);
    let mut body = Span::new(packet);
    if Envelope::is_one_sized(body) {
        annotator.emit(body.take_up_to(4), format_args!("size word: {}", packet.len() - 4), false);
    }
    Walker::new(annotator, Dialect::Ose).packet(body, Nesting::default());
}

pub(crate) struct Annotator<'a, 's> {
    input: Span<'a>,
    pub sink: &'s mut dyn FnMut(Region<'_>),
    field_path: FieldPath<'a>,
    pub depth: usize,
    /// The last region's, kept for its capacity.
    meaning: String,
}

impl<'a, 's> Annotator<'a, 's> {
    pub fn new(input: &'a [u8], sink: &'s mut dyn FnMut(Region<'_>), depth: usize) -> Self {
        Self {
            input: Span::new(input),
            sink,
            field_path: FieldPath::default(),
            depth,
            meaning: String::new(),
        }
    }

    pub fn emit(&mut self, span: Span<'a>, meaning: impl Display, is_text: bool) {
        if !span.is_empty() {
            self.meaning.clear();
            // A string takes all that is written to it.
            let _ = write!(self.meaning, "{meaning}");
            (self.sink)(Region {
                offset: span.offset,
                bytes: span.bytes,
                depth: self.depth,
                meaning: &self.meaning,
                is_text,
            });
        }
    }
}

impl<'a> Visitor<'a> for Annotator<'a, '_> {
    fn field(&mut self, field: Field<'a>) {
        let is_padding = matches!(field.kind, FieldKind::Padding { .. });
        if !is_padding {
            self.field_path.follow(field);
        }
        let Some(owner) = self.field_path.owner else { return };
        let is_text = matches!(
            owner.kind,
            FieldKind::Marker
                | FieldKind::Address
                | FieldKind::TypeTags
                | FieldKind::Argument(b's' | b'S')
        );
        let awaits_padding =
            (is_text && owner.kind != FieldKind::Marker) || owner.kind == FieldKind::Argument(b'b');
        if awaits_padding && !is_padding {
            return;
        }
        let (span, part) =
            (self.input.first(field.span.end()).after(owner.span.offset), self.field_path.part());
        match (owner.kind, integer_address(self.input.after(span.offset).bytes)) {
            (FieldKind::Marker, _) => self.emit(span, part, is_text),
            (FieldKind::Address, Some(integer)) => {
                self.emit(span, format_args!("address: the integer {integer}"), is_text)
            }
            (FieldKind::ElementSize, _) => {
                self.emit(span, format_args!("element size: {}", Brief(owner)), is_text)
            }
            _ => self.emit(span, format_args!("{part}: {}", Brief(owner)), is_text),
        }
        self.depth += usize::from(owner.kind == FieldKind::TimeTag);
    }

    fn end_bundle(&mut self) {
        self.field_path.end_bundle();
        self.depth = self.depth.saturating_sub(1);
    }
}
