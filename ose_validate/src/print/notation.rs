//! Any bytes as notation that encodes to the same bytes: packets and bundles.

use core::fmt::{self, Display, Formatter, Write};

use super::Date;
use super::value::{NewLine, PrintedBytes, TimeTag};
use crate::Dialect;
use crate::likeness::Envelope;
use crate::limits::{MAX_DEPTH, MAX_SIZE_GUESSES};
use crate::walk::{BUNDLE_HEADER_LEN, MARKER, Span, Walker, extent, is_bundle};

pub(crate) struct Notation<'a>(pub &'a [u8]);

impl Display for Notation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut packet = Span::new(self.0);
        if Envelope::is_one_sized(packet) {
            f.write_str("sized ")?;
            packet = packet.after(4);
        }
        Printer { out: f, guesses: MAX_SIZE_GUESSES }.packet(packet, Level::default())
    }
}

/// One packet of a size-prefixed stream.
pub(crate) struct SizedNotation<'a> {
    pub bytes: &'a [u8],
    /// The bytes start with a size word that is wrong, or cut short.
    pub has_size_word: bool,
    /// They are no packet at all.
    pub is_raw: bool,
}

impl Display for SizedNotation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { out: f, guesses: MAX_SIZE_GUESSES };
        let packet = Span::new(self.bytes);
        match packet.int().filter(|_| !self.is_raw) {
            _ if !self.has_size_word => printer
                .out
                .write_str("sized ")
                .and_then(|()| printer.packet(packet, Level::default())),
            Some(size) => write!(printer.out, "size({size}) ")
                .and_then(|()| printer.packet(packet.after(4), Level::default())),
            None => printer.raw(packet, Level::default()),
        }
    }
}

pub(super) struct Printer<'w> {
    pub out: &'w mut dyn Write,
    /// How many more wrong size words it may try to see past.
    pub guesses: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    /// Nesting, as the limit counts it.
    pub depth: usize,
    pub indent: usize,
}

impl Level {
    pub fn takes_bundle(self, bytes: &[u8]) -> bool {
        is_bundle(bytes) && self.depth < MAX_DEPTH
    }

    fn takes_structure(self, bytes: &[u8]) -> bool {
        if bytes.starts_with(MARKER) { self.takes_bundle(bytes) } else { bytes.contains(&0) }
    }
}

impl Printer<'_> {
    fn packet(&mut self, packet: Span<'_>, level: Level) -> fmt::Result {
        if !level.takes_structure(packet.bytes) {
            self.raw(packet, level)
        } else if is_bundle(packet.bytes) {
            self.bundle(packet, level)
        } else {
            self.message(packet, level)
        }
    }

    pub fn raw(&mut self, span: Span<'_>, level: Level) -> fmt::Result {
        write!(self.out, "raw({})", PrintedBytes { bytes: span.bytes, indent: level.indent })
    }

    pub fn bundle(&mut self, bundle: Span<'_>, level: Level) -> fmt::Result {
        let time =
            bundle.after(MARKER.len()).bytes.first_chunk().copied().map_or(0, u64::from_be_bytes);
        match time {
            0 => self.out.write_str("bundle {")?,
            time => write!(self.out, "bundle({}) {{", TimeTag(time))?,
        }
        let mut rest = bundle.after(BUNDLE_HEADER_LEN);
        if let Some(date) = Date::of_time_tag(time) {
            if rest.is_empty() {
                write!(self.out, " /* {date} */ ")?
            } else {
                write!(self.out, " // {date}")?
            }
        }
        if !rest.is_empty() {
            let inner = Level { depth: level.depth + 1, indent: level.indent + 1 };
            while !rest.is_empty() {
                write!(self.out, "{}", NewLine(inner.indent))?;
                self.element(&mut rest, inner)?;
                self.out.write_char(',')?;
            }
            write!(self.out, "{}", NewLine(level.indent))?;
        }
        self.out.write_char('}')
    }

    /// Prints the element at the start of `rest`, and takes it off.
    fn element(&mut self, rest: &mut Span<'_>, level: Level) -> fmt::Result {
        let mut element = Walker::new((), Dialect::Ose).next_element(&mut { *rest });
        if self.guesses > 0 && !element.is_some_and(extent::fills_its_size) {
            self.guesses -= 1;
            element = extent::element_by_content(*rest).or(element);
        }
        let (Some(element), Some(size)) = (element, rest.int()) else {
            return self.raw(rest.take_up_to(usize::MAX), level);
        };
        // `raw` gets no size word unless it is given one.
        if rest.size() != Some(element.len()) || !level.takes_structure(element.bytes) {
            write!(self.out, "size({size}) ")?;
        }
        *rest = rest.after(4 + element.len());
        self.packet(element, level)
    }
}
