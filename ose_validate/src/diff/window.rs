//! A few words of each side, around a difference.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::walk::Span;
use crate::words::Hex;

const WORDS_BEFORE: usize = 2;
const WORDS: usize = 5;

/// A row for each side, and one that marks the bytes that differ.
///
/// The offsets are absolute. They differ when an earlier element has moved one side.
pub(super) fn around(
    expected: Span<'_>,
    expected_offset: usize,
    actual: Span<'_>,
    actual_offset: usize,
) -> [String; 3] {
    let (expected_index, actual_index) =
        (expected_offset - expected.offset, actual_offset - actual.offset);
    let before = (4 * WORDS_BEFORE + actual_index % 4).min(expected_index).min(actual_index);
    let left = expected.after(expected_index - before).first(4 * WORDS);
    let right = actual.after(actual_index - before).first(4 * WORDS);

    let differs = |index: usize| index >= before && left.bytes.get(index) != right.bytes.get(index);
    let marks: String = (0..4 * WORDS)
        .flat_map(|index| {
            [if differs(index) { "^^ " } else { "   " }, if index % 4 == 3 { " " } else { "" }]
        })
        .collect();
    let digits = format!("{:#06x}", left.offset.max(right.offset)).len();
    let row = |side: Span<'_>| {
        let words: Vec<_> = side.bytes.chunks(4).map(|word| Hex(word).to_string()).collect();
        format!("{:#0digits$x}  {}", side.offset, words.join("  "))
    };
    [row(left), row(right), format!("{:digits$}  {marks}", "")].map(|row| row.trim_end().into())
}
