//! What a message holds up to its first error.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;

use crate::Dialect;
use crate::walk::{Field, FieldKind, FlawAt, Span, Visitor, Walker};
use crate::words::{Count, Quoted};

/// A mistake in a field's padding shows within this many more strings and blobs.
const SUSPECTS: usize = 6;

#[derive(Default)]
pub(super) struct Survey<'a> {
    pub message: Span<'a>,
    pub address: Span<'a>,
    pub tags: Span<'a>,
    /// The last fields that have padding, the latest first.
    pub padded: VecDeque<Field<'a>>,
    /// How many tags have been read with all their bytes, and where those bytes end.
    pub whole_tags: usize,
    pub whole_end: usize,
    pub fault: Option<FlawAt<'a>>,
}

impl<'a> Survey<'a> {
    pub fn of(message: Span<'a>, dialect: Dialect) -> Self {
        let mut walker = Walker::new(Self { message, ..Self::default() }, dialect);
        walker.message(message, 0);
        walker.visitor
    }

    /// The message from `offset` on.
    pub fn from(&self, offset: usize) -> Span<'a> {
        self.message.after(offset.saturating_sub(self.message.offset))
    }

    /// A string with as much padding as it should have.
    pub fn with_padding(&self, text: Span<'a>) -> Span<'a> {
        self.from(text.offset).first((text.len() | 3) + 1)
    }

    pub fn name(&self, Field { span, kind }: Field<'_>) -> String {
        let address = Quoted(self.address.bytes);
        match kind {
            FieldKind::Address => format!("the address {}", Quoted(span.bytes)),
            FieldKind::TypeTags => {
                format!("the type tag string {} of {address}", Quoted(span.bytes))
            }
            FieldKind::Argument(b'b') => {
                format!("the blob of {} in {address}", Count(span.len(), "byte"))
            }
            _ => format!("the string {} in {address}", Quoted(span.bytes)),
        }
    }
}

impl<'a> Visitor<'a> for Survey<'a> {
    fn field(&mut self, field: Field<'a>) {
        let Field { span, kind } = field;
        match kind {
            _ if self.fault.is_some() => return,
            FieldKind::Address => self.address = span,
            FieldKind::TypeTags => self.tags = span,
            FieldKind::Argument(b's' | b'S' | b'b') => {}
            FieldKind::Argument(_) | FieldKind::Padding { is_clean: true } => {
                let is_argument = self.padded.len() > 2 || matches!(kind, FieldKind::Argument(_));
                self.whole_tags += usize::from(is_argument);
                return self.whole_end = span.end();
            }
            _ => return,
        }
        self.padded.push_front(field);
        self.padded.truncate(SUSPECTS);
    }

    fn fault(&mut self, fault: FlawAt<'a>) {
        if !fault.problem.is_warning() {
            self.fault.get_or_insert(fault);
        }
    }
}
