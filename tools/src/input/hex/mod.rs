//! Hex text. What could be read in two ways is refused, with the cause.

mod byte_string;
mod dump;
mod list;

use std::ops::Range;

pub(crate) struct HexError {
    pub range: Range<usize>,
    pub message: String,
}

/// A mistake at `part`, which is a slice of the text.
struct Mistake<'t> {
    part: &'t str,
    message: String,
}

fn mistake<'t, T>(part: &'t str, message: impl Into<String>) -> Result<T, Mistake<'t>> {
    Err(Mistake { part, message: message.into() })
}

pub(crate) fn decode(text: &str) -> Result<Vec<u8>, HexError> {
    let decoded = match dump::find(text) {
        _ if byte_string::is_byte_string(text) => byte_string::decode(text),
        Some(dump) => dump::decode(dump),
        None => list::decode(text),
    };
    let decoded = decoded.and_then(|bytes| {
        if bytes.is_empty() { mistake(&text[..0], "there are no hex digits") } else { Ok(bytes) }
    });
    decoded.map_err(|Mistake { part, message }| {
        let start = offset_in(text, part);
        HexError { range: start..start + part.len(), message }
    })
}

/// Where `part`, a slice of `text`, starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Appends the bytes of an even number of hex digits.
fn append<'t>(bytes: &mut Vec<u8>, digits: &'t str) -> Result<(), Mistake<'t>> {
    if let Some((index, other)) =
        digits.char_indices().find(|(_, character)| !character.is_ascii_hexdigit())
    {
        return mistake(
            &digits[index..index + other.len_utf8()],
            format!("{other:?} is not a hex digit"),
        );
    }
    let start = bytes.len();
    bytes.resize(start + digits.len() / 2, 0);
    ::hex::decode_to_slice(digits, &mut bytes[start..])
        .or_else(|_| mistake(digits, "an odd number of digits may be decimal, or split into bytes in two ways; write two hex digits a byte"))
}

/// What follows the comment that starts `text`, if one does.
fn after_comment(text: &str) -> Option<&str> {
    match text.as_bytes() {
        [b'#', ..] | [b'/', b'/', ..] => {
            Some(text.trim_start_matches(|next| !matches!(next, '\n' | '\r')))
        }
        [b'/', b'*', ..] => Some(text[2..].split_once("*/")?.1),
        _ => None,
    }
}

/// The lines that are neither blank nor comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
}
