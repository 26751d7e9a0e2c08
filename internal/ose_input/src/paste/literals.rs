//! Where the text with escapes lies in a line: between quotes, or bare after a label.

use super::numbers::LEFT_OUT;
use super::{Line, Refusal, lines};

/// What stands around two hex digits, where a backslash does not. The digits `00` give it away.
pub(super) const MARKS: [(&str, &str); 6] =
    [("$", ""), ("%", ""), ("<", ">"), ("[", "]"), ("{", "}"), ("<0x", ">")];

/// How programs spell a NUL.
pub(super) const NULS: [&str; 5] = ["<NUL>", "[NUL]", "{NUL}", "^@", "␀"];

pub(super) struct Literal<'t> {
    /// Without its quotes.
    pub text: &'t str,
    /// It is `b'…'`, whose escapes are Python's, or `b"…"`.
    pub byte_quote: Option<char>,
    pub is_bare: bool,
    /// A comma parts it from the one before.
    pub is_apart: bool,
}

pub(super) fn has_any(text: &str) -> bool {
    lines(text).any(|line| in_line(line, false).map_or(true, |found| !found.is_empty()))
}

/// Where the first escape is that prose and lists would not have.
fn first_escape(text: &str) -> Option<usize> {
    let is_escape = |&(index, _): &(usize, &str)| match text.as_bytes()[index + 1..] {
        [b'0'..=b'3', ..] => true,
        [b'x' | b'X' | b'u', next, after, ..] => {
            next == b'{' || (next.is_ascii_hexdigit() && after.is_ascii_hexdigit())
        }
        _ => false,
    };
    let backslash = text.match_indices('\\').find(is_escape).map(|(index, _)| index);
    let nuls =
        MARKS.iter().map(|(open, close)| format!("{open}00{close}")).chain(NULS.map(String::from));
    let is_in_text =
        |&index: &usize| text[..index].contains('/') || text[..index].contains("#bundle");
    let may_have_marks = text.contains('/') || text.contains("#bundle");
    nuls.filter(|_| may_have_marks)
        .filter_map(|nul| text.find(&nul).filter(is_in_text))
        .chain(backslash)
        .min()
}

/// The literals of a line. If `goes_on`, a line of nothing but plain strings counts too.
pub(super) fn in_line(line: Line<'_>, goes_on: bool) -> Result<Vec<Literal<'_>>, Refusal> {
    let (text, escape) = (line.text, first_escape(line.text));
    let (mut found, mut at, mut outside) = (Vec::<(Literal<'_>, bool)>::new(), 0, String::new());
    while let Some((open, quote)) = opening(text, at) {
        let before = &text[at..open];
        if found.is_empty() && escape.is_some_and(|escape| (at..open).contains(&escape)) {
            break;
        }
        let byte_quote = before.ends_with('b').then_some(quote);
        let Some(len) = closing(&text[open + 1..], quote) else {
            if byte_quote.is_none() && escape.is_none_or(|escape| escape < open) {
                break;
            }
            return Err(line
                .refuse(&text[open..], "this string is never closed, so the paste is cut short"));
        };
        let between = before.trim_end_matches('b').trim_matches([' ', '\t', '+']);
        let inside = &text[open + 1..open + 1 + len];
        // A log may quote what Python printed.
        let inside = inside
            .strip_prefix("b'")
            .and_then(|inside| inside.strip_suffix('\''))
            .filter(|_| byte_quote.is_none())
            .unwrap_or(inside);
        // `b'2f61'` is hex, as Python's `hexlify` gives it.
        let is_hex = inside.len() >= 8 && inside.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_data =
            (byte_quote.is_some() && (goes_on || !is_hex)) || first_escape(inside).is_some();
        found.push((
            Literal {
                is_bare: false,
                text: inside,
                byte_quote,
                is_apart: !found.is_empty() && !between.is_empty(),
            },
            is_data,
        ));
        outside += between;
        at = open + len + 2;
    }
    outside += &text[at..];
    if escape.is_some()
        && (outside.contains("<repeats ") || (found.is_empty() && text.ends_with("...")))
    {
        return Err(line.refuse(text, LEFT_OUT));
    }
    if found.is_empty() && text.contains("\\0  \\0") {
        return Err(line.refuse(
            text,
            "a dump of characters does not tell a space from a gap; dump with `od -t x1` or `xxd`",
        ));
    }
    if text[at..].trim_start().starts_with("...") && !found.is_empty() {
        return Err(line.refuse(text[at..].trim(), LEFT_OUT));
    }
    let is_all_strings =
        goes_on && !outside.contains(|mark: char| mark.is_alphanumeric() || mark == ':');

    // Strings that touch are one, and count if any part of it has an escape.
    let mut literals = Vec::new();
    for joined in found.chunk_by_mut(|_, (next, _)| !next.is_apart) {
        if is_all_strings || joined.iter().any(|(_, is_data)| *is_data) {
            let is_apart = !literals.is_empty();
            literals.extend(joined.iter().enumerate().map(|(index, (literal, _))| Literal {
                is_apart: is_apart && index == 0,
                ..*literal
            }));
        }
    }
    if let Some(escape) = escape.filter(|_| literals.is_empty()) {
        literals.push(Literal {
            text: &text[bare_start(&text[..escape])..],
            byte_quote: None,
            is_bare: true,
            is_apart: false,
        });
    }
    Ok(literals)
}

/// A quote at the start of a word, or after a prefix such as `b`. Any other is an apostrophe.
fn opening(text: &str, from: usize) -> Option<(usize, char)> {
    let quotes =
        text[from..].match_indices(['"', '\'', '`']).map(|(index, quote)| (from + index, quote));
    let is_opening = |&(index, _): &(usize, &str)| {
        let before =
            text[from..index].strip_suffix(['b', 'u', 'r', 'L']).unwrap_or(&text[from..index]);
        !before.ends_with(char::is_alphanumeric)
    };
    quotes
        .into_iter()
        .find(is_opening)
        .and_then(|(index, quote)| Some((index, quote.chars().next()?)))
}

fn closing(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|character| {
        let is_closing = character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_closing
    })
}

/// Where the label ends in `start`, which is a line up to its first escape.
fn bare_start(start: &str) -> usize {
    let opens_packet =
        |&index: &usize| start[index..].starts_with('/') || start[index..].starts_with("#bundle");
    let after = |marks: &'static [char]| start.match_indices(marks).map(|(index, _)| index + 1);
    let at_line_start = Some(0).filter(opens_packet);
    let after_label = || {
        start.rfind(": ").map(|index| index + 2).or((start.ends_with(' ')).then_some(start.len()))
    };
    at_line_start
        .or_else(|| after(&[' ', '\t']).rfind(opens_packet))
        .or_else(|| after(&['=', ':', '>', '(', '[', ']']).find(opens_packet))
        .or_else(|| after(&['\t']).next_back())
        .or_else(after_label)
        .unwrap_or(0)
}
