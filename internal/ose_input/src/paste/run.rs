//! The numbers in one line of a list, between its label and whatever follows.

use std::ops::Range;

use super::radix::{Radix, chain_mark, is_count, without_0x};
use super::reading::begins;
use super::tokens::Line;

/// How many numbers may stand between a label's words and the start of a packet.
const MOST_STRAYS: usize = 6;

/// The first `end` tokens of a line.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'l, 't> {
    pub line: &'l Line<'t>,
    pub end: usize,
    pub radix: Radix,
    /// That which joins the pairs of the list so far, as in `2f:61`.
    pub chain: Option<char>,
}

/// Numbers that follow each other as a list's do.
pub(super) struct NumberRun {
    pub tokens: Range<usize>,
    pub bytes: Vec<u8>,
}

impl Numbers<'_, '_> {
    /// A time, a date or a host can look like a short chain of pairs.
    fn append(self, bytes: &mut Vec<u8>, index: usize) -> bool {
        let token = self.line.token(index);
        let is_stamp = chain_mark(token).is_some_and(|mark| {
            let is_short = token.len() < if mark == '.' { 14 } else { 11 };
            let goes_on = Some(mark) == self.chain && index + 1 == self.end;
            is_short && !goes_on && !token.contains(char::is_alphabetic)
        });
        // In `['47', '0']` the quotes make no character.
        let is_quoted_digit = matches!(token.as_bytes(), [b'\'', b'0'..=b'9' | b'a'..=b'f', b'\''])
            && (0..index.min(8)).any(|other| self.line.gap(other).ends_with('\''));
        !is_stamp && self.radix.append(bytes, if is_quoted_digit { &token[1..2] } else { token })
    }

    /// The run that starts at token `start`. It has no bytes if that is no number.
    pub fn run_from(self, start: usize) -> NumberRun {
        let (line, mut run) = (self.line, NumberRun { tokens: start..start, bytes: Vec::new() });
        let is_separator =
            |mark| matches!(mark, "" | "," | ";" | "|" | "-" | "][" | "] [" | "><" | "> <");
        let goes_on = |index: usize| match (index - start, line.mark(index)) {
            (0, _) => true,
            (1, mark) => is_separator(mark),
            (_, mark) if mark == line.mark(index - 1) || mark == line.mark(start + 1) => true,
            // Another mark may part groups of bytes, but not a lone number from them.
            (_, mark) => {
                matches!(mark, "" | "," | "|" | "-")
                    && index + 1 < self.end
                    && self.append(&mut Vec::new(), index + 1)
                    && line.mark(index + 1) != ":"
            }
        };
        while run.tokens.end < self.end
            && goes_on(run.tokens.end)
            && self.append(&mut run.bytes, run.tokens.end)
        {
            run.tokens.end += 1;
        }
        run
    }

    /// The first run that holds the start of a packet, or else the last of the longest.
    pub fn best_run(self) -> Option<NumberRun> {
        let (mut best, mut start) = (None::<NumberRun>, 0);
        while start < self.end {
            let run = self.run_from(start);
            start = run.tokens.end.max(start + 1);
            if self.packet_start(&run).is_some() {
                return Some(run);
            }
            // A long count is more likely a stamp than a short list is.
            let weight = |run: &NumberRun| {
                if run.tokens.len() == 1 && is_count(self.line.token(run.tokens.start)) {
                    1
                } else {
                    run.bytes.len()
                }
            };
            if !run.bytes.is_empty()
                && best.as_ref().is_none_or(|best| weight(&run) >= weight(best))
            {
                best = Some(run);
            }
        }
        best
    }

    /// The token near the start of `run` at which a packet starts, and how many bytes come before it.
    pub fn packet_start(self, run: &NumberRun) -> Option<(usize, usize)> {
        let mut before = Vec::new();
        run.tokens.clone().take(MOST_STRAYS).find_map(|index| {
            let (len, rest) = (before.len(), &run.bytes[before.len()..]);
            self.append(&mut before, index);
            (rest.len() >= 4 && begins(rest)).then_some((index, len))
        })
    }

    /// Whether the numbers before token `first` are plainly no bytes of the list that starts there
    /// and has `len`: a stamp, a port or that length.
    pub fn is_label(self, strays: Range<usize>, len: usize) -> bool {
        let (line, first) = (self.line, strays.end);
        let (last, byte) = (line.token(first - 1), line.token(first));
        let is_parted = (first + 1 < self.end || byte.len() > 2)
            && line.mark(first) != line.mark(first + 1)
            && !matches!(line.mark(first), "," | "|" | "-");
        let is_unlike = match self.radix {
            Radix::Hex => {
                (last.len() != byte.len() || !last.len().is_power_of_two())
                    && (is_count(last) || (byte.len() == 2 && last.len() > 2))
            }
            Radix::Code => {
                without_0x(byte).is_some()
                    && without_0x(last).is_none()
                    && line.mark(first).is_empty()
            }
            _ => false,
        };
        let is_length = strays.len() == 1 && is_count(last) && last.parse() == Ok(len);
        let are_decimal = strays
            .map(|index| line.token(index))
            .all(|token| token.bytes().all(|byte| byte.is_ascii_digit()));
        (is_parted && (are_decimal || line.mark(first) == ":"))
            || is_length
            || (is_unlike && (are_decimal || without_0x(last).is_some()))
    }
}
