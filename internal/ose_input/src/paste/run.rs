//! The numbers in one line of a list, between its label and whatever follows.

use std::ops::Range;

use super::Result;
use super::aside::{MAY_BE_BYTES, SHORTEST_LIST};
use super::column::without_column;
use super::radix::{Radix, chain_mark, is_count, is_hex, without_0x};
use super::reading::begins;
use super::tokens::Line;

/// How many numbers may stand between a label's words and the start of a packet.
const MOST_STRAYS: usize = 6;

/// The tokens of a line before its text column, of which there are `end`.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'l, 't> {
    pub line: &'l Line<'t>,
    pub end: usize,
    radix: Radix,
    /// That which joins the pairs of the list so far, as in `2f:61`.
    chain: Option<char>,
}

/// Numbers that follow each other as a list's do.
pub(super) struct NumberRun {
    pub tokens: Range<usize>,
    pub bytes: Vec<u8>,
}

impl<'l, 't> Numbers<'l, 't> {
    pub fn of(line: &'l Line<'t>, radix: Radix, chain: Option<char>) -> Self {
        let end = line.tokens_in(without_column(line.text, radix).unwrap_or(line.text));
        Self { line, end, radix, chain }
    }

    pub fn has_column(self) -> bool {
        self.end < self.line.len()
    }

    pub fn text(self) -> &'t str {
        let text = self.line.text;
        if self.has_column() { &text[..self.line.end_of(self.end)] } else { text }
    }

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

    pub fn run_at(self, start: usize) -> Option<NumberRun> {
        Some(self.run_from(start)).filter(|run| !run.bytes.is_empty())
    }

    /// The first run that holds the start of a packet, or else the last of the longest.
    pub fn best_run(self) -> Option<NumberRun> {
        // A long count is more likely a stamp than a short list is.
        let weight = |run: &NumberRun| match run.tokens.len() {
            1 if is_count(self.line.token(run.tokens.start)) => 1,
            _ => run.bytes.len(),
        };
        let (mut best, mut start) = (None::<NumberRun>, 0);
        while start < self.end {
            let run = self.run_from(start);
            start = run.tokens.end.max(start + 1);
            if self.packet_start(&run).is_some() {
                return Some(run);
            }
            if !run.bytes.is_empty() && best.as_ref().is_none_or(|it| weight(&run) >= weight(it)) {
                best = Some(run);
            }
        }
        best
    }

    /// The token near the start of `run` at which a packet starts, and how many bytes come before it.
    fn packet_start(self, run: &NumberRun) -> Option<(usize, usize)> {
        let mut before = Vec::new();
        run.tokens.clone().take(MOST_STRAYS).find_map(|index| {
            let (len, rest) = (before.len(), &run.bytes[before.len()..]);
            self.append(&mut before, index);
            (rest.len() >= SHORTEST_LIST && begins(rest)).then_some((index, len))
        })
    }

    /// `run` from the start of its packet on, if all before that is a label's.
    pub fn packet_in(self, run: &NumberRun) -> Option<NumberRun> {
        let (first, strays) = self.packet_start(run)?;
        let (tokens, bytes) = (first..run.tokens.end, run.bytes[strays..].to_vec());
        (first == run.tokens.start || self.is_label(run.tokens.start..first, bytes.len()))
            .then_some(NumberRun { tokens, bytes })
    }

    /// Whether the numbers before token `first` are plainly no bytes of the list that starts there
    /// and has `len`: a stamp, a port or that length.
    fn is_label(self, strays: Range<usize>, len: usize) -> bool {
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
        let mut digits = strays.flat_map(|index| line.token(index).bytes());
        let are_decimal = digits.all(|byte| byte.is_ascii_digit());
        (is_parted && (are_decimal || line.mark(first) == ":"))
            || is_length
            || (is_unlike && (are_decimal || without_0x(last).is_some()))
    }

    /// Whether `run` has a label or brackets of its own, and is no row of a dump.
    pub fn stands_apart(self, NumberRun { tokens, bytes }: &NumberRun) -> bool {
        let (before, after) = (self.line.gap(tokens.start), self.line.gap(tokens.end));
        let is_closed = before.contains(['[', '{']) && after.contains([']', '}']);
        (tokens.start > 0 || (is_closed && bytes.len() > 1)) && !self.has_column()
    }

    /// With no packet to start it, only a mark says where a label's numbers end and `run` begins.
    pub fn ensure_clear_start(self, run: &NumberRun, is_first: bool) -> Result<()> {
        let (line, start) = (self.line, run.tokens.start);
        let why = "this could be the end of a label or a byte; put `:` after a label, and write all bytes alike";
        if start > 0 && line.mark(start).is_empty() && !begins(&run.bytes) {
            match line.token(start - 1) {
                word if !word.contains(|each: char| each.is_ascii_digit()) => {}
                word if is_hex(word) => return Err(line.refuse(word, self.radix.why_not(word))),
                word => return Err(line.refuse(word, why)),
            }
        }
        let is_odd =
            is_first && run.tokens.len() > 1 && self.is_label(start..start + 1, usize::MAX);
        if is_odd || (start > 0 && self.packet_start(run).is_some()) {
            return Err(line.refuse(line.token(start), why));
        }
        Ok(())
    }

    /// Where only a space parts a run from the text after it, it must be plain which is which.
    pub fn ensure_clear_end(self, run: &NumberRun) -> Result<()> {
        let (line, end) = (self.line, run.tokens.end);
        let (last, mark, next) = (line.token(end - 1), line.mark(end), line.token(end));
        let is_separator = mark.is_empty() || (run.tokens.len() > 1 && mark == line.mark(end - 1));
        let is_stamp = next.starts_with(|first: char| first.is_ascii_digit())
            && next.len() > "00:00".len()
            && next.contains([':', '.']);
        if !is_separator || is_stamp {
            return Ok(());
        }
        let is_listed = mark == "," && line.mark(end + 1) == ",";
        if is_listed || next.contains(|each: char| !each.is_ascii_alphabetic()) {
            return Err(line.refuse(next, self.radix.why_not(next)));
        }
        let could_be_text = (is_count(last) && last != "0") || ["be", "ad", "a"].contains(&last);
        let is_in_sentence = line.gap(end) == " " && line.gap(end - 1).contains(' ');
        line.ensure_none((could_be_text && is_in_sentence).then_some(last), MAY_BE_BYTES)
    }

    /// Refuses a run that is the digits of an escape in a text, as in `/a$00`.
    pub fn ensure_no_escape(self, run: &NumberRun) -> Result<()> {
        let text = self.line.before(run.tokens.start).strip_suffix(['$', '%', '\\']);
        let touches = |text: &&str| text.ends_with(|last: char| !" \t:=[({'\"".contains(last));
        self.line.ensure_none(text.filter(touches), MAY_BE_BYTES)
    }

    /// A group of hex is as wide as the others, but for a last one that is short.
    pub fn ensure_even_groups(self, run: &NumberRun) -> Result<()> {
        let mut groups = run.tokens.clone().rev().map(|index| self.line.token(index));
        let (Some(last), Some(before)) = (groups.next(), groups.next()) else { return Ok(()) };
        let is_odd = last.len() > before.len() || (before.len() > 8 && last.len() != before.len());
        self.line.ensure_none((is_odd && is_count(last)).then_some(last), MAY_BE_BYTES)
    }
}
