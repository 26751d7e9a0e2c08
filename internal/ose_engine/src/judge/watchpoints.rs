//! Which byte to watch, to see who damaged an image.

use std::ops::Range;

use ose_validate::image::{Context, ContextPart, Image};
use ose_validate::{Report, Rule};

use crate::{Area, DamagedBytes, Watchpoint};

/// What starts a context: its size, its address and the first of its type tags.
const HEAD_LEN: usize = 12;

const MARKER: &[u8] = b"#bundle\0";
const BUNDLE_HEADER_LEN: usize = 16;

/// How many changed words are put back, one at a time, to see which is the damaged one.
const MOST_UNDONE: usize = 8;

/// Whether `rule` is about an image's own fields and free space, and not about what its bundles hold.
pub fn is_of_a_context(rule: Rule) -> bool {
    ["context-", "vm-", "image-"].iter().any(|start| rule.id().starts_with(start))
}

impl Watchpoint {
    /// The first byte of `actual`, which lies at `start` in `area`, that is not as `expected`.
    pub fn of_difference(area: Area, start: usize, expected: &[u8], actual: &[u8]) -> Option<Self> {
        let offset = expected.iter().zip(actual).position(|(one, other)| one != other)?;
        let element = element_around(actual, offset);
        // If it is expected elsewhere, then whoever has put it here is to blame.
        let is_misplaced =
            expected.windows(element.len()).any(|bytes| bytes == &actual[element.clone()]);
        let element = (!is_misplaced).then_some((start + element.start, start + element.end));
        Some(Self::Write(DamagedBytes { element, ..DamagedBytes::of(area, start + offset, 1) }))
    }

    /// The same for a bundle in the image. If it is only too long or too short, it is its size word.
    pub(super) fn of_bundle(start: usize, expected: &[u8], actual: &[u8]) -> Self {
        Self::of_difference(Area::Image, start, expected, actual)
            .unwrap_or(Self::of_word(start - 4))
    }

    pub(super) fn of_word(offset: usize) -> Self {
        Self::Write(DamagedBytes::of(Area::Image, offset, 4))
    }
}

/// The innermost element of `packet` that has the byte at `offset`, with its size word. A size that
/// cannot be right is taken to reach to the end.
fn element_around(packet: &[u8], offset: usize) -> Range<usize> {
    let mut element = 0..packet.len();
    let mut body = 0;
    while packet[body..element.end].starts_with(MARKER) && offset >= body + BUNDLE_HEADER_LEN {
        let mut start = body + BUNDLE_HEADER_LEN;
        element = loop {
            let end = size_at(packet, start + 4)
                .map_or(element.end, |size| (start + 4 + size).min(element.end));
            if offset < end {
                break start..end;
            }
            start = end;
        };
        body = (start + 4).min(element.end);
    }
    element
}

/// A register that has run over into the next, and the first byte of that which it changed.
pub(super) fn overflow<'i>(
    before: &'i Image<'_>,
    after: &[u8],
) -> Option<([&'i Context; 2], Watchpoint)> {
    let registers = before
        .contexts
        .iter()
        .filter(|context| matches!(context.part, Some(ContextPart::Register(_))));
    registers.clone().zip(registers.skip(1)).find_map(|(full, next)| {
        let head = next.span.start..next.span.start + HEAD_LEN;
        // The word before is the last of its free space, or its length. A copy that was made there
        // may have been cleared again, and then only the size of what was copied tells.
        let last = head.start - 4..head.start;
        let start = full.bundle_start?;
        let is_full = after.get(last.clone())? != &before.bytes[last]
            || size_at(after, start) > full.room()
            || size_at(before.bytes, start).map(|size| 4 * size) > full.room();
        let watchpoint = Watchpoint::of_difference(
            Area::Image,
            head.start,
            &before.bytes[head.clone()],
            after.get(head)?,
        )?;
        is_full.then_some(([full, next], watchpoint))
    })
}

fn size_at(image: &[u8], bundle_start: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*image.get(bundle_start - 4..)?.first_chunk()?) as usize)
}

/// For the first finding of `report`, which is on `after`. `is_valid` judges any image.
pub(super) fn of_findings(
    report: &Report,
    before: &Image<'_>,
    after: &[u8],
    is_valid: impl Fn(&[u8]) -> bool,
) -> Option<Watchpoint> {
    let first = report.first_error().or(report.findings().first())?;
    let offset = first.offset?.min(after.len().checked_sub(1)?);
    let around = before.contexts.iter().rfind(|context| context.span.contains(&offset));
    let bundle_start = around.and_then(|context| context.bundle_start);
    let size_word = bundle_start.map(|start| start - 4);
    let has_changed = |index: &usize| before.bytes.get(*index) != after.get(*index);
    let word = offset / 4 * 4;
    let misspelt = misspelling_of_the_marker(&after[word..]);
    let bytes = |offset, len| Some(DamagedBytes::of(Area::Image, offset, len));
    let damage = match first.rule {
        Rule::ContextFreeDirty => {
            return Some(Watchpoint::Dirt { call: 0, offset, size_word: size_word? });
        }
        Rule::Padding | Rule::Address | Rule::TypetagsComma | Rule::TypetagUnknown
            if has_changed(&offset) =>
        {
            bytes(offset, 1)
        }
        _ if misspelt.is_some() => bytes(word + misspelt?, 1),
        _ if (word..word + 4).any(|index| has_changed(&index)) => bytes(word, 4),
        Rule::ContextFreeLength => bytes(size_word?, 4),
        _ => match word_to_undo(before.bytes, after, offset, is_valid) {
            Some(word) => bytes(word, 4),
            // The byte is as it was, so it has been given another meaning: most likely by what precedes it.
            None => {
                let changed = (0..offset)
                    .rfind(has_changed)
                    .or_else(|| (0..after.len()).rfind(has_changed))?;
                Some(DamagedBytes { is_a_guess: true, ..DamagedBytes::of(Area::Image, changed, 1) })
            }
        },
    }?;
    let element = bundle_start.and_then(|start| {
        let bundle = after.get(start..(start + size_at(after, start)?).min(after.len()))?;
        let within = damage
            .offset
            .checked_sub(start)
            .filter(|&it| (BUNDLE_HEADER_LEN..bundle.len()).contains(&it))?;
        let element = element_around(bundle, within);
        Some((start + element.start, start + element.end))
    });
    Some(Watchpoint::Write(DamagedBytes { element, ..damage }))
}

/// The first wrong byte, if `bytes` start with nearly `#bundle`.
fn misspelling_of_the_marker(bytes: &[u8]) -> Option<usize> {
    let wrong =
        Vec::from_iter((0..MARKER.len()).filter(|&index| bytes.get(index) != Some(&MARKER[index])));
    wrong.first().copied().filter(|_| wrong.len() <= 2)
}

/// A word near `offset` whose old value would make the image valid again.
fn word_to_undo(
    before: &[u8],
    after: &[u8],
    offset: usize,
    is_valid: impl Fn(&[u8]) -> bool,
) -> Option<usize> {
    let words = before.as_chunks::<4>().0.iter().zip(after.as_chunks::<4>().0).enumerate();
    let mut changed =
        Vec::from_iter(words.filter(|(_, (old, new))| old != new).map(|(index, _)| 4 * index));
    changed.sort_by_key(|word| word.abs_diff(offset));
    changed.into_iter().take(MOST_UNDONE).find(|&word| {
        is_valid(&[&after[..word], &before[word..word + 4], &after[word + 4..]].concat())
    })
}

#[test]
fn the_element_around_a_byte_is_the_innermost() {
    let header = [MARKER, &[0; 8]].concat();
    let inner = [&header[..], b"\0\0\0\x04/b\0\0"].concat();
    let packet =
        [&header[..], b"\0\0\0\x04/a\0\0\0\0\0\x18", &inner, b"\xff\xff\xff\xfc/c"].concat();
    let around = [3, 16, 21, 26, 33, 49, 53].map(|offset| element_around(&packet, offset));
    assert_eq!(around, [0..58, 16..24, 16..24, 24..52, 24..52, 44..52, 52..58]);
}
