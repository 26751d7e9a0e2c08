//! Mistakes around a packet, or after its end.

use alloc::format;
use alloc::vec::Vec;

use super::edit::{Edit, Edits, size_word};
use crate::likeness::Likeness;
use crate::report::Mistake;
use crate::slip::{SLIP_END, unescape};
use crate::walk::extent::{boundaries, message_end};
use crate::walk::{MARKER, Span, is_bundle, is_faultless};
use crate::words::{Count, Quoted};

pub(super) fn edits(bytes: &[u8], edits: &mut Edits) {
    let packet = Span::new(bytes);
    let word = packet.first(4);
    let body = packet.after(4);
    if word.size() == Some(body.len()) {
        edits.add(Edit::new(
            Mistake::Framed,
            word,
            [],
            "a stream's size word is still in front of the packet",
        ));
    } else if word.int().map(i32::swap_bytes) == i32::try_from(body.len()).ok() {
        edits.add(Edit::new(
            Mistake::Framed,
            word,
            [],
            "a size word in little-endian order is in front of the packet",
        ));
    }

    if u16::try_from(bytes.len().saturating_sub(2)).is_ok_and(|len| {
        bytes.starts_with(&len.to_be_bytes()) || bytes.starts_with(&len.to_le_bytes())
    }) {
        let message = "a size of 16 bits is in front of the packet; on a stream it has 32";
        edits.add(Edit::new(Mistake::Framed, packet.first(2), [], message));
    }

    // If that leaves a warning, it is more likely text in UTF-8 that was padded by its characters.
    if let Some(single) = as_latin_1(bytes).filter(|single| is_faultless(single, edits.dialect)) {
        let message = "each byte above 7f has become two: the packet was taken for text, and encoded as UTF-8";
        edits.add(Edit::new(Mistake::Recoded, packet, single, message));
    }

    let inside = bytes.strip_prefix(&[SLIP_END]).unwrap_or(bytes);
    if let Some(inside) = inside.strip_suffix(&[SLIP_END]) {
        let message = "the packet is still in its SLIP frame";
        edits.add(Edit::new(Mistake::Framed, packet, unescape(&mut inside.to_vec()), message));
        edits.add(Edit::new(Mistake::Framed, packet, inside, message));
    }

    for line_end in [&b"\n"[..], b"\r\n"].into_iter().filter(|end| bytes.ends_with(end)) {
        let message =
            "a line end follows a whole packet; `echo`, `println` and text editors add one";
        edits.add(Edit::new(
            Mistake::Tail,
            packet.after(bytes.len() - line_end.len()),
            [],
            message,
        ));
    }
}

fn as_latin_1(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.is_ascii())?;
    text.chars().map(|character| u8::try_from(character).ok()).collect()
}

/// `tail` is what follows the last field of `whole`.
pub(super) fn tail_edits(whole: Span<'_>, tail: Span<'_>, edits: &mut Edits) {
    let noun = if is_bundle(whole.bytes) { "bundle" } else { "message" };
    let used = Count(whole.len() - tail.len(), "byte");
    if tail.bytes.iter().all(|&byte| byte == 0) {
        let why = match tail.len() {
            1 => "`sizeof` a C string literal counts one",
            2..=4 if noun == "message" => "padding stops at the end of a word",
            _ => "the whole buffer was passed, not the length used",
        };
        let message =
            format!("a whole {noun} of {used} is followed by {}: {why}", Count(tail.len(), "zero"));
        edits.add(Edit::new(Mistake::Tail, tail, [], message));
    } else if Likeness::Start.holds_of(tail.bytes)
        && (noun == "message" || (is_bundle(tail.bytes) && edits.sizes.is_empty()))
    {
        let address = Quoted(tail.bytes.split(|&byte| byte == 0).next().unwrap_or_default());
        let second = if is_bundle(tail.bytes) {
            "a second packet, a bundle,".into()
        } else {
            format!("a second message, {address},")
        };
        let message = format!(
            "{second} starts at {:#x}; send them apart, or each with its size in a bundle",
            tail.offset
        );
        let mut edit = Edit::new(Mistake::Several, whole, as_bundle(whole), message);
        edit.is_meant = edits.sizes.is_empty();
        edits.add(edit);
    }
}

/// A bundle of the packets that are run together in `rest`.
fn as_bundle(mut rest: Span<'_>) -> Vec<u8> {
    let mut bundle = [&MARKER[..], &1_u64.to_be_bytes()].concat();
    while !rest.is_empty() {
        let end = if is_bundle(rest.bytes) { boundaries(rest).last() } else { message_end(rest) };
        let packet = rest.take_up_to(end.map_or(usize::MAX, |end| end - rest.offset));
        bundle.extend(size_word(packet.len()).iter().chain(packet.bytes));
    }
    bundle
}
