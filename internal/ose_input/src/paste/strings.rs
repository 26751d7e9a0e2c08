//! The quoted strings of a line.

use std::ops::Range;

pub(super) struct QuotedText {
    /// Within its line, without its quotes.
    pub inside: Range<usize>,
    /// It is `b'…'` or `b"…"`.
    pub is_bytes: bool,
    pub is_closed: bool,
}

pub(super) fn strings(text: &str) -> impl Iterator<Item = QuotedText> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let open = opening(text, at)?;
        let (quote, mut is_escaped) = (char::from(text.as_bytes()[open]), false);
        let len = text[open + 1..].find(|character| {
            let is_closing = character == quote && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            is_closing
        });
        let inside = open + 1..len.map_or(text.len(), |len| open + 1 + len);
        at = text.len().min(inside.end + 1);
        // A log may quote what Python printed.
        let is_nested = matches!(text.as_bytes()[inside.clone()], [b'b', b'\'', .., b'\'']);
        let inside = if is_nested { inside.start + 2..inside.end - 1 } else { inside };
        let is_bytes = is_nested || text[..open].ends_with('b');
        Some(QuotedText { inside, is_bytes, is_closed: len.is_some() })
    })
}

/// A quote at the start of a word, or after a prefix such as `b`. Any other is an apostrophe.
fn opening(text: &str, from: usize) -> Option<usize> {
    text[from..].match_indices(['"', '\'', '`']).map(|(index, _)| from + index).find(|&index| {
        let before = &text[from..index];
        let before = before.strip_suffix(['b', 'u', 'r', 'L']).unwrap_or(before);
        !before.ends_with(char::is_alphanumeric)
    })
}
