//! Dumps whose lines start with an offset: `xxd`, `hexdump -C`, `od -tx1`, tcpdump's and Wireshark's.

use super::{Mistake, append, lines, mistake, offset_in};
use crate::limits::MAX_INPUT_LEN;

/// The bytes on a full line of `hexdump -C` or Wireshark.
const ROW_LEN: usize = 16;

/// Of the dumps that are read, only `od`'s has offsets of this many digits, and they are octal.
const OCTAL_OFFSET_LEN: usize = 7;

fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The first word of a line and the rest, with the gap between them.
fn first_word(line: &str) -> (&str, &str) {
    line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()))
}

/// The dump that `text` is, without the line of summary that tcpdump prints above it.
pub(super) fn find(text: &str) -> Option<&str> {
    let start = lines(text).take(2).find(|line| line.starts_with("0x0000:"));
    start.map(|line| &text[offset_in(text, line)..]).or(is_dump(text).then_some(text))
}

fn is_dump(text: &str) -> bool {
    let (first, rest) = first_word(lines(text).next().unwrap_or_default());
    let second = first_word(rest.trim_start()).0;
    match first.strip_suffix(':') {
        Some(offset) => offset.len() >= 4 && is_hex(offset),
        None => {
            is_hex(first)
                && is_hex(second)
                && matches!((first.len(), second.len()), (4..=16, 2) | (OCTAL_OFFSET_LEN, _))
        }
    }
}

pub(super) fn decode(text: &str) -> Result<Vec<u8>, Mistake<'_>> {
    let mut bytes = Vec::new();
    let (mut start, mut last_row_len, mut repeat) = (None, 0, None);
    for line in lines(text) {
        if line == "*" {
            repeat = Some(line);
            continue;
        }
        let (word, rest) = first_word(line);
        let Some(offset) = offset_of(word) else {
            return mistake(word, "expected an offset, as on the dump's first line");
        };
        if start.is_none() {
            check_first_line(text, word, rest)?;
        }
        let position = offset.wrapping_sub(*start.get_or_insert(offset));
        if repeat.take().is_some() && position > bytes.len() {
            repeat_last_row(&mut bytes, last_row_len, position, word)?;
        }
        if position != bytes.len() {
            let expected = start.unwrap_or(0).wrapping_add(bytes.len());
            return mistake(
                word,
                format!(
                    "expected the offset {expected:#x}; a line is missing, or a second dump starts here"
                ),
            );
        }
        if word.ends_with(':') {
            xxd_row(&mut bytes, rest)?
        } else {
            spaced_row(&mut bytes, rest)?
        }
        last_row_len = bytes.len() - position;
    }
    repeat.map_or(Ok(bytes), |star| {
        mistake(star, "the dump ends after `*`, so it does not say how often the line repeats")
    })
}

fn offset_of(word: &str) -> Option<usize> {
    let digits = word.trim_start_matches("0x").trim_end_matches(':');
    let radix = if digits.len() == OCTAL_OFFSET_LEN && digits == word { 8 } else { 16 };
    usize::from_str_radix(digits, radix).ok().filter(|_| is_hex(digits))
}

fn check_first_line<'t>(text: &'t str, offset: &'t str, rest: &'t str) -> Result<(), Mistake<'t>> {
    let first = first_word(rest.trim_start()).0;
    if offset.ends_with(':') {
        Ok(())
    } else if first.len() != 2 {
        mistake(
            first,
            "plain `hexdump` and `od` print words in the host's byte order; dump with `hexdump -C` or `xxd`",
        )
    } else if lines(text).nth(1).is_none() && !rest.starts_with("  ") {
        mistake(
            offset,
            "this could be an offset or the first bytes; put `:` after an offset, or space all bytes alike",
        )
    } else {
        Ok(())
    }
}

fn repeat_last_row<'t>(
    bytes: &mut Vec<u8>,
    row_len: usize,
    until: usize,
    offset: &'t str,
) -> Result<(), Mistake<'t>> {
    if until > MAX_INPUT_LEN {
        return mistake(
            offset,
            format!("the dump passes the limit of {} MiB", MAX_INPUT_LEN >> 20),
        );
    }
    if !(until - bytes.len()).is_multiple_of(row_len) {
        return mistake(offset, "no number of repeats of the line before `*` reaches this offset");
    }
    let row = bytes[bytes.len() - row_len..].repeat((until - bytes.len()) / row_len);
    bytes.extend(row);
    Ok(())
}

/// Groups of any size, then two spaces and the text.
fn xxd_row<'t>(bytes: &mut Vec<u8>, row: &'t str) -> Result<(), Mistake<'t>> {
    let row = row.trim_start();
    let (groups, text) = row.split_once("  ").unwrap_or((row, ""));
    let start = bytes.len();
    let mut reversed = Vec::new();
    for group in groups.split_whitespace() {
        append(bytes, group)?;
        reversed.extend(bytes.iter().rev().take(group.len() / 2));
    }
    if shows(text, &reversed) && !shows(text, &bytes[start..]) {
        return mistake(
            groups,
            "the text column shows that each group is reversed, as by `xxd -e`; dump without `-e`",
        );
    }
    check_text(text, &bytes[start..])
}

fn shows(text: &str, bytes: &[u8]) -> bool {
    let shown = bytes
        .iter()
        .filter(|&&byte| byte != b' ')
        .map(|&byte| if byte.is_ascii_graphic() { byte } else { b'.' });
    text.bytes().filter(|&byte| byte != b' ').eq(shown)
}

/// Single bytes, with a wider gap after the eighth, then a gap that is wider still, and the text.
fn spaced_row<'t>(bytes: &mut Vec<u8>, mut row: &'t str) -> Result<(), Mistake<'t>> {
    let mut count = 0;
    loop {
        let rest = row.trim_start();
        let gap = row.len() - rest.len();
        if rest.is_empty()
            || (count > 0 && (gap > 2 || rest.starts_with('|') || (gap == 2 && count >= ROW_LEN)))
        {
            return check_text(rest, &bytes[bytes.len() - count..]);
        }
        let (byte, later) = first_word(rest);
        if byte.len() != 2 {
            return mistake(byte, "expected a byte of two hex digits");
        }
        append(bytes, byte)?;
        (row, count) = (later, count + 1);
    }
}

/// The text column is ignored, so it must not hide more bytes.
fn check_text<'t>(text: &'t str, row: &[u8]) -> Result<(), Mistake<'t>> {
    let (text, bars) = (text.trim(), 2);
    let could_be_bytes =
        !text.is_empty() && text.split_whitespace().all(is_hex) && !shows(text, row);
    if could_be_bytes || text.chars().count() > row.len() + bars {
        return mistake(text, format!("this is not the text of the {} bytes before it", row.len()));
    }
    Ok(())
}
