//! `b'/a\x00\x00'` or `b"…"`, as Python and Rust print bytes.

use super::{Mistake, after_comment, mistake};

/// What follows the blanks and comments that start `text`.
fn skip_blanks(mut text: &str) -> &str {
    while let Some(rest) = after_comment(text.trim_start()) {
        text = rest;
    }
    text.trim_start()
}

/// What follows Python's opening bracket, inside which byte strings are joined.
fn after_bracket(text: &str) -> Option<&str> {
    text.strip_prefix("bytearray").unwrap_or(text).strip_prefix('(').map(skip_blanks)
}

fn starts_string(text: &str) -> bool {
    text.starts_with("b'") || text.starts_with("b\"")
}

pub(super) fn is_byte_string(text: &str) -> bool {
    let text = skip_blanks(text);
    starts_string(after_bracket(text).unwrap_or(text))
}

pub(super) fn decode(text: &str) -> Result<Vec<u8>, Mistake<'_>> {
    let (text, mut bytes) = (skip_blanks(text), Vec::new());
    let rest = match after_bracket(text) {
        None => append(&mut bytes, text)?,
        Some(mut rest) => {
            while starts_string(rest) {
                rest = append(&mut bytes, rest)?;
            }
            rest.strip_prefix(')').map_or_else(|| mistake(rest, "expected `)`"), Ok)?
        }
    };
    match skip_blanks(rest) {
        "" => Ok(bytes),
        rest if starts_string(rest) => mistake(
            rest,
            "this could be more of the packet, or another; put `(` and `)` around its parts, or keep one a file",
        ),
        rest => mistake(rest, "expected nothing after the byte string"),
    }
}

/// Appends the bytes of the string that starts `text`, and returns what follows it.
fn append<'t>(bytes: &mut Vec<u8>, text: &'t str) -> Result<&'t str, Mistake<'t>> {
    let (quote, mut characters) = (char::from(text.as_bytes()[1]), text[2..].chars());
    let mut as_rust = String::from("b\"");
    loop {
        let rest = characters.as_str();
        match characters.next() {
            None | Some('\n') => return mistake(text, "this byte string is never closed"),
            Some(closing) if closing == quote => break,
            Some('"') => as_rust.push_str("\\\""),
            Some('\\')
                if quote == '\'' && matches!(rest.as_bytes(), [_, b'0', b'0'..=b'7', ..]) =>
            {
                return mistake(&rest[..3], "this escape is octal; write it as in \\x2f");
            }
            Some('\\') => as_rust.extend(['\\', characters.next().unwrap_or_default()]),
            Some(other) => as_rust.push(other),
        }
    }
    match syn::parse_str::<syn::LitByteStr>(&(as_rust + "\"")) {
        Ok(literal) => bytes.extend(literal.value()),
        Err(_) => {
            return mistake(text, "this byte string has a bad escape, or text that is not ASCII");
        }
    }
    Ok(skip_blanks(characters.as_str()))
}
