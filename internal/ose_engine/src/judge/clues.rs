//! Which byte to watch, to see who damaged an image.

use std::ops::Range;

use ose_validate::image::{Context, ContextPart, Image};
use ose_validate::{Report, Rule};

use crate::{Area, Clue};

/// What starts a context: its size, its address and the first of its type tags.
const HEAD_LEN: usize = 12;

/// Whether `rule` is about an image's own fields and free space, and not about what its bundles hold.
pub fn is_of_a_context(rule: Rule) -> bool {
    ["context-", "vm-", "image-"].iter().any(|start| rule.id().starts_with(start))
}

impl Clue {
    /// The first byte of `actual`, which lies at `start` in `area`, that is not as `expected`.
    pub fn of_difference(area: Area, start: usize, expected: &[u8], actual: &[u8]) -> Option<Self> {
        let offset = start + expected.iter().zip(actual).position(|(one, other)| one != other)?;
        Some(Self::Write { call: 0, area, offset, len: 1 })
    }

    /// The same for a bundle in the image. If it is only too long or too short, it is its size word.
    pub(super) fn of_bundle(start: usize, expected: &[u8], actual: &[u8]) -> Self {
        Self::of_difference(Area::Image, start, expected, actual)
            .unwrap_or(Self::of_word(start - 4))
    }

    pub(super) fn of_word(offset: usize) -> Self {
        Self::Write { call: 0, area: Area::Image, offset, len: 4 }
    }
}

/// A register that has run over into the next, and the first byte of that which it changed.
pub(super) fn overflow<'i>(
    before: &'i Image<'_>,
    after: &[u8],
) -> Option<([&'i Context; 2], Clue)> {
    let registers = before
        .contexts
        .iter()
        .filter(|context| matches!(context.part, Some(ContextPart::Register(_))));
    registers.clone().zip(registers.skip(1)).find_map(|(full, next)| {
        let head = next.span.start..next.span.start + HEAD_LEN;
        // The word before is the last of its free space, or its length. A copy that was made there
        // may have been cleared again, and then only the size of what was copied tells.
        let (last, start) = (head.start - 4..head.start, full.bundle_start?);
        let is_full = after.get(last.clone())? != &before.bytes[last]
            || size_at(after, start) > full.room()
            || size_at(before.bytes, start).map(|size| 4 * size) > full.room();
        let clue = Clue::of_difference(
            Area::Image,
            head.start,
            &before.bytes[head.clone()],
            after.get(head)?,
        )?;
        is_full.then_some(([full, next], clue))
    })
}

fn size_at(image: &[u8], bundle_start: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*image.get(bundle_start - 4..)?.first_chunk()?) as usize)
}

/// For the first finding of `report`, which is on `after`.
pub(super) fn of_findings(report: &Report, before: &Image<'_>, after: &[u8]) -> Option<Clue> {
    let first = report.first_error().or(report.findings().first())?;
    let offset = first.offset?.min(after.len().checked_sub(1)?);
    let around = before.contexts.iter().rfind(|context| context.span.contains(&offset));
    let size_word = around.and_then(|context| context.bundle_start).map(|start| start - 4);
    let changed = |range: Range<usize>| {
        range.rev().find(|&index| before.bytes.get(index) != after.get(index))
    };
    let word = offset / 4 * 4;
    let byte = |offset| Clue::Write { call: 0, area: Area::Image, offset, len: 1 };
    match first.rule {
        Rule::ContextFreeDirty => Some(Clue::Dirt { call: 0, offset, size_word: size_word? }),
        Rule::Padding if changed(offset..offset + 1).is_some() => Some(byte(offset)),
        _ if changed(word..word + 4).is_some() => Some(Clue::of_word(word)),
        Rule::ContextFreeLength => size_word.map(Clue::of_word),
        // The byte is as it was, so it has been given another meaning: most likely by what precedes it.
        _ => changed(0..offset).or_else(|| changed(0..after.len())).map(byte),
    }
}
