//! The one walker. It tells a visitor every field and every fault, with absolute offsets.
//!
//! The fields that it yields cover the input exactly, however broken that is. It is compiled once
//! for each visitor, so the work that a visitor ignores costs nothing.

#![warn(clippy::arithmetic_side_effects)]

mod address;
pub(crate) mod extent;
mod field;
mod flaws;
mod glance;
mod message;
mod span;

pub(crate) use address::{AddressFault, integer_address};
pub(crate) use field::{Field, FieldKind, Flaw, FlawAt, Visitor};
pub(crate) use flaws::Flaws;
pub(crate) use message::is_known;
pub(crate) use span::Span;

use crate::Dialect;
use crate::limits::{MAX_DEPTH, MAX_INPUT_LEN};

pub(crate) const MARKER: &[u8; 8] = b"#bundle\0";

/// The marker and the time tag.
pub(crate) const BUNDLE_HEADER_LEN: usize = 16;

pub(crate) struct Walker<V, D = Dialect> {
    pub visitor: V,
    dialect: D,
}

/// The usual dialect as a type, so that a walk with it never has to ask.
#[derive(Clone, Copy)]
struct AlwaysOsc;

impl From<AlwaysOsc> for Dialect {
    fn from(_: AlwaysOsc) -> Self {
        Self::Osc
    }
}

/// What a packet needs to know of the bundles around it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    pub depth: usize,
    time: u64,
}

#[cfg(feature = "images")]
impl Nesting {
    pub fn at(depth: usize) -> Self {
        Self { depth, time: 0 }
    }
}

pub(crate) fn is_faultless(packet: &[u8], dialect: Dialect) -> bool {
    match dialect {
        Dialect::Osc => is_faultless_in(packet, AlwaysOsc),
        other => is_faultless_in(packet, other),
    }
}

#[inline(never)]
fn is_faultless_in(packet: &[u8], dialect: impl Copy + Into<Dialect>) -> bool {
    struct Faultless(bool);
    impl Visitor<'_> for Faultless {
        const READS_FIELDS: bool = false;

        #[inline]
        fn fault(&mut self, _: FlawAt<'_>) {
            self.0 = false;
        }
    }
    let mut walker = Walker::new(Faultless(true), dialect);
    walker.whole(Span::new(packet));
    walker.visitor.0
}

impl<'a, V: Visitor<'a>, D: Copy + Into<Dialect>> Walker<V, D> {
    pub fn new(visitor: V, dialect: D) -> Self {
        Self { visitor, dialect }
    }

    #[inline(always)]
    fn dialect(&self) -> Dialect {
        self.dialect.into()
    }

    /// Walks a packet that stands alone.
    #[inline]
    pub fn whole(&mut self, packet: Span<'a>) {
        if packet.len() > MAX_INPUT_LEN {
            self.give_up::<()>(packet, Flaw::TooLong);
        } else if packet.is_empty() {
            self.fault(packet, Flaw::PacketSize);
        } else {
            if !packet.len().is_multiple_of(4) {
                self.fault(packet, Flaw::PacketSize);
            }
            self.packet(packet, Nesting::default());
        }
    }

    /// Walks a message or a bundle of any length.
    #[inline(always)]
    pub fn packet(&mut self, packet: Span<'a>, nesting: Nesting) {
        let is_bundle = packet.bytes.first() == Some(&b'#')
            && (self.dialect() != Dialect::Ose || packet.bytes.starts_with(MARKER));
        if is_bundle {
            self.bundle(packet.bytes, if V::READS_FIELDS { packet.offset } else { 0 }, nesting)
        } else if V::READS_FIELDS {
            self.message(packet, nesting.depth)
        } else if !glance::is_ordinary(packet.bytes, self.dialect()) {
            self.unusual_message(packet.bytes, nesting.depth);
        }
    }

    #[cold]
    #[inline(never)]
    fn unusual_message(&mut self, bytes: &'a [u8], depth: usize) {
        self.message(Span::new(bytes), depth)
    }

    /// It takes a span's parts, which travel in registers.
    #[inline(never)]
    fn bundle(&mut self, bytes: &'a [u8], offset: usize, outer: Nesting) {
        let mut rest = Span { bytes, offset };
        let Some(nesting) = self.bundle_header(&mut rest, outer) else { return };
        while let Some(element) = self.next_element(&mut rest) {
            self.packet(element, nesting);
        }
    }

    /// Reads up to a bundle's first element, and returns the nesting of its elements.
    #[inline(always)]
    pub fn bundle_header(&mut self, rest: &mut Span<'a>, outer: Nesting) -> Option<Nesting> {
        if !rest.bytes.starts_with(MARKER) {
            return self.give_up(*rest, Flaw::Marker);
        }
        if outer.depth >= MAX_DEPTH {
            return self.give_up(*rest, Flaw::TooDeep);
        }
        self.field(rest.take(MARKER.len())?, FieldKind::Marker);
        let Some(tag) = rest.take(8) else { return self.give_up(*rest, Flaw::NoTimeTag) };
        self.field(tag, FieldKind::TimeTag);
        let time = u64::from_be_bytes(*tag.bytes.first_chunk()?);
        if time < outer.time && self.dialect() != Dialect::Ose {
            self.fault(tag, Flaw::TimeOrder { outer: outer.time });
        }
        Some(Nesting { depth: outer.depth.wrapping_add(1), time })
    }

    /// Reads a size word and returns its element, unread. After `None` the bundle is over.
    #[inline(always)]
    pub fn next_element(&mut self, rest: &mut Span<'a>) -> Option<Span<'a>> {
        if !rest.is_empty() {
            let start = *rest;
            let word = rest.take(4);
            self.field(word.unwrap_or(start), FieldKind::ElementSize);
            let size =
                word.and_then(Span::size).filter(|&size| size != 0 && size.is_multiple_of(4));
            if let Some(element) = size.and_then(|size| rest.take(size)) {
                return Some(element);
            }
            self.fault(start, Flaw::ElementSize);
            if word.is_some() {
                self.skip(*rest);
            }
        }
        self.visitor.end_bundle();
        None
    }

    #[inline(always)]
    fn field(&mut self, span: Span<'a>, kind: FieldKind) {
        self.visitor.field(Field { span, kind });
    }

    #[inline(always)]
    fn fault(&mut self, span: Span<'a>, problem: Flaw) {
        cold();
        self.visitor.fault(FlawAt { span, problem });
    }

    #[inline(always)]
    fn skip(&mut self, rest: Span<'a>) {
        if !rest.is_empty() {
            self.field(rest, FieldKind::Unread);
        }
    }

    /// Reports a fault at the start of `rest`, past which nothing can be read.
    #[inline(always)]
    fn give_up<T>(&mut self, rest: Span<'a>, problem: Flaw) -> Option<T> {
        self.fault(rest, problem);
        self.skip(rest);
        None
    }
}

/// Tells the optimiser that the branch which calls it is rare.
#[cold]
fn cold() {}

/// The elements of a bundle, up to its first bad size word.
pub(crate) fn elements(mut bundle: Span<'_>) -> impl Iterator<Item = Span<'_>> {
    let mut walker = Walker::new((), Dialect::Ose);
    let is_bundle = walker.bundle_header(&mut bundle, Nesting::default()).is_some();
    core::iter::from_fn(move || is_bundle.then(|| walker.next_element(&mut bundle))?).fuse()
}

/// Whether `bytes` have a bundle's whole header.
pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.len() >= BUNDLE_HEADER_LEN && bytes.starts_with(MARKER)
}
