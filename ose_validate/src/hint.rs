//! Input that is no bare packet at all: a stream, a frame with its headers, or text.

use alloc::format;
use alloc::string::String;

use crate::likeness::{Envelope, Likeness, starts_like_a_capture};
use crate::limits::MAX_REPAIRED_LEN;
use crate::report::Mistake;
use crate::{Cause, Dialect, Framing, Report, validate_stream};

/// What the input really is.
#[derive(Clone, Copy)]
pub(crate) enum Wrapping {
    Stream(Framing),
    LittleEndianSize,
    /// Network headers of this length.
    Headers(usize),
    HexText,
    Notation,
    Capture,
}

impl Wrapping {
    pub fn of(packet: &[u8]) -> Option<Self> {
        Some(match Envelope::of(packet, Likeness::Start) {
            Some(Envelope::Framed(framing)) => Self::Stream(framing),
            Some(Envelope::SwappedSize) => Self::LittleEndianSize,
            _ if is_notation(packet) => Self::Notation,
            _ if is_hex_text(packet) => Self::HexText,
            _ if starts_like_a_capture(packet) => Self::Capture,
            _ => Self::Headers(headers_len(packet)?),
        })
    }

    pub fn cause(self) -> String {
        match self {
            Self::Stream(Framing::Size) => "the first word is a length prefix, as on TCP".into(),
            Self::Stream(Framing::Slip) => {
                "c0 marks the ends of a SLIP frame, as on a serial line".into()
            }
            Self::LittleEndianSize => {
                "the first word is a length prefix in little-endian order".into()
            }
            Self::Headers(len) => format!("a UDP header ends at {len:#x}, where the packet starts"),
            Self::HexText => "this looks like hex text, not the bytes that it stands for".into(),
            Self::Notation => "this looks like notation, not the bytes that it stands for".into(),
            Self::Capture => "this is a capture file".into(),
        }
    }

    fn remedy(self) -> String {
        match self {
            Self::Stream(Framing::Size) => {
                "strip the length prefix, or read it with `--framing size`".into()
            }
            Self::Stream(Framing::Slip) => {
                "decode the SLIP, or read it with `--framing slip`".into()
            }
            Self::LittleEndianSize => "OSC's length prefix is big-endian, and no part of the \
                                       packet; leave this one out with `--skip 4`"
                .into(),
            Self::Headers(len) => format!("leave out the headers with `--skip {len}`"),
            Self::HexText => "decode the hex text, or read it with `--from hex`".into(),
            Self::Notation => "read it with `--from ctosc`".into(),
            Self::Capture => "read it with `--from capture`".into(),
        }
    }
}

impl Report {
    /// Where the whole input, `packet`, is something else, makes that the cause of all its findings.
    pub fn hint_at_wrapping(&mut self, packet: &[u8], dialect: Dialect) {
        let Some(error) = self.first_error() else { return };
        let repaired = self.cause_of(error).filter(|cause| cause.meant.is_some());
        let wrapping = Wrapping::of(packet)
            .filter(|_| repaired.is_none_or(|cause| cause.mistake == Mistake::Framed));
        let Some(wrapping) = wrapping else { return };
        let cause = Cause {
            message: wrapping.cause(),
            ..repaired.cloned().unwrap_or(Cause::new(Mistake::Framed, ""))
        };
        let note = match wrapping {
            Wrapping::Stream(framing) if packet.len() <= MAX_REPAIRED_LEN => {
                let inside = validate_stream(&mut packet.to_vec(), framing, dialect);
                inside.first_error().map(|error| {
                    format!("read as a stream, it has a fault too: {}", inside.headline(error))
                })
            }
            _ => None,
        };
        let cause = self.add_cause(cause);
        for finding in self.after(0) {
            (finding.cause, finding.help, finding.note) =
                (cause, Some(wrapping.remedy()), note.clone());
        }
    }
}

/// What is wrong and what to do, if `bytes` are a packet written as text.
pub fn hint_at_text(bytes: &[u8]) -> Option<String> {
    let text =
        Wrapping::of(bytes).filter(|it| matches!(it, Wrapping::HexText | Wrapping::Notation))?;
    Some(format!("{}; {}", text.cause(), text.remedy()))
}

/// Text that starts as a packet in notation does, and ends as one.
fn is_notation(bytes: &[u8]) -> bool {
    let text =
        core::str::from_utf8(bytes).unwrap_or_default().trim_start_matches('\u{feff}').trim();
    ["\"", "bundle", "sized ", "// "].iter().any(|start| text.starts_with(start))
        && text.ends_with([')', '}', ','])
        && !text.contains('\0')
}

/// ASCII with hex digits in it, or the same after the byte order mark of UTF-8 or UTF-16.
fn is_hex_text(bytes: &[u8]) -> bool {
    let is_text = match bytes {
        [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] => true,
        [b'/' | b'"', ..] => false,
        _ => bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()),
    };
    is_text && bytes.iter().filter(|byte| byte.is_ascii_hexdigit()).nth(7).is_some()
}

/// Where a packet starts after a UDP header whose length reaches the end of `frame`.
fn headers_len(frame: &[u8]) -> Option<usize> {
    const UDP_HEADER_LEN: usize = 8;
    const LONGEST_HEADERS: usize = 128;
    let is_udp = |&start: &usize| match frame.get(start..) {
        Some(udp @ &[_, _, _, _, high, low, _, _, ref payload @ ..]) => {
            usize::from(u16::from_be_bytes([high, low])) == udp.len()
                && payload.len() >= 4
                && Likeness::Start.holds_of(payload)
        }
        _ => false,
    };
    (0..LONGEST_HEADERS).find(is_udp).map(|start| start + UDP_HEADER_LEN)
}
