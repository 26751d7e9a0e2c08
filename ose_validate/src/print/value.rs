//! Single values in the notation.

use core::fmt::{self, Display, Formatter, Write};

use crate::walk::{Field, FieldKind};
use crate::words::{Count, Hex, Quoted};

/// Bytes on one line of `hex(…)`.
const HEX_LINE: usize = 32;

pub(crate) struct TimeTag(pub u64);

impl Display for TimeTag {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            1 => f.write_str("immediate"),
            time => write!(f, "{}, {}", time >> 32, time as u32),
        }
    }
}

/// An argument that is not a string or a blob: its tag and its data.
pub(super) struct PrintedScalar<'a>(pub u8, pub &'a [u8]);

impl Display for PrintedScalar<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let bits = self.1.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let word = bits as u32;
        let [first, second, third, fourth] = word.to_be_bytes();
        match self.0 {
            b'i' => word.cast_signed().fmt(f),
            b'h' => write!(f, "{}i64", bits.cast_signed()),
            b'C' if word <= 0xff => write!(f, "{word}u8"),
            b'C' | b'k' => write!(f, "{word}u32"),
            b'H' => write!(f, "{bits}u64"),
            b'f' if f32::from_bits(word).is_finite() => write!(f, "{:?}", f32::from_bits(word)),
            b'f' => write!(f, "f32_bits({word:#x})"),
            b'd' if f64::from_bits(bits).is_finite() => write!(f, "{:?}f64", f64::from_bits(bits)),
            b'd' => write!(f, "f64_bits({bits:#x})"),
            b'c' if word <= 0x7f => write!(f, "{:?}", char::from(fourth)),
            b'c' => write!(f, "char_bits({word:#x})"),
            b't' => write!(f, "time({})", TimeTag(bits)),
            b'r' => write!(f, "rgba({first}, {second}, {third}, {fourth})"),
            b'm' => write!(f, "midi({first}, {second:#04x}, {third}, {fourth})"),
            b'T' => f.write_str("true"),
            b'F' => f.write_str("false"),
            b'N' => f.write_str("nil"),
            b'I' => f.write_str("impulse"),
            bracket => f.write_char(bracket.into()),
        }
    }
}

/// The whole text of a string, address or tag string.
pub(super) struct Text<'a>(pub &'a [u8]);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match str::from_utf8(self.0) {
            Ok(text) => write!(f, "{text:?}"),
            Err(_) => write!(f, "string({})", ByteString(self.0)),
        }
    }
}

pub(super) struct ByteString<'a>(pub &'a [u8]);

impl Display for ByteString<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("b\"")?;
        for (index, &byte) in self.0.iter().enumerate() {
            match byte {
                // `\01` would read like C's octal.
                0 if !self.0.get(index + 1).is_some_and(u8::is_ascii_digit) => {
                    f.write_str("\\0")?
                }
                _ => byte.escape_ascii().fmt(f)?,
            }
        }
        f.write_char('"')
    }
}

/// Bytes in whichever of their three forms reads best.
pub(super) struct PrintedBytes<'a> {
    pub bytes: &'a [u8],
    pub indent: usize,
}

impl PrintedBytes<'_> {
    pub fn is_byte_string(&self) -> bool {
        let legible = self.bytes.iter().filter(|byte| matches!(byte, b' '..=b'~')).count();
        self.bytes.len() <= 4 || (self.bytes.len() <= 64 && legible * 4 >= self.bytes.len() * 3)
    }
}

impl Display for PrintedBytes<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let words = |f: &mut Formatter<'_>, line: &[u8]| {
            line.iter().enumerate().try_for_each(|(index, byte)| {
                write!(f, "{}{byte:02x}", if index > 0 && index % 4 == 0 { " " } else { "" })
            })
        };
        if self.is_byte_string() {
            return ByteString(self.bytes).fmt(f);
        }
        if self.bytes.iter().all(|&byte| byte == 0) {
            return write!(f, "zeros({})", self.bytes.len());
        }
        f.write_str("hex(\"")?;
        if self.bytes.len() <= HEX_LINE {
            words(f, self.bytes)?;
        } else {
            for line in self.bytes.chunks(HEX_LINE) {
                NewLine(self.indent + 1).fmt(f)?;
                words(f, line)?;
            }
            NewLine(self.indent).fmt(f)?;
        }
        f.write_str("\")")
    }
}

/// A line end and this many levels of indentation.
pub(super) struct NewLine(pub usize);

impl Display for NewLine {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('\n')?;
        (0..self.0).try_for_each(|_| f.write_str("    "))
    }
}

/// A field's value in a few words.
pub(crate) struct Brief<'a>(pub Field<'a>);

impl Display for Brief<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Field { span, kind } = self.0;
        match kind {
            FieldKind::Marker => f.write_str("bundle"),
            FieldKind::TimeTag => PrintedScalar(b't', span.bytes).fmt(f),
            FieldKind::ElementSize | FieldKind::BlobSize => PrintedScalar(b'i', span.bytes).fmt(f),
            FieldKind::Address | FieldKind::TypeTags | FieldKind::Argument(b's' | b'S') => {
                Quoted(span.bytes).fmt(f)
            }
            FieldKind::Argument(b'b') => write!(f, "a blob of {}", Count(span.len(), "byte")),
            FieldKind::Argument(tag) => PrintedScalar(tag, span.bytes).fmt(f),
            FieldKind::Padding { .. } => Hex(span.bytes).fmt(f),
            FieldKind::Unread => Count(span.len(), "byte").fmt(f),
        }
    }
}
