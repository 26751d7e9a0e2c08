//! Comments as in C or Python, where they cannot be anything else.

use std::borrow::Cow;

use super::Refusal;

/// `text` with blanks in place of its comments, so that all else keeps its place.
pub(super) fn blanked(text: &str) -> Result<Cow<'_, str>, Refusal> {
    let (mut blanked, mut at) = (Cow::Borrowed(text), 0);
    while let Some(next) =
        text.get(at..).and_then(|rest| rest.find(|each| each != '\n' && each != '\r'))
    {
        at += next;
        let end =
            |from: usize| text[from..].find(['\n', '\r']).map_or(text.len(), |len| from + len);
        let Some(start) = comment_in(&text[at..]).map(|index| at + index) else {
            at = end(at);
            continue;
        };
        at = match text[start..].strip_prefix("/*").map(|rest| rest.find("*/")) {
            Some(Some(len)) => start + len + 4,
            Some(None) => {
                let message = "this comment is never closed".into();
                return Err(Refusal { range: start..start + 2, message, has_begun: true });
            }
            None => end(start),
        };
        blanked.to_mut().replace_range(start..at, &" ".repeat(at - start));
    }
    Ok(blanked)
}

/// Where a comment starts in the first line of `text`: outside quotes, and after nothing that could
/// be text with escapes.
fn comment_in(text: &str) -> Option<usize> {
    let (mut quote, mut is_escaped) = (None, false);
    for (index, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (_, b'\n' | b'\r') | (None, b'\\' | b'~' | b'$' | b'%' | b'<') => break,
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'#' | b'/') => {
                return opens_comment(&text[..index], &text[index..]).then_some(index);
            }
            _ => {}
        }
    }
    None
}

fn opens_comment(before: &str, rest: &str) -> bool {
    let last = before.trim_end().rsplit([' ', '\t', ',']).next().unwrap_or_default();
    let is_after_number =
        last.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_after_code = last.ends_with(['{', '[', '(', ')', '}', ';', '"', '\''])
        || (is_after_number && last.len() <= 8);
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
