//! Comments as in C, Python or Lua, where they cannot be anything else.

use std::borrow::Cow;
use std::ops::Range;

use super::radix::{is_hex, of_code};
use super::{Refusal, Result};

/// `text` with blanks in place of its comments, so that all else keeps its place.
pub(super) fn blanked(text: &str) -> Result<Cow<'_, str>> {
    let (mut blanked, mut at) = (Cow::Borrowed(text), 0);
    while at < text.len() {
        let line_end = text[at..].find(['\n', '\r']).map_or(text.len(), |len| at + len);
        while let Some(comment) = comment_in(text, at..line_end)? {
            blanked.to_mut().replace_range(comment.clone(), &" ".repeat(comment.len()));
            at = comment.end;
        }
        // A comment may have ended on a later line.
        at = at.max(line_end + 1);
    }
    Ok(blanked)
}

/// The first that starts in `line`: outside quotes, and after nothing that could be an escape.
fn comment_in(text: &str, line: Range<usize>) -> Result<Option<Range<usize>>> {
    // Lua's `--` is as often a part of a label.
    let ends_label = |last: char| !",{}\"'".contains(last);
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in text.get(line.clone()).unwrap_or_default().char_indices() {
        let ((before, rest), at) = (text[line.clone()].split_at(at), line.start + at);
        let len = match (quote, rest.as_bytes()) {
            (Some(open), _) => {
                quote = quote.filter(|_| character != open || is_escaped);
                is_escaped = character == '\\' && !is_escaped;
                None
            }
            (_, [b'\\' | b'~', ..] | [b'$' | b'%' | b'<', b'0'..=b'9' | b'N', ..]) => break,
            (_, [b'#' | b'/', ..]) if !opens_comment(before, rest) => break,
            (_, [b'/', b'*', ..]) => Some(block_len(text, at, "*/")?),
            (_, [b'-', b'-', b'[', b'[', ..]) => Some(block_len(text, at, "]]")?),
            (_, [b'#' | b'/', ..]) => Some(rest.len()),
            (_, [b'-', b'-', b' ', ..]) if !before.trim_end().ends_with(ends_label) => {
                Some(rest.len())
            }
            (_, [b'(', ..]) => gloss_len(before, rest),
            _ => {
                quote = Some(character).filter(|each| "\"'".contains(*each));
                None
            }
        };
        if let Some(len) = len {
            return Ok(Some(at..at + len));
        }
    }
    Ok(None)
}

fn block_len(text: &str, start: usize, close: &str) -> Result<usize> {
    let len = text[start + 2..].find(close).map(|len| len + 4);
    len.ok_or_else(|| Refusal::firm(start..start + 2, "this comment is never closed"))
}

/// That of a byte's own character in brackets, as the specification prints `2f (/)` and `0 ()`.
fn gloss_len(before: &str, rest: &str) -> Option<usize> {
    let number = before.trim_end().rsplit(|each: char| !each.is_ascii_alphanumeric()).next()?;
    let bytes = [u8::from_str_radix(number, 16).ok(), of_code(number)];
    let shows = |gloss: &str, byte: u8| match gloss.as_bytes() {
        [shown] | [b'\'', shown, b'\''] if *shown == byte => true,
        // Any placeholder will do for a byte that does not show, but not what may stand for more bytes.
        _ => {
            let may_be_bytes = ["...", "…"].contains(&gloss)
                || (gloss.len() > 1 && is_hex(gloss))
                || gloss.contains(|each| matches!(each, '1'..='9'));
            !byte.is_ascii_graphic() && !may_be_bytes && !gloss.contains(')')
        }
    };
    let is_gloss = |gloss: &str| bytes.iter().flatten().any(|&byte| shows(gloss, byte));
    let inside = |len: usize| rest.get(1..len)?.strip_suffix(')');
    let is_apart = |len: usize| {
        !rest[len..].starts_with(|next: char| next.is_ascii_graphic() && !",;]}".contains(next))
    };
    (2..="(null)".len()).rev().find(|&len| inside(len).is_some_and(is_gloss) && is_apart(len))
}

fn opens_comment(before: &str, rest: &str) -> bool {
    let code = before.trim_end();
    let word =
        code.trim_end_matches([']', ' ']).rsplit([' ', '\u{a0}', '\t', ',', '[', ')']).next();
    let last = word.unwrap_or_default().trim_start_matches("0x");
    let is_after_number = (is_hex(last) && last.len() <= 8) || word.and_then(of_code).is_some();
    let is_after_code =
        is_after_number || code.ends_with(['{', '[', '(', ')', '}', ';', '"', '\'']);
    // `//a`, `/*` and `#bundle` start packets too.
    let word = rest.split(char::is_whitespace).next().unwrap_or_default();
    let has_escape = word.contains(['\\', '~', '␀'])
        || ["$00", "%00", "00>", "NUL", "[00]", "{00}"].iter().any(|nul| word.contains(nul));
    let is_mark = match rest.as_bytes() {
        [b'/', b'*', b'/', ..] => false,
        [b'/', b'*' | b'/', ..] => true,
        // `#3` numbers a packet, and what `#if` leaves out is not for us to say.
        [b'#', b'0'..=b'9', ..] | [b'#', b'i', b'f', ..] => false,
        [first, ..] => *first == b'#',
        [] => false,
    };
    is_mark && is_after_code && !has_escape
}
