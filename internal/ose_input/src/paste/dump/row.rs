//! What follows an offset: numbers, and perhaps their text.

use crate::paste::column::without_column;
use crate::paste::radix::{Radix, is_hex};

/// A text column lies within this many wide gaps of the end of its line.
const MAX_GAPS: usize = 40;

pub(super) struct Row {
    pub bytes: Vec<u8>,
    /// It has a text column that does not show these bytes.
    pub is_contradicted: bool,
}

/// The error is the piece that cannot be read.
pub(super) fn read(text: &str, radix: Radix) -> Result<Row, &str> {
    let (mut bytes, text) = (Vec::new(), text.trim());
    let exact = without_column(text, radix).unwrap_or(text);
    let Err(piece) = no_hidden_column(exact).and_then(|()| radix.append_all(&mut bytes, exact))
    else {
        return Ok(Row { bytes, is_contradicted: false });
    };
    // A column that a web page has mangled is still no longer than its bytes and its two bars.
    let gaps: Vec<_> = text.rmatch_indices("  ").take(MAX_GAPS).map(|(gap, _)| gap).collect();
    let with_column_at = |gap: usize| {
        let (mut bytes, column) = (Vec::new(), text[gap..].trim());
        let is_bytes =
            |more: &str| more.len() > 4 && radix.append_all(&mut Vec::new(), more).is_ok();
        let has_bytes = column.split_whitespace().all(is_hex)
            || column.split_once("  ").is_some_and(|(more, _)| is_bytes(more));
        radix.append_all(&mut bytes, &text[..gap]).ok()?;
        (!has_bytes && column.chars().count() <= bytes.len() + 2)
            .then_some(Row { bytes, is_contradicted: true })
    };
    gaps.into_iter().rev().find_map(with_column_at).ok_or(piece)
}

/// A dump leaves a wider gap only after whole words of single bytes. Numbers after any other may be text.
fn no_hidden_column(text: &str) -> Result<(), &str> {
    let groups: Vec<_> =
        text.split("  ").map(str::trim).filter(|group| !group.is_empty()).collect();
    let [first, .., last] = groups[..] else { return Ok(()) };
    let (count, has_width) =
        (first.split(' ').count(), |width| text.split_whitespace().all(|word| word.len() == width));
    let is_misplaced = count > 1 && (has_width(4) || (has_width(2) && !count.is_multiple_of(4)));
    if is_misplaced { Err(last) } else { Ok(()) }
}

/// Whether `text` is the characters of `bytes`, as `od -c` or `od -a` prints them under a row.
pub(super) fn shows_characters(text: &str, bytes: &[u8]) -> bool {
    let shows = |(cell, &byte): (&str, &u8)| {
        if byte.is_ascii_graphic() { cell.as_bytes() == [byte] } else { cell.len() <= 3 }
    };
    let visible = bytes.iter().filter(|&&byte| byte != b' ');
    let is_plain_hex = text.split_whitespace().all(|cell| cell.len() == 2 && is_hex(cell));
    text.split_whitespace().count() == visible.clone().count()
        && text.split_whitespace().zip(visible).all(shows)
        && !is_plain_hex
}
