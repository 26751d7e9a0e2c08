//! Numbers with no offsets: in any radix, with labels and headings around them.

use super::Refusal;
use super::aside::{self, MAY_BE_BYTES, Wording};
use super::column::without_column;
use super::radix::{Radix, chain_mark, is_count, is_hex, without_0x};
use super::reading::{Joint, Reading, begins};
use super::run::{NumberRun, Numbers};
use super::tokens::Line;

struct List<'r> {
    reading: &'r mut Reading,
    radix: Radix,
    /// That of the last row, and its first number.
    label: Option<Wording>,
    sample: String,
    /// The number of the first row in a bracket that is still open.
    open_from: Option<usize>,
    /// The size that the declaration of that bracket's array gives it, and where.
    declared: Option<(usize, Refusal)>,
}

pub(super) fn read(lines: &[Line<'_>], radix: Radix) -> Result<Reading, Refusal> {
    Reading::by(radix.name(), matches!(radix, Radix::Hex | Radix::Binary), |reading| {
        let mut list = List {
            reading,
            radix,
            label: None,
            sample: aside::PAIR.into(),
            open_from: None,
            declared: None,
        };
        for (index, line) in lines.iter().enumerate() {
            list.line(line, &lines[index + 1..])?;
        }
        if radix == Radix::HostOrder && list.reading.bytes.ends_with(&[0]) {
            list.reading.caveat =
                Some("`od` fills up its last word, so the packet may end in fewer zeros");
        }
        Ok(())
    })
}

impl List<'_> {
    fn numbers<'l, 't>(&self, line: &'l Line<'t>) -> Numbers<'l, 't> {
        let end =
            without_column(line.text, self.radix).map_or(line.len(), |bytes| line.tokens_in(bytes));
        Numbers { line, end, radix: self.radix, chain: chain_mark(&self.sample) }
    }

    fn is_in_brackets(&self) -> bool {
        self.open_from.is_some_and(|first| first < self.reading.rows.len())
    }

    fn line(&mut self, line: &Line<'_>, later: &[Line<'_>]) -> Result<(), Refusal> {
        let (numbers, was_in_brackets) = (self.numbers(line), self.is_in_brackets());
        let run = match was_in_brackets {
            _ if self.reading.rows.is_empty() && aside::is_ruler(line) => return Ok(()),
            true => Some(numbers.run_from(0)).filter(|run| !run.bytes.is_empty()),
            false => self.find_run(numbers, later)?,
        };
        let tokens = run.as_ref().map_or(0..0, |run| run.tokens.clone());
        self.follow_brackets(
            line,
            line.before(tokens.start)
                .get(..if run.is_some() { line.before(tokens.start).len() } else { 0 })
                .unwrap_or_default(),
        )?;
        if let Some(run) = &run {
            self.row(numbers, run, was_in_brackets)?;
        }

        let (rest, stays_open) = (tokens.end, !line.gap(tokens.end).contains([']', '}', ')']));
        if let Some(dots) = aside::ellipsis(line, rest)
            .filter(|_| !self.reading.rows.is_empty() && numbers.end == line.len())
        {
            return Err(line.refuse(dots, aside::ELLIPSIS));
        }
        if rest < numbers.end && self.is_in_brackets() && stays_open {
            return Err(line.refuse(line.token(rest), self.radix.why_not(line.token(rest))));
        }
        if let Some(run) = run.filter(|_| rest < numbers.end) {
            self.ensure_set_off(line, &run)?;
        }
        if rest < numbers.end || numbers.end == line.len() {
            self.reading.pass_over(line, rest, self.radix, &self.sample)?;
        }
        let unread = line.before(rest).len() - line.gap(rest).len();
        self.follow_brackets(
            line,
            &line.text[unread
                ..line.before(numbers.end).len()
                    - if numbers.end < line.len() { line.gap(numbers.end).len() } else { 0 }],
        )
    }

    /// The line's bytes. `None` if it is text, which must then pass as that.
    fn find_run(
        &self,
        numbers: Numbers<'_, '_>,
        later: &[Line<'_>],
    ) -> Result<Option<NumberRun>, Refusal> {
        let line = numbers.line;
        let Some(run) = numbers.best_run() else { return Ok(None) };
        let (start, len) = (run.tokens.start, run.bytes.len());
        let packet = numbers.packet_start(&run);
        if let Some((first, strays)) = packet.filter(|&(first, strays)| {
            first == start || numbers.is_label(start..first, len - strays)
        }) {
            return Ok(Some(NumberRun {
                tokens: first..run.tokens.end,
                bytes: run.bytes[strays..].into(),
            }));
        }
        if let Some(label) = self.label.as_ref().filter(|label| {
            label.tokens < numbers.end && Wording::of(line, label.tokens) == **label
        }) {
            let run = numbers.run_from(label.tokens);
            // A log has sentences after the same label, and they may start with a count.
            let end = run.tokens.end;
            let is_sentence = run.tokens.len() == 1
                && end < numbers.end
                && line.gap(end) == " "
                && line.token(end).starts_with("byte");
            if !run.bytes.is_empty() && !is_sentence {
                return Ok(Some(run));
            }
        }

        let is_all = run.tokens == (0..numbers.end);
        let is_data = match (start, run.tokens.len()) {
            (0, 1) if is_all && is_count(line.token(0)) => !self.heads(line.token(0), later),
            (0, 1) => {
                is_all
                    || (len >= 4 && !is_count(line.token(0)))
                    || (begins(&run.bytes) && !is_count(line.token(0)))
            }
            (0, count) => {
                is_all || count >= 4 || !self.reading.rows.is_empty() || begins(&run.bytes)
            }
            (_, count) => {
                let is_start = begins(&run.bytes) && (len > 1 || !is_count(line.token(start)));
                count >= 4
                    || (len >= 8 && run.bytes.contains(&0) && !is_count(line.token(start)))
                    || is_start
                    || self.is_one_of_many(line, &run, later)
            }
        };
        // With no packet to start them, only a mark says where a label's numbers end and these begin.
        let touches_label = start > 0
            && line.mark(start).is_empty()
            && line.token(start - 1).contains(|each: char| each.is_ascii_digit())
            && !begins(&run.bytes);
        let has_odd_start = run.tokens.len() > 1
            && self.reading.rows.is_empty()
            && numbers.is_label(start..start + 1, usize::MAX);
        if is_data && (touches_label || has_odd_start || (start > 0 && packet.is_some())) {
            let doubtful = line.token(if touches_label { start - 1 } else { start });
            let why = "this could be the end of a label or a byte; put `:` after a label, and write all bytes alike";
            return Err(line.refuse(
                doubtful,
                if touches_label && is_hex(doubtful) {
                    self.radix.why_not(doubtful)
                } else {
                    why.into()
                },
            ));
        }
        Ok(is_data.then_some(run))
    }

    /// Whether `count`, alone on its line, is the length or the stamp of a packet on the next.
    fn heads(&self, count: &str, later: &[Line<'_>]) -> bool {
        let Some(next) = later.first().map(|next| self.numbers(next)) else { return false };
        let run = next.run_from(0);
        let is_unlike = |first: &str| {
            self.radix == Radix::Hex
                && count.len() > 2
                && count.len() != first.len()
                && (self.reading.rows.is_empty() || count.len() > self.sample.len())
        };
        run.bytes.len() >= 4
            && begins(&run.bytes)
            && (count.parse() == Ok(run.bytes.len()) || is_unlike(next.line.token(0)))
    }

    /// Whether the next few lines have the same label and as many numbers, as a loop prints them.
    fn is_one_of_many(&self, line: &Line<'_>, run: &NumberRun, later: &[Line<'_>]) -> bool {
        let is_alike = |next: &Line<'_>| {
            next.len() == run.tokens.end
                && Wording::of(next, run.tokens.start) == Wording::of(line, run.tokens.start)
        };
        is_alike(line) && later.get(..3).is_some_and(|next| next.iter().all(is_alike))
    }

    fn row(
        &mut self,
        numbers: Numbers<'_, '_>,
        NumberRun { tokens, bytes }: &NumberRun,
        is_joined: bool,
    ) -> Result<(), Refusal> {
        let line = numbers.line;
        let (first, last) = (line.token(tokens.start), line.token(tokens.end - 1));
        let has_column = numbers.end < line.len();
        let is_closed_list = line.gap(tokens.start).contains(['[', '{'])
            && line.gap(tokens.end).contains([']', '}'])
            && bytes.len() > 1;
        let joint = match tokens.start > 0 || is_closed_list {
            _ if is_joined => Joint::Joined,
            true if !has_column => Joint::Labelled,
            _ => Joint::Bare,
        };
        let text = line.span(
            tokens.start..if has_column && tokens.end == numbers.end {
                line.len()
            } else {
                tokens.end
            },
        );
        if let Some(touching) = line
            .before(tokens.start)
            .strip_suffix(['$', '%', '\\'])
            .filter(|before| before.ends_with(|last: char| !" \t:=[({'\"".contains(last)))
        {
            return Err(line.refuse(touching, MAY_BE_BYTES));
        }
        self.reading.add_row(line, text, bytes, joint)?;
        self.reading.pass_over_label(line, tokens.start)?;

        self.label = (tokens.start > 0).then(|| Wording::of(line, tokens.start));
        first.clone_into(&mut self.sample);
        let says_its_radix = |token: &str| without_0x(token).is_some() || token.starts_with('\'');
        match self.radix {
            // Words could be in either byte order.
            Radix::Hex if tokens.len() > 1 && says_its_radix(first) => {
                self.reading.is_usual = false
            }
            Radix::HostOrder
                if self.reading.rows.len() == 1
                    && hex::decode(first).is_ok_and(|word| begins(&word)) =>
            {
                return Err(line.refuse(first, MAY_BE_BYTES));
            }
            Radix::Code if self.reading.rows.len() == 1 && says_its_radix(first) => {
                self.reading.is_usual = true;
                self.reading.name =
                    if first.starts_with('\'') { "characters and numbers" } else { "hex" };
            }
            _ => {}
        }
        for token in tokens
            .clone()
            .map(|index| line.token(index))
            .filter(|_| self.radix == Radix::Code && self.reading.is_usual)
        {
            if token.starts_with('0') && token.parse::<u8>().is_ok_and(|value| value > 7) {
                return Err(
                    line.refuse(token, "this could be octal, decimal or hex; write it as in 0x0c")
                );
            }
            if self.reading.name == "hex" && !says_its_radix(token) && token != "0" {
                self.reading.name = "hex after 0x, and otherwise decimal";
            }
        }
        // A group of bytes is as wide as the others, but for a last one that is short.
        let before = (tokens.len() > 1).then(|| line.token(tokens.end - 2).len());
        let is_odd = before
            .is_some_and(|before| last.len() > before || (before > 8 && before != last.len()));
        if self.radix == Radix::Hex && is_odd && is_count(last) {
            return Err(line.refuse(last, MAY_BE_BYTES));
        }
        Ok(())
    }

    /// Where only a space parts a run from the text after it, it must be plain which is which.
    fn ensure_set_off(&self, line: &Line<'_>, run: &NumberRun) -> Result<(), Refusal> {
        let (end, last, next) =
            (run.tokens.end, line.token(run.tokens.end - 1), line.token(run.tokens.end));
        let own = if run.tokens.len() > 1 { line.mark(end - 1) } else { "" };
        if line.mark(end) != own && !line.mark(end).is_empty() {
            return Ok(());
        }
        let is_stamp = next.starts_with(|first: char| first.is_ascii_digit())
            && next.len() > 5
            && next.contains([':', '.']);
        if !is_stamp
            && (next.contains(|each: char| !each.is_ascii_alphabetic())
                || line.mark(end) == "," && line.mark(end + 1) == ",")
        {
            return Err(line.refuse(next, self.radix.why_not(next)));
        }
        let could_be_text = (is_count(last) && last != "0") || ["be", "ad", "a"].contains(&last);
        if could_be_text && line.gap(end) == " " && line.gap(end - 1).contains(' ') && !is_stamp {
            return Err(line.refuse(last, MAY_BE_BYTES));
        }
        Ok(())
    }

    /// `text` is a part of `line` with no bytes.
    fn follow_brackets(&mut self, line: &Line<'_>, text: &str) -> Result<(), Refusal> {
        let Some(last) = text.rfind(['[', '{', ']', '}']) else { return Ok(()) };
        if text[last..].starts_with(['[', '{']) {
            let is_empty = !text[last..].contains(char::is_alphanumeric);
            self.open_from = self
                .open_from
                .filter(|_| self.is_in_brackets())
                .or(is_empty.then_some(self.reading.rows.len()));
            let size = text[..last]
                .trim_end_matches([' ', '='])
                .strip_suffix(']')
                .and_then(|rest| Some(rest.rsplit_once('[')?.1))
                .filter(|_| text[..last].contains('='));
            let why = "the array has this size, and another number of bytes; read it as C with `--from c`, or remove the size";
            self.declared = self
                .declared
                .take()
                .or(size.and_then(|size| Some((size.parse().ok()?, line.refuse(size, why)))));
            return Ok(());
        }
        let first = self.open_from.take().and_then(|first| self.reading.rows.get(first));
        let len = first.map(|row| self.reading.bytes.len() - row.bytes.start);
        self.declared
            .take()
            .filter(|(size, _)| len.is_some_and(|len| len != *size))
            .map_or(Ok(()), |(_, refusal)| Err(refusal))
    }
}
