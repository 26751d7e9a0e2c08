//! Mistakes in a bundle's header and size words, and the way down to its first bad element.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::edit::{Edit, Edits, size_word};
use super::message::LARGEST_DATAGRAM;
use super::{in_packet, whole};
use crate::likeness::Likeness;
use crate::limits::MAX_DEPTH;
use crate::report::Mistake;
use crate::walk::extent::{boundaries, message_end};
use crate::walk::{BUNDLE_HEADER_LEN, Flaws, MARKER, Span, is_bundle};
use crate::words::{Count, Quoted};

/// How many places are tried for the end of an inner bundle whose size is lost.
const ENDS_TRIED: usize = 16;

pub(super) fn is_meant_as_bundle(bytes: &[u8]) -> bool {
    let alike =
        bytes.iter().zip(b"#bundle").filter(|(byte, letter)| byte.eq_ignore_ascii_case(letter));
    (alike.count() >= 5 && !bytes.starts_with(b"/")) || bytes.starts_with(b"bundle\0\0\0")
}

pub(super) fn edits(bundle: Span<'_>, edits: &mut Edits) {
    let marker = bundle.first(MARKER.len());
    let time = bundle.after(MARKER.len());
    if bundle.bytes.starts_with(b"#bundle") {
        let words = "`#bundle` lacks its NUL, so all that follows is one byte early";
        edits.add(Edit::new(Mistake::Marker, marker.after(7).first(0), [0], words));
    }
    if marker.bytes != MARKER {
        let words =
            format!("the bundle's marker is {}, and must be \"#bundle\\0\"", Quoted(marker.bytes));
        return edits.add(Edit::new(Mistake::Marker, marker, *MARKER, words));
    }
    if !is_bundle(bundle.bytes) {
        let words = format!(
            "the bundle ends after {} of its time tag, which needs 8",
            Count(time.len(), "byte")
        );
        return edits.add(Edit::new(Mistake::TimeTag, time, [0xff; 8], words).unshown());
    }
    if Likeness::Start.holds_of(time.after(4).bytes) {
        let words = "the bundle lacks its time tag, so all that follows is 8 bytes early";
        edits.add(Edit::new(Mistake::TimeTag, time.first(0), 1_u64.to_be_bytes(), words));
    } else if Likeness::Start.holds_of(time.after(8).bytes) {
        let words =
            "the bundle's time tag has 4 bytes and needs 8, so all that follows is 4 bytes early";
        edits.add(Edit::new(Mistake::TimeTag, time.after(4).first(0), [0; 4], words).unshown());
    }

    let mut rest = bundle.after(BUNDLE_HEADER_LEN);
    let mut previous = None;
    let mut index = 0;
    let is_sound = |element: &Span<'_>| !Flaws::of(element.bytes, edits.dialect).has_error;
    while let Some(element) = rest.size().and_then(|size| rest.after(4).take(size)).filter(is_sound)
    {
        (previous, rest, index) = (Some(rest), rest.after(4 + element.len()), index + 1);
    }
    if rest.is_empty() {
        return;
    }
    whole::tail_edits(bundle, rest, edits);
    wrong_size(rest, index, edits);
    // A size that is too small can leave a sound element, and break the next.
    previous.into_iter().for_each(|previous| wrong_size(previous, index - 1, edits));
    for sized in [Some(rest), previous].into_iter().flatten().filter(|sized| sized.int() > Some(0))
    {
        let element = sized.after(4).first(sized.size().unwrap_or(0));
        if edits.sizes.len() < MAX_DEPTH
            && (sized.offset == rest.offset || !is_bundle(element.bytes))
        {
            edits.sizes.push(sized.offset);
            in_packet(element, edits);
            edits.sizes.pop();
        }
    }
    cut(rest, index, edits);
    // Anything with a slash or a comma in place could be an element with several faults.
    let has_landmark = rest.bytes.chunks(4).any(|word| matches!(word, [b'/' | b',' | b'#', ..]));
    if index > 0 && !has_landmark && edits.sizes.is_empty() {
        let used = Count(bundle.len() - rest.len(), "byte");
        let more = Count(rest.len(), "byte");
        let words = format!(
            "a whole bundle of {used} is followed by {more} with no element, as when the whole buffer is passed"
        );
        edits.add(Edit::new(Mistake::Tail, rest, [], words).guessed());
    }
}

/// Where `element` could end, going by its contents. The farthest comes first.
fn lengths(element: Span<'_>) -> Vec<usize> {
    let ends: Vec<_> = if is_bundle(element.bytes) {
        boundaries(element).collect()
    } else {
        message_end(element).into_iter().collect()
    };
    ends.into_iter().rev().take(ENDS_TRIED).map(|end| end - element.offset).collect()
}

fn name(element: Span<'_>, index: usize) -> String {
    match element.bytes.split(|&byte| byte == 0).next() {
        Some(address @ [b'/', ..]) => format!("element {index} {}", Quoted(address)),
        _ => format!("element {index}"),
    }
}

/// `rest` starts with the size word of element `index`, or where that should be.
fn wrong_size(rest: Span<'_>, index: usize, edits: &mut Edits) {
    let Some(size) = rest.int() else { return };
    if let [b'/' | b'#', ..] = rest.bytes {
        for len in lengths(rest) {
            let words = format!("{} lacks the size word in front of it", name(rest, index));
            edits.add(Edit::new(Mistake::ElementSize, rest.first(0), size_word(len), words));
        }
    }
    let word = rest.first(4);
    let element = rest.after(4);
    let name = name(element, index);
    let swapped = size.swap_bytes();
    if swapped != size && usize::try_from(swapped).is_ok_and(|swapped| swapped <= element.len()) {
        let words =
            format!("the size of {name} is {swapped} in little-endian order; OSC is big-endian");
        edits.add(Edit::new(Mistake::ElementSize, word, swapped.to_be_bytes(), words));
    }
    let mut lengths = lengths(element);
    // A size that leads to the start of another element is not too small.
    let next = element.after(rest.size().unwrap_or(0));
    if next
        .size()
        .and_then(|size| next.after(4).take(size))
        .is_some_and(|next| Likeness::Start.holds_of(next.bytes))
        && !is_bundle(element.bytes)
    {
        lengths.retain(|&len| Some(len) < rest.size());
    }
    lengths.sort_by_key(|&len| rest.size() != Some(len + 4));
    for len in lengths.into_iter().filter(|&len| rest.size() != Some(len)) {
        let why =
            if rest.size() == Some(len + 4) { "; a size does not count its own word" } else { "" };
        let words = format!(
            "the size of {name} is {size}, and the element has {}{why}",
            Count(len, "byte")
        );
        edits.add(Edit::new(Mistake::ElementSize, word, size_word(len), words));
    }
}

fn cut(rest: Span<'_>, index: usize, edits: &mut Edits) {
    let element = rest.after(4);
    let is_start = element.is_empty() || Likeness::Start.holds_of(element.bytes);
    let words = match rest.size() {
        None => format!(
            "the bundle is cut short, {} into the size of element {index}",
            Count(rest.len(), "byte")
        ),
        Some(size) if is_start && (element.len() + 1..=LARGEST_DATAGRAM).contains(&size) => {
            let name = name(element, index);
            let len = element.len();
            format!("the bundle is cut short: {name} has {len} of its {}", Count(size, "byte"))
        }
        Some(_) => return,
    };
    edits.add(Edit::new(Mistake::Cut, rest, [], words).guessed());
}
