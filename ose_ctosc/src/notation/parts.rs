//! Cuts a long text into parts that can be lexed one at a time.
//!
//! A token takes some fifty times the memory of its text, so a long text's are never all held.

use std::mem::replace;
use std::ops::Range;

use proc_macro2::Delimiter;

use crate::limits::MAX_BRACKET_DEPTH;

pub(super) enum Part {
    /// Whole tokens and whole groups.
    Short(Range<usize>),
    /// A group with too many tokens for one part, and the offsets of its brackets.
    Long { delimiter: Delimiter, open: usize, close: usize, inside: Vec<Part> },
}

pub(super) struct Cut {
    pub parts: Vec<Part>,
    /// The parts end at this bracket. The parser refuses such depth sooner, and knows better where.
    pub too_deep: Option<usize>,
}

/// The text as a whole, or a group that is still open.
struct OpenGroup {
    delimiter: Delimiter,
    open: usize,
    parts: Vec<Part>,
    /// Where the text that is in no part yet starts, and how many tokens it has.
    start: usize,
    tokens: usize,
}

impl OpenGroup {
    fn new(delimiter: Delimiter, open: usize, start: usize) -> Self {
        Self { delimiter, open, parts: Vec::new(), start, tokens: 0 }
    }

    fn cut_at(&mut self, end: usize) {
        self.parts.push(Part::Short(self.start..end));
        (self.start, self.tokens) = (end, 0);
    }

    /// `closing` is the group's last bracket.
    fn add_long(&mut self, mut group: Self, closing: Range<usize>) {
        group.cut_at(closing.start);
        let Self { delimiter, open, parts: inside, .. } = group;
        self.cut_at(open);
        self.parts.push(Part::Long { delimiter, open, close: closing.start, inside });
        self.start = closing.end;
    }
}

/// Parts of up to about twice `most_tokens`. The error is where the text stops being tokens.
pub(super) fn cut(text: &str, most_tokens: usize) -> Result<Cut, usize> {
    if text.len() <= most_tokens {
        return Ok(Cut { parts: vec![Part::Short(0..text.len())], too_deep: None });
    }
    let (mut outer, mut level, mut at) = (Vec::new(), OpenGroup::new(Delimiter::None, 0, 0), 0);
    while let Some(&byte) = text.as_bytes().get(at).filter(|_| outer.len() < MAX_BRACKET_DEPTH) {
        // The lexer would skip a byte order mark at the start of a part.
        if level.tokens >= most_tokens && byte.is_ascii() {
            level.cut_at(at);
        }
        let next = at + token_len(&text[at..]).ok_or(at)?;
        level.tokens += usize::from(!byte.is_ascii_whitespace());
        let delimiter = match byte {
            b'(' | b')' => Delimiter::Parenthesis,
            b'[' | b']' => Delimiter::Bracket,
            _ => Delimiter::Brace,
        };
        if b"([{".contains(&byte) {
            outer.push(replace(&mut level, OpenGroup::new(delimiter, at, next)));
        } else if b")]}".contains(&byte) {
            let around = outer.pop().filter(|_| level.delimiter == delimiter).ok_or(at)?;
            match replace(&mut level, around) {
                group if group.parts.is_empty() => level.tokens += group.tokens,
                group => level.add_long(group, at..next),
            }
        }
        at = next;
    }
    let too_deep = match outer.len() {
        0 => None,
        MAX_BRACKET_DEPTH => Some(level.open),
        _ => return Err(level.open),
    };
    while let Some(around) = outer.pop() {
        let group = replace(&mut level, around);
        level.add_long(group, at..at);
    }
    level.cut_at(at);
    Ok(Cut { parts: level.parts, too_deep })
}

/// The length of the token, comment or blank that starts `text`, or of a few tokens that touch.
/// It is `None` for a string or a comment that is never closed.
fn token_len(text: &str) -> Option<usize> {
    let word = word_len(text);
    let hashes = text[word..].bytes().take_while(|&byte| byte == b'#');
    let literal = match (&text[..word], &text.as_bytes()[word..]) {
        ("", [b'/', b'/', ..]) => return Some(text.find('\n').unwrap_or(text.len())),
        ("", [b'/', b'*', ..]) => return block_comment_len(text),
        ("r" | "br" | "cr", [b'"' | b'#', ..]) => {
            let (hashes, rest) = text[word..].split_at(hashes.count());
            match rest.strip_prefix('"') {
                Some(rest) => word + rest.find(&format!("\"{hashes}"))? + 2 * (hashes.len() + 1),
                None => word + 1,
            }
        }
        ("" | "b" | "c", [b'"', ..]) => word + quoted_len(&text[word..])?,
        ("" | "b", [b'\'', b'\\', ..]) => word + quoted_len(&text[word..])?,
        ("" | "b", [b'\'', ..]) => match text[word..].char_indices().nth(2) {
            Some((close, '\'')) => word + close + 1,
            _ => word + 1,
        },
        ("", _) => return Some(1),
        _ if text.starts_with(|first: char| first.is_ascii_digit()) => {
            let fraction = text[word..].strip_prefix('.').map_or(0, |rest| 1 + word_len(rest));
            let (number, rest) = text.split_at(word + fraction);
            number.len() + usize::from(number.ends_with(['e', 'E']) && rest.starts_with(['+', '-']))
        }
        _ => word,
    };
    // A suffix, or an exponent's digits.
    Some(literal + word_len(&text[literal..]))
}

fn word_len(text: &str) -> usize {
    text.bytes()
        .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte > 0x7f)
        .count()
}

/// `text` starts with a quote.
fn quoted_len(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn block_comment_len(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
