//! The common reasons why bytes that were meant as a packet are not one.

use alloc::format;
use alloc::string::String;

use crate::Dialect;
use crate::walk::{Span, is_faultless};

pub(crate) const SLIP_END: u8 = 0xc0;

/// Advice for a malformed `packet`, if its fault is one of the usual ones.
pub(crate) fn for_packet(packet: &[u8]) -> Option<String> {
    wrapping(packet).map(String::from).or_else(|| {
        let len = headers_len(packet)?;
        Some(format!(
            "a UDP header ends at {len:#x}, where the packet starts; validate with `--skip {len}`"
        ))
    })
}

fn wrapping(packet: &[u8]) -> Option<&'static str> {
    let is_packet = |bytes: &[u8]| starts_a_packet(bytes) && is_faultless(bytes, Dialect::Ose);
    let span = Span::new(packet);
    let is_prefix = |size: Option<i32>| {
        let size = size.and_then(|size| usize::try_from(size).ok());
        size.and_then(|size| span.after(4).take(size))
            .is_some_and(|first| starts_a_packet(first.bytes))
    };

    Some(match packet {
        _ if is_prefix(span.int()) => {
            "the first word is a length prefix, as on TCP; strip it, or validate with `--framing size`"
        }
        _ if is_prefix(span.int().map(i32::swap_bytes)) => {
            "the first word is a length prefix in little-endian order; OSC's is big-endian, and no part of the packet"
        }
        [SLIP_END, body @ ..] | [body @ .., SLIP_END]
            if starts_a_packet(body) && !packet.len().is_multiple_of(4) =>
        {
            SLIP
        }
        [SLIP_END, body @ .., SLIP_END] if starts_a_packet(body) => SLIP,
        _ if packet.contains(&SLIP_END)
            && packet.split(|&byte| byte == SLIP_END).any(is_packet) =>
        {
            SLIP
        }
        _ if is_hex_text(packet) => {
            "this looks like hex text, not the bytes that it stands for; decode it, or use `--from hex`"
        }
        [0xd4, 0xc3, 0xb2, 0xa1, ..]
        | [0x4d, 0x3c, 0xb2, 0xa1, ..]
        | [0x0a, 0x0d, 0x0d, 0x0a, ..] => {
            "this is a capture file; in Wireshark, copy one packet's UDP payload as hex"
        }
        [body @ .., b'\r', b'\n'] | [body @ .., b'\n'] if is_packet(body) => {
            "a line end follows a valid packet; `echo` and text editors add one"
        }
        [body @ .., 0] if is_packet(body) => {
            "one NUL follows a valid packet; `sizeof` a C string literal counts one"
        }
        _ => return None,
    })
}

const SLIP: &str = "c0 marks the ends of a SLIP frame, as on a serial line; decode it, or validate with `--framing slip`";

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
