//! Numbers with no offsets: in any radix, with labels and headings around them.

use super::Result;
use super::aside::{self, MAY_BE_BYTES, SHORTEST_LIST, Wording};
use super::brackets::Brackets;
use super::radix::{Radix, chain_mark, is_count, says_its_radix};
use super::reading::{Joint, Reading, begins};
use super::run::{NumberRun, Numbers};
use super::tokens::Line;

struct List<'r, 't> {
    reading: &'r mut Reading,
    radix: Radix,
    /// That of the last row, and its first number.
    label: Option<Wording>,
    sample: &'t str,
    /// The list's first number.
    first: &'t str,
    brackets: Brackets,
}

pub(super) fn read(lines: &[Line<'_>], radix: Radix) -> Result<Reading> {
    Reading::by(radix.name(), matches!(radix, Radix::Hex | Radix::Binary), |reading| {
        let (sample, brackets) = (aside::PAIR, Brackets::default());
        let mut list = List { reading, radix, label: None, sample, first: "", brackets };
        for (index, line) in lines.iter().enumerate() {
            list.line(line, &lines[index + 1..])?;
        }
        if radix == Radix::HostOrder && reading.bytes.ends_with(&[0]) {
            reading.caveat =
                Some("`od` fills up its last word, so the packet may end in fewer zeros");
        }
        Ok(())
    })
}

impl<'t> List<'_, 't> {
    fn numbers<'l>(&self, line: &'l Line<'t>) -> Numbers<'l, 't> {
        Numbers::of(line, self.radix, chain_mark(self.sample))
    }

    fn line(&mut self, line: &Line<'t>, later: &[Line<'t>]) -> Result<()> {
        if self.reading.rows.is_empty() && aside::is_ruler(line) {
            return Ok(());
        }
        let (numbers, is_joined) = (self.numbers(line), self.brackets.hold_rows(self.reading));
        // Other languages have other marks for a row that is commented out.
        let marked =
            Some(line.text).filter(|_| is_joined && line.mark(0).contains(['#', '-', ';']));
        line.ensure_none(marked.filter(|_| line.len() > 0), MAY_BE_BYTES)?;
        let run = if is_joined { numbers.run_at(0) } else { self.find_run(numbers, later)? };
        if let Some(run) = &run {
            self.brackets.follow(line, line.before(run.tokens.start), self.reading)?;
            self.row(numbers, run, Joint::of(is_joined, numbers.stands_apart(run)))?;
        }
        let rest = run.as_ref().map_or(0, |run| run.tokens.end);
        if !numbers.has_column() && !self.reading.rows.is_empty() {
            aside::ensure_no_ellipsis(line, rest)?;
        }
        if rest < numbers.end {
            let is_closed = line.gap(rest).contains([']', '}', ')']);
            if self.brackets.hold_rows(self.reading) && !is_closed {
                return Err(line.refuse(line.token(rest), self.radix.why_not(line.token(rest))));
            }
            run.map_or(Ok(()), |run| numbers.ensure_clear_end(&run))?;
            self.reading.pass_over(line, rest, self.radix, self.sample)?;
        }
        self.brackets.follow(line, &numbers.text()[line.end_of(rest)..], self.reading)
    }

    /// The line's bytes. `None` if it is text, which must then pass as that.
    fn find_run(&self, numbers: Numbers<'_, 't>, later: &[Line<'t>]) -> Result<Option<NumberRun>> {
        let Some(run) = numbers.best_run() else { return Ok(None) };
        if let Some(run) = numbers.packet_in(&run).or_else(|| self.after_last_label(numbers)) {
            return Ok(Some(run));
        }
        if !self.is_data(numbers, &run, later) {
            return Ok(None);
        }
        numbers.ensure_clear_start(&run, self.reading.rows.is_empty()).map(|()| Some(run))
    }

    /// What follows the label of the last row, if the line has that label too.
    fn after_last_label(&self, numbers: Numbers<'_, '_>) -> Option<NumberRun> {
        let (line, label) = (numbers.line, self.label.as_ref()?);
        let is_same = label.tokens < numbers.end && Wording::of(line, label.tokens) == *label;
        // A log has sentences after the same label, and they may start with a count.
        let next = label.tokens + 1;
        let is_sentence =
            next < numbers.end && line.gap(next) == " " && line.token(next).starts_with("byte");
        if is_same && !is_sentence { numbers.run_at(label.tokens) } else { None }
    }

    /// Whether a run that starts no packet and has no known label is bytes, and no part of a text.
    fn is_data(&self, numbers: Numbers<'_, 't>, run: &NumberRun, later: &[Line<'t>]) -> bool {
        let (line, NumberRun { tokens, bytes }) = (numbers.line, run);
        let first = line.token(tokens.start);
        let (is_whole_line, is_lone_count) =
            (*tokens == (0..numbers.end), tokens.len() == 1 && is_count(first));
        match (tokens.start, tokens.len()) {
            (_, SHORTEST_LIST..) => true,
            _ if is_whole_line => !(is_lone_count && self.heads(first, later)),
            (0, 1) => !is_lone_count && (bytes.len() >= SHORTEST_LIST || begins(bytes)),
            (0, _) => !self.reading.rows.is_empty() || begins(bytes),
            _ => {
                aside::is_long_data(first, bytes)
                    || (begins(bytes) && (bytes.len() > 1 || !is_lone_count))
                    || is_one_of_many(line, run, later)
            }
        }
    }

    /// Whether `count`, alone on its line, is the length or the stamp of a packet on the next.
    fn heads(&self, count: &str, later: &[Line<'t>]) -> bool {
        let Some(next) = later.first() else { return false };
        let bytes = self.numbers(next).run_from(0).bytes;
        let is_stamp = || {
            self.radix == Radix::Hex
                && count.len() > aside::PAIR.len()
                && count.len() != next.token(0).len()
                && (self.reading.rows.is_empty() || count.len() > self.sample.len())
        };
        bytes.len() >= SHORTEST_LIST
            && begins(&bytes)
            && (count.parse() == Ok(bytes.len()) || is_stamp())
    }

    fn row(&mut self, numbers: Numbers<'_, 't>, run: &NumberRun, to: Joint) -> Result<()> {
        let (line, NumberRun { tokens, bytes }) = (numbers.line, run);
        let end = if tokens.end == numbers.end { line.len() } else { tokens.end };
        numbers.ensure_no_escape(run)?;
        self.reading.add_row(line, line.span(tokens.start..end), bytes, to)?;
        self.reading.pass_over_label(line, tokens.start)?;

        self.label = (tokens.start > 0).then(|| Wording::of(line, tokens.start));
        self.sample = line.token(tokens.start);
        if self.first.is_empty() {
            self.first = self.sample;
        }
        match self.radix {
            Radix::Hex => {
                // Words could be in either byte order.
                self.reading.is_usual &= tokens.len() == 1 || !says_its_radix(self.sample);
                numbers.ensure_even_groups(run)
            }
            Radix::HostOrder if hex::decode(self.first).is_ok_and(|word| begins(&word)) => {
                Err(line.refuse(self.first, MAY_BE_BYTES))
            }
            Radix::Code => self.source_code(line, run),
            _ => Ok(()),
        }
    }

    /// A list that starts with `0x` or a character is source code, where a bare number is decimal.
    fn source_code(&mut self, line: &Line<'_>, run: &NumberRun) -> Result<()> {
        let (is_code, has_characters) = (says_its_radix(self.first), self.first.starts_with('\''));
        if is_code && !std::mem::replace(&mut self.reading.is_usual, true) {
            self.reading.name = if has_characters { "characters and numbers" } else { "hex" };
        }
        for token in run.tokens.clone().map(|index| line.token(index)) {
            let is_padded = !is_code && token.len() <= self.first.len();
            if token.starts_with('0') && !is_padded && token.parse().is_ok_and(|it: u8| it > 7) {
                let why = "this could be octal, decimal or hex; write it as in 0x0c";
                return Err(line.refuse(token, why));
            }
            if is_code && !has_characters && !says_its_radix(token) && token != "0" {
                self.reading.name = "hex after 0x, and otherwise decimal";
            }
        }
        Ok(())
    }
}

/// Whether a list's worth of lines have the same label and as many numbers, as a loop prints them.
fn is_one_of_many(line: &Line<'_>, run: &NumberRun, later: &[Line<'_>]) -> bool {
    let is_alike = |next: &Line<'_>| {
        next.len() == run.tokens.end
            && Wording::of(next, run.tokens.start) == Wording::of(line, run.tokens.start)
    };
    is_alike(line) && later.get(..SHORTEST_LIST - 1).is_some_and(|next| next.iter().all(is_alike))
}
