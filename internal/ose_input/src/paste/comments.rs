//! Comments as in C or Python, where they cannot be anything else.

use std::borrow::Cow;

use super::Refusal;
use super::numbers::{is_number, words};

/// `text` with blanks in place of its comments, so that all else keeps its place.
pub(super) fn blanked(text: &str) -> Result<Cow<'_, str>, Refusal> {
    let (mut blanked, mut at) = (Cow::Borrowed(text), 0);
    while at < text.len() {
        let end = text[at..].find(['\n', '\r']).map_or(text.len(), |len| at + len);
        let Some(start) = comment_in(&text[at..end]).map(|index| at + index) else {
            at = end + 1;
            continue;
        };
        at = match text[start..].strip_prefix("/*").map(|rest| rest.find("*/")) {
            Some(Some(len)) => start + len + 4,
            Some(None) => {
                return Err(Refusal {
                    range: start..start + 2,
                    message: "this comment is never closed".into(),
                });
            }
            None => end,
        };
        let blanks: String =
            text[start..at].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        blanked.to_mut().replace_range(start..at, &blanks);
    }
    Ok(blanked)
}

/// Where a comment starts in `line`: outside quotes, and after nothing but bytes.
fn comment_in(line: &str) -> Option<usize> {
    let (mut quote, mut is_escaped, mut code_start) = (None, false, 0);
    for (index, byte) in line.bytes().enumerate() {
        match (quote, byte) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) if byte == open => (quote, code_start) = (None, index + 1),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'#' | b'/') => {
                return opens_comment(&line[code_start..index], &line[index..]).then_some(index);
            }
            _ => {}
        }
    }
    None
}

fn opens_comment(before: &str, rest: &str) -> bool {
    let is_bytes = words(before).all(|word| is_number(before[word].trim_start_matches('x')));
    let is_in_text =
        before.ends_with('.') || (before.contains('\\') && !before.ends_with([' ', '\t']));
    let is_packet = rest
        .strip_prefix("#bundle")
        .is_some_and(|rest| rest.starts_with(['\\', '$', '%', '<', '[', '{', '^']));
    // `/*/gain` is an address pattern.
    let is_mark = rest.starts_with('#')
        || rest.starts_with("//")
        || (rest.starts_with("/*") && !rest.starts_with("/*/"));
    is_mark && is_bytes && !is_in_text && !is_packet
}
