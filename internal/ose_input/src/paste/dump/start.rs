//! Whether a paste is a dump, and where that starts.

use ose_validate::likeness::Likeness;

use super::offset::Offset;
use super::row;
use crate::paste::column::without_column;
use crate::paste::numbers::Radix;
use crate::paste::prose::{has_many_bytes, is_heading, is_remark, is_ruler};
use crate::paste::{Line, lines};

/// The first line of the dump, if there is one.
pub(in crate::paste) fn first_row(text: &str) -> Option<Line<'_>> {
    let is_preamble = |line: &Line<'_>| {
        is_remark(line.text)
            || is_ruler(line.text)
            || (Offset::of(line.text).is_none() && is_heading(line.text))
    };
    let mut rest = lines(text).skip_while(is_preamble).filter(|line| !is_remark(line.text));
    let first = rest.next()?;
    if Offset::of(first.text).is_some_and(|offset| starts_dump(&offset, rest.next())) {
        return Some(first);
    }
    // Any report may stand above a full line with offset 0 and its text.
    let is_plain_start = |line: &Line<'_>| {
        let start =
            Offset::of(line.text).filter(|offset| offset.digits.len() >= 4 && offset.is_zero());
        start
            .and_then(|start| without_column(start.rest, Radix::Hex))
            .is_some_and(|bytes| bytes.len() > 32)
    };
    lines(text)
        .find(|line| is_plain_start(line) || has_many_bytes(line.text))
        .filter(is_plain_start)
}

fn starts_dump(first: &Offset<'_>, next: Option<Line<'_>>) -> bool {
    let follows = |second: Offset<'_>| {
        let lens = Radix::ALL
            .into_iter()
            .filter_map(|radix| Some(row::read(first.rest, radix).ok()?.bytes.len()));
        second.is_like(first)
            && lens
                .into_iter()
                .any(|len| first.radixes().iter().any(|&radix| second.value(radix) == Some(len)))
    };
    let is_continued =
        first.is_zero() && next.and_then(|next| Offset::of(next.text)).is_some_and(follows);
    let group = first.rest.split_whitespace().next().unwrap_or_default().trim_end_matches(',');
    let has_bytes = !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_wide = first.digits.len() >= 4;
    if first.is_marked {
        return is_continued || (has_bytes && (first.is_zero() || is_wide));
    }
    let is_packet = hex::decode(first.digits).is_ok_and(|bytes| Likeness::Start.holds_of(&bytes));
    // A list can start with a word of zeros, but its other words are then as long.
    let is_set_off = group.len() != first.word.len() || first.rest.starts_with("  ");
    (first.is_of_od() && has_bytes)
        || (!is_packet
            && ((is_wide && has_bytes && group.len() == 2) || (is_continued && is_set_off)))
}
