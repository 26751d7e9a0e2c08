//! The common reasons why bytes that were meant as a packet are not one.

use crate::Dialect;
use crate::walk::{Span, is_faultless};

pub(crate) const SLIP_END: u8 = 0xc0;

/// Advice for a malformed `packet`, if its fault is one of the usual ones.
pub(crate) fn for_packet(packet: &[u8]) -> Option<&'static str> {
    let is_packet = |bytes: &[u8]| starts_a_packet(bytes) && is_faultless(bytes, Dialect::Ose);
    let span = Span::new(packet);
    let is_prefix = |size: Option<i32>| {
        let size = size.and_then(|size| usize::try_from(size).ok());
        size.and_then(|size| span.after(4).take(size))
            .is_some_and(|first| starts_a_packet(first.bytes))
    };
    let is_hex_text = packet.iter().filter(|byte| byte.is_ascii_hexdigit()).count() >= 8
        && packet.iter().all(|byte| byte.is_ascii_hexdigit() || b" \t\r\n,:xX\\".contains(byte));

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
        _ if is_hex_text || packet.starts_with(b"00000000") || packet.starts_with(b"0000 ") => {
            "this looks like hex text, not the bytes that it stands for; decode it, or use `--from hex`"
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

fn starts_a_packet(bytes: &[u8]) -> bool {
    matches!(bytes, [b'/' | b'#', _, _, _, ..] | [0, 0, 0, 0, b',', ..])
}
