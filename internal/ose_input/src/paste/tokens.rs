//! A paste as lines of tokens, with the marks between them.

use std::ops::Range;

use super::radix::is_hex;
use super::{Refusal, Result};

/// Words that only convert the number beside them, as in `(byte) 0xbf` and `byte(0xbf)`.
const CASTS: [&str; 10] =
    ["byte", "sbyte", "char", "unsigned", "signed", "uint8_t", "int8_t", "uint8", "u8", "i8"];

/// A line that is not blank, with no blanks around it.
pub(super) struct Line<'t> {
    pub text: &'t str,
    /// From 1.
    pub number: usize,
    /// Where `text` starts in the paste.
    pub start: usize,
    /// Small, since a paste has nearly as many as it has bytes.
    tokens: Vec<Range<u32>>,
}

pub(super) fn cut(paste: &str) -> Vec<Line<'_>> {
    let pieces = (1..)
        .zip(paste.lines())
        .flat_map(|(number, line)| line.split('\r').map(move |piece| (number, piece.trim())));
    let line = |(number, text)| Line::new(text, number, offset_in(paste, text));
    pieces.filter(|(_, text)| !text.is_empty()).map(line).collect()
}

impl<'t> Line<'t> {
    pub fn new(text: &'t str, number: usize, start: usize) -> Self {
        let tokens = tokens(text).map(|token| token.start as u32..token.end as u32).collect();
        Self { text, number, start, tokens }
    }

    /// `code` is the paste with blanks in place of its comments.
    pub fn leave_out_comments(&mut self, code: &'t str) {
        let text = code[self.start..][..self.text.len()].trim();
        if text != self.text {
            *self = Self::new(text, self.number, offset_in(code, text));
        }
    }

    /// How many tokens it has.
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// How many of them lie within `part`, which is its start.
    pub fn tokens_in(&self, part: &str) -> usize {
        self.tokens.partition_point(|token| token.end as usize <= part.len())
    }

    pub fn words(&self) -> impl Iterator<Item = &'t str> {
        (0..self.len()).map(|index| self.token(index))
    }

    pub fn token(&self, index: usize) -> &'t str {
        self.span(index..index + 1)
    }

    /// The text of some tokens, and of all between them.
    pub fn span(&self, tokens: Range<usize>) -> &'t str {
        &self.text
            [self.tokens[tokens.start].start as usize..self.tokens[tokens.end - 1].end as usize]
    }

    /// All that comes before token `index`.
    pub fn before(&self, index: usize) -> &'t str {
        &self.text[..self.tokens.get(index).map_or(self.text.len(), |token| token.start as usize)]
    }

    /// Where its first `count` tokens end.
    pub fn end_of(&self, count: usize) -> usize {
        count.checked_sub(1).map_or(0, |last| self.tokens[last].end as usize)
    }

    /// What lies between token `index` and the one before it, or the line's end and its last.
    pub fn gap(&self, index: usize) -> &'t str {
        &self.before(index)[self.end_of(index)..]
    }

    /// The marks of that gap. Quotes and casts belong to the tokens.
    pub fn mark(&self, index: usize) -> &'t str {
        let gap = self.gap(index);
        let is_cast = gap.contains(char::is_alphabetic) || gap.contains(',');
        gap.trim_matches(|each: char| {
            each.is_whitespace()
                || "\"'`$%\\".contains(each)
                || (is_cast && (each.is_alphanumeric() || " ()_.".contains(each)))
        })
    }

    /// A refusal at `part`, which is a slice of the line.
    pub fn refuse(&self, part: &str, message: impl Into<String>) -> Refusal {
        Refusal { range: self.range_of(part), message: message.into(), has_begun: false }
    }

    /// Refuses the `part` of the line that a search has found, if it has.
    pub fn ensure_none(&self, part: Option<&str>, message: &str) -> Result<()> {
        part.map_or(Ok(()), |part| Err(self.refuse(part, message)))
    }

    /// Where `part`, a slice of the line, lies in the paste.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let start = self.start + offset_in(self.text, part);
        start..start + part.len()
    }
}

fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Each word, number and character literal. What marks join is one token, so a time, a date, a host
/// and its port, or a fraction is never taken for several bytes.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let is_start = |&byte: &u8| byte.is_ascii_alphanumeric() || byte == b'\'';
            let mut start = at + bytes[at..].iter().position(is_start)?;
            let len = match bytes[start] {
                b'\'' => character_len(bytes, start),
                _ => Some(word_len(&text[start..])),
            };
            at = start + len.unwrap_or(1);
            if len.is_some() && !is_cast(text, start..at) {
                let is_negative = matches!(
                    bytes[..start],
                    [b'-'] | [.., b' ' | b'\t' | b',' | b'[' | b'{' | b'(' | b')' | b'=', b'-']
                );
                start -= usize::from(is_negative && bytes[start].is_ascii_digit());
                return Some(start..at);
            }
        }
    })
}

/// That of `'a'`, `'\0'` or `'\xfc'` at `start`.
fn character_len(bytes: &[u8], start: usize) -> Option<usize> {
    let after_word = matches!(bytes[..start], [.., last] if last.is_ascii_alphanumeric());
    match &bytes[start + 1..] {
        [b'\\', _, rest @ ..] => {
            rest.iter().take(3).position(|&byte| byte == b'\'').map(|len| len + 4)
        }
        [_, b'\'', ..] => Some(3),
        _ => None,
    }
    .filter(|_| !after_word)
}

fn word_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_of_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let part_end = |from: usize| from + bytes[from..].iter().take_while(is_of_word).count();
    let (mut part, mut end) = (0, part_end(0));
    loop {
        let (last, rest) = (&bytes[part..end], &text[end..]);
        let is_label = || !is_hex(&text[part..end]) && !last[0].is_ascii_digit();
        let is_joined = match bytes[end..] {
            // A label may touch the first byte.
            [b':', ..] if is_label() => false,
            [b':', b'2', b'f' | b'F', ..] => end % 3 == 2 && last.len() == 2,
            [b'.', ..] if rest.starts_with(".to") => false,
            [b':' | b'.' | b'-' | b'/', next, ..] => next.is_ascii_alphanumeric(),
            // The milliseconds of Python's log.
            [b',', b'0'..=b'9', ..] => {
                part_end(end + 1) == end + 4 && matches!(bytes[..end], [.., b':', _, _, b':', _, _])
            }
            _ => false,
        };
        if !is_joined {
            return end;
        }
        (part, end) = (end + 1, part_end(end + 1));
    }
}

fn is_cast(text: &str, word: Range<usize>) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let is_type = CASTS.iter().any(|cast| cast.eq_ignore_ascii_case(&text[word.clone()]));
    let is_inside = (before.ends_with('(')
        && (after.starts_with(')') || after.starts_with(" char)")))
        || (before.ends_with("signed ") && after.starts_with(')'));
    (is_type && (is_inside || after.starts_with('('))) || text[word.start..].starts_with("toByte()")
}

#[test]
fn what_marks_join_is_one_token() {
    let cut = |text: &'static str| Vec::from_iter(tokens(text).map(|token| &text[token]));
    assert_eq!(
        cut("2026-03-14 09:26:53,120 [10.0.0.1:9000] -012.50 rx:2f 61."),
        ["2026-03-14", "09:26:53,120", "10.0.0.1:9000", "-012.50", "rx", "2f", "61"]
    );
    assert_eq!(
        cut(r"{',', '\'', (unsigned char) -65, 0xbf.toByte()} it's"),
        ["','", r"'\''", "-65", "0xbf", "it", "s"]
    );
}
