//! Hex with no offsets: plain, spaced, a `0x…,` list or `\x` escapes.

use super::{Mistake, after_comment, append, mistake};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Bare,
    Prefixed,
    Escaped,
}

pub(super) fn decode(text: &str) -> Result<Vec<u8>, Mistake<'_>> {
    let (mut bytes, mut first_style) = (Vec::new(), None);
    let is_alone = words(text).nth(1).is_none();
    for word in words(text) {
        let prefixed = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"));
        let style = if word.contains('\\') {
            Style::Escaped
        } else {
            prefixed.map_or(Style::Bare, |_| Style::Prefixed)
        };
        if *first_style.get_or_insert(style) != style {
            return mistake(
                word,
                "this is written unlike the bytes before it, so it may be decimal or text; write all alike",
            );
        }
        match (style, prefixed) {
            (Style::Escaped, _) => escapes(&mut bytes, word)?,
            (_, Some("")) => return mistake(word, "expected hex digits after 0x"),
            (_, Some(digit)) if digit.len() == 1 => {
                bytes.push(
                    u8::from_str_radix(digit, 16)
                        .or_else(|_| mistake(digit, format!("{digit:?} is not a hex digit")))?,
                );
            }
            (_, Some(digits)) if digits.len() > 2 && !is_alone => {
                return mistake(
                    word,
                    "a number of several bytes could be in either byte order; write one byte a number",
                );
            }
            (_, Some(digits)) => append(&mut bytes, digits)?,
            (_, None) if ["unsigned", "static", "const", "char", "uint8_t"].contains(&word) => {
                return mistake(word, "this looks like C, not hex text; use `--from c`");
            }
            (_, None) => append(&mut bytes, word)?,
        }
    }
    Ok(bytes)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator =
        |character: char| character.is_whitespace() || ",:;{}[]\"'".contains(character);
    between_comments(text)
        .flat_map(move |piece| piece.split(is_separator))
        // A lone backslash continues a line.
        .filter(|word| !matches!(*word, "" | "\\"))
}

fn between_comments(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.find(['#', '/']).or((!text.is_empty()).then_some(text.len()))?;
        let (piece, rest) = text.split_at(end);
        // What opens no whole comment stays in the text, and is refused there.
        let (piece, rest) = after_comment(rest).map_or((text, ""), |rest| (piece, rest));
        text = rest;
        Some(piece)
    })
}

fn escapes<'t>(bytes: &mut Vec<u8>, word: &'t str) -> Result<(), Mistake<'t>> {
    let mut pieces = word.strip_suffix('\\').unwrap_or(word).split('\\');
    let not_escape =
        |piece| mistake(piece, "expected only escapes of two hex digits, as in \\x2f\\x61");
    if let Some(before) = pieces.next().filter(|before| !before.is_empty()) {
        return not_escape(before);
    }
    pieces.try_for_each(|piece| match piece.strip_prefix(['x', 'X']) {
        Some(digits) if digits.len() == 2 => append(bytes, digits),
        _ => not_escape(piece),
    })
}
