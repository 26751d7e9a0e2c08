//! How a TCP stream is cut into packets, going by some of its bytes.

use ose_validate::Framing;
use ose_validate::likeness::has_no_error;
use ose_validate::slip::SLIP_END;

use super::likeness::is_plainly_osc;
use crate::limits::FRAMING_SEARCH_SEGMENTS;

#[derive(Clone, Copy)]
pub(super) enum Cutting {
    Framed(Framing),
    /// Each segment is a packet, as some devices send them.
    BySegment,
}

/// Whether a size-prefixed packet starts `bytes`. That one may be malformed, so its successors count too.
pub(super) fn is_sized(bytes: &[u8]) -> bool {
    frames(bytes).any(|frame| matches!(frame, [0, _, _, _, packet @ ..] if is_plainly_osc(packet)))
}

/// Where the first valid packet lies behind its size.
pub(super) fn first_sized(bytes: &[u8]) -> Option<usize> {
    let is_frame = |(start, word): &(usize, &[u8])| match **word {
        [0, 0, high, low, b'/' | b'#'] => bytes[start + 4..]
            .get(..u16::from_be_bytes([high, low]).into())
            .is_some_and(|packet| is_plainly_osc(packet) && has_no_error(packet)),
        _ => false,
    };
    bytes.windows(5).enumerate().find(is_frame).map(|(start, _)| start)
}

/// Whether `bytes` are nothing but whole size-prefixed frames, whatever is in them.
pub(super) fn sizes_add_up(bytes: &[u8]) -> bool {
    !bytes.is_empty() && frames(bytes).any(<[u8]>::is_empty)
}

/// The other ways, for `bytes` whose first segment has `segment_len` of them. If `is_final`, no
/// more are waited for.
pub(super) fn unsized_cutting(bytes: &[u8], segment_len: usize, is_final: bool) -> Option<Cutting> {
    let (segment, later) = bytes.split_at(segment_len);
    let (starts_plainly, is_followed) = (is_plainly_osc(bytes), is_plainly_osc(later));
    // A float can hold SLIP's end by chance.
    let is_bare = has_no_error(bytes) || (is_followed && has_no_error(segment));
    let has_later_frame = || bytes.split(|&byte| byte == SLIP_END).skip(1).any(is_plainly_osc);
    if !is_bare && (has_later_frame() || (starts_plainly && bytes.ends_with(&[SLIP_END]))) {
        return Some(Cutting::Framed(Framing::Slip));
    }
    // Until another packet follows, the end of a SLIP frame could be in the next segment.
    let has_swapped_size = matches!(bytes, [_, _, 0, 0, packet @ ..] if is_plainly_osc(packet));
    ((starts_plainly && is_followed) || (is_final && (starts_plainly || has_swapped_size)))
        .then_some(Cutting::BySegment)
}

/// `bytes` from each of their size words on.
fn frames(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let frames = std::iter::successors(Some(bytes), |rest| {
        let (size, packets) = rest.split_first_chunk()?;
        packets.get(u32::from_be_bytes(*size) as usize..)
    });
    frames.take(FRAMING_SEARCH_SEGMENTS)
}
