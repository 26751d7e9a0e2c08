//! What some lists say beside each byte: its character, or its index.

use std::borrow::Cow;

/// What stands around the character. The specification's own examples have `2f (/)`.
const MARKS: [(&str, &str); 6] =
    [(" ('", "')"), (" (", ")"), ("(", ")"), (" '", "'"), ("|", ""), ("=", "")];

/// `text` with blanks in place of its glosses, so that all else keeps its place.
pub(super) fn blanked(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    let firsts = [("2f", '/'), ("2F", '/'), ("47", '/'), ("23", '#'), ("35", '#')];
    let is_used = |(open, close): &(&str, &str)| {
        text.contains(open)
            && firsts.iter().any(|(number, character)| {
                text.contains(&format!("{number}{open}{character}{close}"))
            })
    };
    if let Some((open, close)) = MARKS.into_iter().find(is_used) {
        blank_each(text.to_mut(), open, |before, after| {
            let shown = after
                .chars()
                .next()
                .filter(|&character| character != '\n')
                .map_or(0, char::len_utf8);
            let len = [shown, 0].into_iter().find(|&len| after[len..].starts_with(close))?;
            before
                .ends_with(|digit: char| digit.is_ascii_hexdigit())
                .then_some((0, len + close.len()))
        });
    }
    // JSON has a typed array as `{"0":47,"1":97}`, and a sketch prints `0:47` and `1:97`.
    for open in ["\":", ":"] {
        let before = if open == ":" { '\n' } else { '"' };
        if (1..4).all(|index| text.contains(&format!("{before}{index}{open}"))) {
            blank_each(text.to_mut(), open, |before, _| {
                let index = before.trim_end_matches(|digit: char| digit.is_ascii_digit());
                (index.len() < before.len() && (index.is_empty() || index.ends_with(['"', '\n'])))
                    .then_some((before.len() - index.len(), 0))
            });
        }
    }
    text
}

/// Blanks each `mark`, and as much before and after it as `reach` says.
fn blank_each(text: &mut String, mark: &str, reach: impl Fn(&str, &str) -> Option<(usize, usize)>) {
    let mut at = 0;
    while let Some(start) = text[at..].find(mark).map(|index| at + index) {
        at = start + mark.len();
        if let Some((before, after)) = reach(&text[..start], &text[at..]) {
            at += after;
            text.replace_range(start - before..at, &" ".repeat(at - start + before));
        }
    }
}
