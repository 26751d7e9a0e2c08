//! One way to read a paste, and the choice among several.

use std::ops::Range;

use ose_validate::likeness::Likeness;
use ose_validate::words::Count;

use super::{Line, Refusal};

pub(super) struct Reading {
    /// As in "read as decimal".
    pub name: &'static str,
    /// It stands unless another makes better sense as OSC.
    pub is_usual: bool,
    pub bytes: Vec<u8>,
    pub rows: Vec<Row>,
    /// The first line with bytes.
    pub place: Range<usize>,
    pub has_labels: bool,
    pub headings: usize,
    /// What the text cannot settle, and the user should know.
    pub caveat: Option<&'static str>,
    /// A blank line or a heading has come since the last row.
    is_after_gap: bool,
    is_after_heading: bool,
}

/// The bytes of one line, or of one dump.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// In the reading's bytes.
    pub end: usize,
    pub line: usize,
    pub tie: Tie,
}

/// What the text says of a row and the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tie {
    /// They are one packet, since they share brackets.
    Joined,
    /// It has a text column, as the lines of a dump have.
    Column,
    /// It has a label or quotes of its own, as the lines of a log have.
    Logged,
    /// Nothing, but its bytes are set apart, as a program that wraps lines would.
    Spaced,
    Unknown,
    /// A blank line or a heading lies between.
    Gap,
    /// It starts a packet, or the excerpt of one from this offset.
    Start(u16),
}

impl Reading {
    pub fn new(name: &'static str, is_usual: bool) -> Self {
        let (bytes, rows) = (Vec::new(), Vec::new());
        Self {
            name,
            is_usual,
            bytes,
            rows,
            place: 0..0,
            has_labels: false,
            headings: 0,
            caveat: None,
            is_after_gap: false,
            is_after_heading: false,
        }
    }

    /// Makes a row of the bytes since the last.
    pub fn end_row(&mut self, line: Line<'_>, tie: Tie) {
        if self.rows.is_empty() {
            self.place = line.start..line.start + line.text.len();
        }
        // A forum can put a blank line after each line of a dump.
        let is_weak = match (tie, std::mem::take(&mut self.is_after_heading)) {
            (Tie::Joined | Tie::Start(_), _) => false,
            (Tie::Column, is_after_heading) => is_after_heading,
            _ => true,
        };
        let tie = if std::mem::take(&mut self.is_after_gap) && is_weak { Tie::Gap } else { tie };
        self.rows.push(Row { end: self.bytes.len(), line: line.number, tie });
    }

    /// Passes over a line with no bytes.
    pub fn skip(&mut self, line: Line<'_>) {
        self.headings += usize::from(line.text.contains(char::is_alphanumeric));
        self.is_after_gap = true;
        self.is_after_heading |= !line.text.is_empty();
    }

    pub fn row_bytes(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let starts = [0].into_iter().chain(self.rows.iter().map(|row| row.end));
        starts.zip(&self.rows).map(|(start, row)| &self.bytes[start..row.end])
    }

    pub fn describe(&self, packets: usize) -> Option<String> {
        let mut dropped =
            Vec::from_iter(self.has_labels.then(|| "the text around the bytes".to_owned()));
        dropped.extend(
            (self.headings > 0).then(|| format!("{} with no bytes", Count(self.headings, "line"))),
        );
        let mut words = self.name.to_owned();
        if packets > 1 {
            words += &format!(", in {packets} packets");
        }
        if !dropped.is_empty() {
            words += &format!(", leaving out {}", dropped.join(" and "));
        }
        words.extend(self.caveat.map(|caveat| format!("; {caveat}")));
        (words != "hex").then_some(words)
    }

    fn sense(&self) -> Sense {
        let has_landmark = || {
            self.bytes
                .windows(4)
                .any(|window| matches!(window, [0, b',', b'A'..=b'z', _] | b"#bun"))
        };
        match (
            starts_framed(&self.bytes),
            Likeness::Valid.holds_of(&self.bytes)
                || self.row_bytes().all(|row| Likeness::Valid.holds_of(row)),
        ) {
            _ if self.bytes.is_empty() => Sense::Nothing,
            (true, true) => Sense::Valid,
            (true, false) => Sense::Starts,
            _ if has_landmark() => Sense::Landmark,
            _ => Sense::Bytes,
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
    Starts,
    Valid,
}

/// Whether `bytes` start like a packet, or like a frame of one.
pub(super) fn starts_framed(bytes: &[u8]) -> bool {
    match bytes {
        [0xc0, packet @ ..] | [0, 0, _, _, packet @ ..] if Likeness::Start.holds_of(packet) => true,
        _ => Likeness::Start.holds_of(bytes),
    }
}

/// The first of the readings that make most sense, or else the first refusal.
pub(super) fn best(
    results: impl Iterator<Item = Result<Reading, Refusal>>,
) -> Result<Reading, Refusal> {
    let sense = |result: &Result<Reading, Refusal>| result.as_ref().ok().map(Reading::sense);
    results
        .reduce(|best, next| if sense(&next) > sense(&best) { next } else { best })
        .expect("there are several")
}

/// The reading that makes most sense. If there is none, the one that got farthest says why.
pub(super) fn choose(
    results: impl IntoIterator<Item = Result<Reading, Refusal>>,
) -> Result<Reading, Refusal> {
    let (mut readings, mut refusals) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(reading) => readings.push((reading.sense(), reading)),
            Err(refusal) => refusals.push(refusal),
        }
    }
    let best = readings.iter().map(|(sense, _)| *sense).max();
    // A reading that takes every line for a heading has not read it.
    if best <= Some(Sense::Nothing) && !refusals.is_empty() {
        let farthest = refusals.into_iter().rev().max_by_key(|refusal| refusal.range.start);
        return Err(farthest.expect("there is one"));
    }
    readings.retain(|(sense, _)| Some(*sense) == best);
    readings.sort_by_key(|(_, reading)| !reading.is_usual);
    let mut readings = readings.into_iter().map(|(_, reading)| reading);
    let first = readings.next().expect("each form has a reading or a refusal");
    match readings.find(|other| other.bytes != first.bytes && (other.is_usual || !first.is_usual)) {
        None => Ok(first),
        Some(second) => {
            let from = first
                .bytes
                .iter()
                .zip(&second.bytes)
                .take_while(|(one, other)| one == other)
                .count();
            let name = |reading: &Reading| {
                let bytes: Vec<_> = reading
                    .bytes
                    .iter()
                    .skip(from)
                    .take(4)
                    .map(|byte| format!("{byte:02x}"))
                    .collect();
                format!("{} ({})", reading.name, bytes.join(" "))
            };
            let message = format!(
                "this can be read as {} or as {}, which differ from byte {from}; write it as hex, with a space after each byte",
                name(&first),
                name(&second)
            );
            Err(Refusal { range: first.place, message })
        }
    }
}
