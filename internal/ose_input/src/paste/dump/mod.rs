//! Dumps whose lines start with an offset: from `xxd`, `hexdump`, `od`, tcpdump, Wireshark and the like.

mod offset;
mod row;
mod start;

use ose_validate::likeness::Likeness;

use self::offset::Offset;
pub(super) use self::start::first_row;
use super::numbers::Radix;
use super::prose::{has_many_bytes, is_heading, is_remark, is_ruler};
use super::reading::{Reading, Tie, best};
use super::{Line, Refusal, lines};
use crate::limits::MAX_INPUT_LEN;

struct Dump<'t> {
    radix: Radix,
    offset_radix: u32,
    reading: Reading,
    packet: Option<Start<'t>>,
    last_row_len: usize,
    /// A `*`, which stands for repeats of the last row.
    repeat: Option<Line<'t>>,
}

/// The first row of a packet.
#[derive(Clone, Copy)]
struct Start<'t> {
    line: Line<'t>,
    offset: usize,
    /// In the reading's bytes.
    index: usize,
}

/// `first` is the dump's first line in `text`.
pub(super) fn read(text: &str, first: Line<'_>, radix: Radix) -> Result<Reading, Refusal> {
    let style = Offset::of(first.text).expect("a dump starts with an offset");
    let is_alone = lines(text).all(|line| line.start <= first.start || is_remark(line.text));
    if is_alone && style.is_doubtful() {
        let why = "this could be an offset or the first bytes; put `:` after an offset, or space all bytes alike";
        return Err(first.refuse(style.word, why));
    }
    best(style.radixes().into_iter().map(|offset_radix| {
        let reading = Reading::new(radix.name(), radix == Radix::Hex);
        Dump { radix, offset_radix, reading, packet: None, last_row_len: 0, repeat: None }
            .read(text, first, &style)
    }))
}

impl<'t> Dump<'t> {
    fn read(
        mut self,
        text: &'t str,
        first: Line<'_>,
        style: &Offset<'_>,
    ) -> Result<Reading, Refusal> {
        // tshark dumps again what it has put together from several frames.
        let (mut is_copy, mut is_in_rows) = (false, false);
        for line in lines(text) {
            // Between two dumps, a line of a report can start with a number too.
            let is_meant = |offset: &Offset<'_>| {
                is_in_rows || line.start == first.start || row::is_row(offset.rest)
            };
            let offset = Offset::of(line.text).filter(|offset| {
                line.start >= first.start && offset.is_like(style) && is_meant(offset)
            });
            let is_report = line.start < first.start
                || is_heading(line.text)
                || (!is_in_rows && !has_many_bytes(line.text));
            is_in_rows = offset.is_some() || line.text == "*";
            match offset {
                Some(_) if is_copy => {}
                Some(offset) => self.row(line, offset)?,
                None if line.text == "*" => self.repeat = Some(line),
                None if line.text.is_empty() => is_copy = false,
                None if is_remark(line.text) => {}
                None if is_report || is_ruler(line.text) => {
                    self.reading.headings += 1;
                    is_copy = line.text.starts_with("Reassembled ");
                }
                None => {
                    return Err(line.refuse(
                        line.text,
                        "expected an offset and bytes, as on the dump's first line",
                    ));
                }
            }
        }
        if let Some(star) = self.repeat {
            return Err(star.refuse(
                star.text,
                "the dump ends after `*`, so it does not say how often the line repeats",
            ));
        }
        self.end_packet();
        Ok(self.reading)
    }

    fn row(&mut self, line: Line<'t>, offset: Offset<'t>) -> Result<(), Refusal> {
        let row = row::read(offset.rest, self.radix)
            .map_err(|piece| line.refuse(piece, self.radix.why_not(piece)))?;
        // Plain `hexdump` and `od` print words in the host's order, and so does `xxd -e`.
        let has_words = offset.rest.split_whitespace().next().is_some_and(|word| word.len() > 2);
        self.reading.is_usual &= !(has_words && (row.is_contradicted || offset.is_of_od()));

        let value = offset
            .value(self.offset_radix)
            .ok_or_else(|| line.refuse(offset.word, "expected an offset"))?;
        self.reach(value, &row.bytes).map_err(|why| line.refuse(offset.word, why))?;
        self.packet.get_or_insert(Start { line, offset: value, index: self.reading.bytes.len() });
        self.last_row_len = row.bytes.len();
        self.reading.bytes.extend(row.bytes);
        Ok(())
    }

    /// Makes the packet so far agree with the `offset` of `row`, or ends it if that starts another.
    fn reach(&mut self, offset: usize, row: &[u8]) -> Result<(), String> {
        let Some(start) = self.packet else { return Ok(()) };
        let len = self.reading.bytes.len() - start.index;
        match offset.checked_sub(start.offset) {
            Some(position) if self.repeat.take().is_some() && position > len => {
                self.repeat_row(position - len)?
            }
            Some(position) if position == len && len > 0 => {}
            // The last word was filled up with zeros.
            Some(position @ 1..)
                if row.is_empty()
                    && self
                        .reading
                        .bytes
                        .get(start.index + position..)
                        .is_some_and(|rest| [0; 7].starts_with(rest)) =>
            {
                self.reading.bytes.truncate(start.index + position);
            }
            position
                if offset == 0
                    || position == Some(0)
                    || (row.len() >= 4
                        && Likeness::Start.holds_of(row)
                        && position < Some(len)) =>
            {
                self.end_packet()
            }
            _ => {
                return Err(format!(
                    "{len} bytes come before this offset, so a line is missing or spoilt"
                ));
            }
        }
        Ok(())
    }

    fn repeat_row(&mut self, len: usize) -> Result<(), String> {
        let bytes = &mut self.reading.bytes;
        if bytes.len().saturating_add(len) > MAX_INPUT_LEN {
            return Err(format!("the dump passes the limit of {} MiB", MAX_INPUT_LEN >> 20));
        }
        if !len.is_multiple_of(self.last_row_len) {
            return Err("no number of repeats of the line before `*` reaches this offset".into());
        }
        let repeats = bytes[bytes.len() - self.last_row_len..].repeat(len / self.last_row_len);
        bytes.extend(repeats);
        Ok(())
    }

    fn end_packet(&mut self) {
        if let Some(Start { line, offset, .. }) =
            self.packet.take().filter(|start| start.index < self.reading.bytes.len())
        {
            // An address in memory says nothing of where the packet starts.
            self.reading.end_row(line, Tie::Start(u16::try_from(offset).unwrap_or(0)));
        }
    }
}
