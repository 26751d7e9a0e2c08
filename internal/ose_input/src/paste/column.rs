//! The column of text beside a line's bytes.

use super::radix::Radix;
use super::tokens::tokens;

/// A line with a text column has no more words than this before it.
const MAX_WORDS: usize = 80;

/// The line without its text column, if the end of it shows the bytes before.
pub(super) fn without_column(text: &str, radix: Radix) -> Option<&str> {
    before(text, radix, spells)
        .or_else(|| before(text, radix, |column, bytes| shows(column, bytes, radix)))
}

fn before(text: &str, radix: Radix, is_column: impl Fn(&str, &[u8]) -> bool) -> Option<&str> {
    let mut bytes = Vec::new();
    for word in tokens(text).take(MAX_WORDS) {
        let (before, after) = text.split_at(word.end);
        if !radix.append(&mut bytes, &text[word]) {
            bytes.clear();
        } else if after.starts_with([' ', '\t', ';', '|']) && is_column(after, &bytes) {
            return Some(before);
        }
    }
    None
}

/// Whether `column` stands apart and has each of `bytes`, or a dot for one that would not show.
fn spells(column: &str, bytes: &[u8]) -> bool {
    let text = column.trim().as_bytes();
    let stands_for =
        |(&shown, &byte): (&u8, &u8)| shown == byte || (shown == b'.' && !byte.is_ascii_graphic());
    column.starts_with("  ") && text.len() == bytes.len() && text.iter().zip(bytes).all(stands_for)
}

/// Whether `column` is the text of the last of `bytes`. Those before may be a label's.
fn shows(column: &str, bytes: &[u8], radix: Radix) -> bool {
    let text = column.trim_matches([' ', '\t', ';']);
    let in_bars = text.strip_prefix(['|', '>']).and_then(|text| text.strip_suffix(['|', '<']));
    let (has_bars, text) = (in_bars.is_some(), in_bars.unwrap_or(text.trim_matches([' ', '|'])));
    let is_legible = |byte: &u8| byte.is_ascii_graphic() && !b".|;".contains(byte);
    let mut shown = bytes.iter().rev().filter(|byte| is_legible(byte));
    if !text.bytes().rev().filter(is_legible).all(|byte| shown.next() == Some(&byte)) {
        return false;
    }
    let width = text.chars().filter(|&character| character != ' ').count();
    let visible = bytes.iter().filter(|&&byte| byte != b' ').count();
    if text.contains(char::is_alphanumeric) && radix.append_all(&mut Vec::new(), text).is_ok() {
        // It could be more bytes, so it must have bars, or account for every byte before it.
        let is_set_off = column.len() - column.trim_start_matches([' ', ';', '|']).len() > 1
            || !column.starts_with(' ');
        (has_bars && column.starts_with("  ") && width <= visible)
            || (is_set_off && width == visible)
    } else {
        let is_ellipsis = text == "..." && visible > 3 && !has_bars && !column.starts_with("  ");
        (1..=bytes.len()).contains(&width)
            && (width >= visible.min(4) || has_bars || shown.next().is_none())
            && !is_ellipsis
    }
}
