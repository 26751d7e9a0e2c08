//! Hex with no offsets: plain, spaced, a `0x…,` list or `\x` escapes.

use super::{Mistake, append, lines, mistake};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Bare,
    Prefixed,
    Escaped,
}

pub(super) fn decode(text: &str) -> Result<Vec<u8>, Mistake<'_>> {
    if let Some(bytes) = byte_string(text.trim()) {
        return Ok(bytes);
    }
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
    lines(text)
        .filter_map(|line| line.split('#').next()?.split("//").next())
        .flat_map(|line| line.split("/*").flat_map(|piece| piece.splitn(2, "*/").last()))
        .flat_map(move |line| line.split(is_separator))
        // A lone backslash continues a line.
        .filter(|word| !matches!(*word, "" | "\\"))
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

/// `b'/a\x00\x00'` or `b"…"`, as Python and Rust print bytes.
fn byte_string(text: &str) -> Option<Vec<u8>> {
    let python = text.strip_prefix("b'").and_then(|text| text.strip_suffix('\''));
    let literal = python.map_or_else(
        || text.starts_with("b\"").then(|| text.into()),
        |inner| Some(format!("b\"{}\"", inner.replace('"', "\\\""))),
    )?;
    Some(
        litrs::ByteStringLit::parse(literal)
            .ok()
            .filter(|literal| literal.suffix().is_empty())?
            .value()
            .to_vec(),
    )
}
