//! Input that is no bare packet at all: a stream, a frame with its headers, or text.

use alloc::format;
use alloc::string::String;

use crate::limits::MAX_REPAIRED_LEN;
use crate::report::Mistake;
use crate::slip::SLIP_END;
use crate::walk::{Span, is_faultless};
use crate::{Cause, Dialect, Framing, Report, validate_stream};

/// What the input really is.
#[derive(Clone, Copy)]
pub(crate) enum Wrapping {
    Stream(Framing),
    LittleEndianSize,
    /// Network headers of this length.
    Headers(usize),
    HexText,
    Capture,
}

impl Wrapping {
    pub fn of(packet: &[u8]) -> Option<Self> {
        let is_packet = |bytes: &[u8]| starts_a_packet(bytes) && is_faultless(bytes, Dialect::Ose);
        let span = Span::new(packet);
        let is_prefix = |size: Option<i32>| {
            let first = size.and_then(|size| span.after(4).take(usize::try_from(size).ok()?));
            first.is_some_and(|first| starts_a_packet(first.bytes))
        };
        let slip = Self::Stream(Framing::Slip);
        Some(match packet {
            _ if is_prefix(span.int()) => Self::Stream(Framing::Size),
            _ if is_prefix(span.int().map(i32::swap_bytes)) => Self::LittleEndianSize,
            [SLIP_END, body @ ..] | [body @ .., SLIP_END]
                if starts_a_packet(body) && !packet.len().is_multiple_of(4) =>
            {
                slip
            }
            [SLIP_END, body @ .., SLIP_END] if starts_a_packet(body) => slip,
            _ if packet.contains(&SLIP_END)
                && packet.split(|&byte| byte == SLIP_END).any(is_packet) =>
            {
                slip
            }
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
            usize::from(u16::from_be_bytes([high, low])) == udp.len() && starts_a_packet(payload)
        }
        _ => false,
    };
    (0..LONGEST_HEADERS).find(is_udp).map(|start| start + UDP_HEADER_LEN)
}

fn starts_a_packet(bytes: &[u8]) -> bool {
    matches!(bytes, [b'/' | b'#', _, _, _, ..] | [0, 0, 0, 0, b',', ..])
}

/// Whether `bytes` start with the magic number of a pcap or pcapng file, in either byte order.
pub fn starts_like_a_capture(bytes: &[u8]) -> bool {
    [0xa1b2_c3d4_u32, 0xa1b2_3c4d, 0x0a0d_0d0a].iter().any(|magic| {
        bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes())
    })
}
