//! One way to read a paste, and the choice among several.

use std::collections::HashSet;
use std::ops::Range;

use ose_validate::likeness::{Envelope, Likeness};

use super::aside::{self, ByteLikeness, MAY_BE_BYTES, Wording};
use super::radix::Radix;
use super::tokens::Line;
use super::{Refusal, Result};
use crate::LeftOut;
use crate::capture::Link;

#[derive(Default)]
pub(super) struct Reading {
    /// As in "read as decimal".
    pub name: &'static str,
    /// It stands unless another makes better sense as OSC.
    pub is_usual: bool,
    /// Another differs from it only as a sender's mistake could, so to be valid proves nothing.
    pub is_contested: bool,
    pub bytes: Vec<u8>,
    pub rows: Vec<Row>,
    /// What the text cannot settle, and the user should know.
    pub caveat: Option<&'static str>,
    /// Besides comments.
    pub has_left_out_text: bool,
    /// A line of text has come since the last row.
    pub is_after_heading: bool,
    /// Those before the first byte. A log has the same before each packet.
    headings: HashSet<Wording>,
    /// Those of the rows, and those of the other lines that go on with an address. A log may print a
    /// packet as plain text where it prints the others as bytes.
    labels: HashSet<Wording>,
    addresses: Vec<(Wording, Refusal)>,
    /// Of a number in a heading, which is no byte only if a new packet follows.
    doubt: Option<Refusal>,
}

/// The bytes of one line, or of one dump.
pub(super) struct Row {
    /// In the reading's bytes.
    pub bytes: Range<usize>,
    /// In the paste.
    pub text: Range<usize>,
    pub line: usize,
    pub joint: Joint,
}

/// What the text says of a row and the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Joint {
    /// They are one packet, since they share brackets or their offsets follow.
    Joined,
    Bare,
    /// It has a label, quotes or a heading of its own, as the lines of a log have.
    Labelled,
    /// It starts a packet, or the excerpt of one from this offset.
    Start(u16),
}

impl Joint {
    pub fn of(is_joined: bool, is_apart: bool) -> Self {
        match (is_joined, is_apart) {
            (true, _) => Self::Joined,
            (_, true) => Self::Labelled,
            _ => Self::Bare,
        }
    }
}

/// Whether `bytes` start like a packet, a frame of a stream, or a captured frame.
pub(super) fn begins(bytes: &[u8]) -> bool {
    Envelope::of(bytes, Likeness::Start).is_some() || Link::guess(bytes).is_some()
}

/// Whether `label` is code that adds to a packet. What a log prints or code sends may be one each.
pub(super) fn appends(label: &str) -> bool {
    let call = label.rsplit_once('(').unwrap_or_default().0.to_lowercase();
    let (name, value) = label.split_once(" = ").unwrap_or_default();
    let is_sum = |rest: &str| rest.starts_with(" ..") || rest.starts_with(" +");
    label.contains("+=")
        || value.strip_prefix(name).is_some_and(is_sum)
        || ["append", "extend", "push", "concat"].iter().any(|verb| call.contains(verb))
}

impl Reading {
    /// Has `read` fill a new reading.
    pub fn by(
        name: &'static str,
        is_usual: bool,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        let mut reading = Self { name, is_usual, ..Self::default() };
        let Err(refusal) = read(&mut reading).and_then(|()| reading.finish()) else {
            return Ok(reading);
        };
        let has_begun = refusal.has_begun || (reading.bytes.len() > 1 && begins(&reading.bytes));
        Err(Refusal { has_begun, ..refusal })
    }

    fn finish(&mut self) -> Result<()> {
        let logged = self.addresses.drain(..).find(|(label, _)| self.labels.contains(label));
        let refusal = logged.map(|(_, refusal)| refusal).or(self.doubt.take());
        refusal.filter(|_| !self.rows.is_empty()).map_or(Ok(()), Err)
    }

    /// Leaves out the first `tokens` of a row's line.
    pub fn pass_over_label(&mut self, line: &Line<'_>, tokens: usize) -> Result<()> {
        self.has_left_out_text |= tokens > 0;
        self.labels.extend((tokens > 0).then(|| Wording::of(line, tokens)));
        aside::ensure_text(line, 0..tokens)
    }

    /// `bytes` are those of `text`, a part of `line`.
    pub fn add_row(&mut self, line: &Line<'_>, text: &str, bytes: &[u8], to: Joint) -> Result<()> {
        let is_new = matches!(to, Joint::Start(_)) || (to != Joint::Joined && begins(bytes));
        self.doubt.take().filter(|_| !is_new).map_or(Ok(()), Err)?;
        let (start, text) = (self.bytes.len(), line.range_of(text));
        let joint = match (to, std::mem::take(&mut self.is_after_heading)) {
            (Joint::Bare, true) => Joint::Labelled,
            (Joint::Labelled, _) if appends(&line.text[..text.start - line.start]) => Joint::Bare,
            _ => to,
        };
        self.bytes.extend(bytes);
        self.rows.push(Row { bytes: start..self.bytes.len(), text, line: line.number, joint });
        Ok(())
    }

    /// Leaves out `line` from token `from` on: all of a heading, or what follows a row. The bytes
    /// around it are in `radix`, and written as `sample` is.
    pub fn pass_over(
        &mut self,
        line: &Line<'_>,
        from: usize,
        radix: Radix,
        sample: &str,
    ) -> Result<()> {
        if !self.rows.is_empty() {
            aside::ensure_no_ellipsis(line, from)?;
        }
        if from >= line.len() {
            return Ok(());
        }
        aside::ensure_text(line, from..line.len())?;
        let is_heading = self.rows.last().is_none_or(|row| row.text.end <= line.start);
        (self.has_left_out_text, self.is_after_heading) = (true, is_heading);

        if let Some(index) = aside::first_address(line).filter(|_| is_heading) {
            let refusal = line.refuse(line.token(index), aside::PLAIN_ADDRESS);
            self.addresses.push((Wording::of(line, index), refusal));
        }

        let suspicion = |index| aside::suspicion(line, index, radix, sample);
        let refuse = |index| line.refuse(line.token(index), MAY_BE_BYTES);
        let Some(last_row) = self.rows.last() else {
            // Only its end could be the first bytes, wrapped.
            let last = line.len() - 1;
            let ends_bare = line.mark(last + 1).trim_matches(',').is_empty();
            self.doubt = (ends_bare && suspicion(last) != ByteLikeness::None).then(|| refuse(last));
            self.headings.insert(Wording::of(line, line.len()));
            return Ok(());
        };
        let is_repeat = is_heading && self.headings.contains(&Wording::of(line, line.len()));
        let is_length = |index| line.token(index).parse() == Ok(last_row.bytes.len());
        let is_named = |index: usize| {
            let is_of_bytes =
                index + 1 < line.len() && line.token(index + 1).to_lowercase().starts_with("byte");
            is_of_bytes || (index > from && is_length(index)) || line.mark(index).ends_with('=')
        };
        // What follows a string and its length are more arguments of a call.
        if line.gap(from).starts_with(['"', '\'']) && is_length(from) {
            return Ok(());
        }
        // This radix takes `0` for no byte, but another does.
        if is_heading && line.words().all(|word| Radix::ShortHex.reads(word)) {
            self.doubt.get_or_insert_with(|| refuse(0));
        }
        let is_item = line.mark(1) == "." && line.len() > 1;
        let starts_bytes = || !is_item && (!is_repeat || matches!(line.mark(1), "" | ","));
        for index in from..line.len() {
            let could_go_on = !is_heading || (index == 0 && starts_bytes());
            match suspicion(index) {
                ByteLikeness::None => {}
                ByteLikeness::Count if is_named(index) => {}
                _ if is_repeat && !could_go_on => {}
                ByteLikeness::Count if !could_go_on => {
                    _ = self.doubt.get_or_insert_with(|| refuse(index))
                }
                _ => return Err(refuse(index)),
            }
        }
        Ok(())
    }

    /// The same for a report between dumps, which is full of numbers. Only a new dump may follow those.
    pub fn pass_over_report(&mut self, line: &Line<'_>) {
        self.has_left_out_text = true;
        let byte = (0..line.len()).find(|&index| aside::is_hex_byte(line, index));
        if let Some(index) = byte.filter(|_| !self.rows.is_empty()) {
            self.doubt.get_or_insert_with(|| line.refuse(line.token(index), MAY_BE_BYTES));
        }
    }

    /// All of `paste` that is in no row, line by line, but for blanks and marks.
    pub fn left_out(&self, paste: &str) -> Vec<LeftOut> {
        let (mut left_out, mut at, mut line) = (Vec::new(), 0, 1);
        let end = paste.len()..paste.len();
        for kept in self.rows.iter().map(|row| &row.text).chain([&end]) {
            for (number, text) in (line..).zip(paste[at..kept.start.max(at)].split('\n')) {
                line = number;
                if text.contains(char::is_alphanumeric) {
                    left_out.push(LeftOut { line: Some(number), text: text.trim().into() });
                }
            }
            at = kept.end.max(at);
        }
        left_out
    }

    fn sense(&self) -> Sense {
        let is_landmark = |word: &[u8]| matches!(word, [0, b',', b'A'..=b'z', _] | b"#bun");
        let is_valid = |bytes: &[u8]| !self.is_contested && Likeness::Valid.holds_of(bytes);
        let mut rows = self.rows.iter().map(|row| &self.bytes[row.bytes.clone()]);
        match () {
            () if self.bytes.is_empty() => Sense::Nothing,
            () if is_valid(&self.bytes) || rows.all(is_valid) => Sense::Valid,
            () if begins(&self.bytes) => Sense::Begins,
            () if self.bytes.windows(4).any(is_landmark) => Sense::Landmark,
            () => Sense::Bytes,
        }
    }
}

/// How much a reading looks like OSC.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sense {
    Nothing,
    Bytes,
    /// It has type tags or a marker somewhere.
    Landmark,
    Begins,
    Valid,
}

/// The reading that makes most sense. If there is none, the one that got farthest says why.
pub(super) fn choose(results: impl Iterator<Item = Result<Reading>>) -> Result<Reading> {
    let (mut readings, mut refusal) = (Vec::new(), None::<Refusal>);
    for result in results {
        let reach = |refusal: &Refusal| (refusal.has_begun, refusal.range.start);
        match result.map(|reading| (reading.sense(), reading)) {
            // That another reading would be valid is no reason to take it for the sender's.
            Ok((Sense::Begins | Sense::Valid, reading)) if reading.is_usual => return Ok(reading),
            Ok(reading) => readings.push(reading),
            Err(new) => refusal = refusal.filter(|old| reach(old) >= reach(&new)).or(Some(new)),
        }
    }
    let best = readings.iter().map(|(sense, _)| *sense).max();
    // A reading that takes every line for a heading has not read it.
    let outdone = |it: &Refusal| if it.has_begun { Sense::Landmark } else { Sense::Nothing };
    if let Some(refusal) = refusal.filter(|refusal| best <= Some(outdone(refusal))) {
        return Err(refusal);
    }
    readings.retain(|(sense, _)| Some(*sense) == best);
    readings.sort_by_key(|(_, reading)| !reading.is_usual);
    let mut readings = readings.into_iter().map(|(_, reading)| reading);
    let first = readings.next().expect("each form has a reading or a refusal");
    let is_rival =
        |other: &Reading| other.bytes != first.bytes && (other.is_usual || !first.is_usual);
    let Some(second) = readings.find(is_rival) else { return Ok(first) };

    let from =
        first.bytes.iter().zip(&second.bytes).take_while(|(one, other)| one == other).count();
    let [one, other] = [&first, &second].map(|reading| {
        let bytes = reading.bytes.iter().skip(from).take(4).map(|byte| format!("{byte:02x}"));
        format!("{} ({})", reading.name, Vec::from_iter(bytes).join(" "))
    });
    let message = format!(
        "this can be read as {one} or as {other}, which differ from byte {from}; write it as hex, \
         with a space after each byte{}",
        if first.is_contested {
            ", or put `char p[] = ` or `local p = ` before each string"
        } else {
            ""
        }
    );
    Err(Refusal::firm(first.rows[0].text.clone(), message))
}
