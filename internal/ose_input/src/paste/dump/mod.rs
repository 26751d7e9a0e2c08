//! Dumps whose lines start with an offset: from `xxd`, `hexdump`, `od`, tcpdump, Wireshark and the like.

mod offset;
mod row;

use ose_validate::likeness::Likeness;

use self::offset::Offset;
use super::Result;
use super::aside;
use super::radix::Radix;
use super::reading::{Joint, Reading, begins};
use super::tokens::Line;
use crate::limits::MAX_INPUT_LEN;

struct Dump<'r> {
    reading: &'r mut Reading,
    radix: Radix,
    offset_radix: u32,
    /// The offset of the packet's first row, and where that is in the reading's bytes.
    packet: Option<(usize, usize)>,
    /// A `*` has come, which stands for repeats of the last row.
    repeats: bool,
}

/// The index of the line on which a dump starts, if one does before any other bytes.
pub(super) fn first_row(lines: &[Line<'_>]) -> Option<usize> {
    let starts = |index: usize| {
        let next = lines[index + 1..].iter().take(2).find_map(|line| Offset::of(line.text));
        !aside::is_ruler(&lines[index])
            && Offset::of(lines[index].text).is_some_and(|first| first.starts_dump(next))
    };
    (0..lines.len())
        .find(|&index| starts(index) || has_bytes(&lines[index]))
        .filter(|&index| starts(index))
}

/// Whether a line has bytes, and is no part of a dissector's report, which is full of numbers.
fn has_bytes(line: &Line<'_>) -> bool {
    let is_byte = |index| aside::is_hex_byte(line, index);
    let is_of_bits =
        line.text.contains(" = ") || line.text.starts_with(['#', '/']) && !line.text.contains('\\');
    let has_list = aside::list_in(line, 0..line.len())
        .is_some_and(|list| list.contains([' ', ',']) || list == line.text);
    let starts_with_bytes = is_byte(0) && line.gap(0).is_empty() && (is_byte(1) || line.len() == 1);
    let has_any = has_list || starts_with_bytes || line.text.contains(r"\x00");
    has_any && !is_of_bits && !aside::is_ruler(line)
}

/// `lines[first]` starts the dump. Its offsets are in the first radix in which they agree with it.
pub(super) fn read(lines: &[Line<'_>], first: usize, radix: Radix) -> Result<Reading> {
    let style = Offset::of(lines[first].text).expect("a dump starts with an offset");
    if first + 1 == lines.len() && style.is_doubtful() {
        let why = "this could be an offset or the first bytes; put `:` after an offset, or space all bytes alike";
        return Err(lines[first].refuse(style.word, why));
    }
    let read = |offset_radix| {
        Reading::by(radix.name(), radix == Radix::Hex, |reading| {
            reading.has_left_out_text =
                lines[..first].iter().any(|line| !line.text.starts_with(['#', '/']));
            Dump { reading, radix, offset_radix, packet: None, repeats: false }
                .read(&lines[first..], &style)
        })
    };
    let [likeliest, others @ ..] = style.radixes();
    read(likeliest)
        .or_else(|refusal| others.into_iter().find_map(|radix| read(radix).ok()).ok_or(refusal))
}

impl Dump<'_> {
    fn read(&mut self, lines: &[Line<'_>], style: &Offset<'_>) -> Result<()> {
        // tshark dumps again what it has put together from several frames.
        let (mut is_copy, mut is_in_rows) = (false, true);
        for line in lines {
            // Between two dumps, a line of a report can start with a number too.
            let is_row =
                |offset: &Offset<'_>| is_in_rows || row::read(offset.rest, self.radix).is_ok();
            let offset =
                Offset::of(line.text).filter(|offset| offset.is_like(style) && is_row(offset));
            is_copy &= offset.is_some_and(|offset| !(offset.is_zero() && is_in_rows));
            is_in_rows = offset.is_some() || line.text == "*";
            match offset {
                _ if row::shows_characters(line.text, self.last_row()) => is_in_rows = true,
                Some(_) if is_copy => {}
                Some(offset) => self.row(line, offset)?,
                None if line.text == "*" => self.repeats = true,
                None if line.text.starts_with('#')
                    || line.text.starts_with("//")
                    || aside::is_ruler(line) => {}
                None if has_bytes(line) => {
                    let why = "expected an offset and bytes, as on the dump's first line";
                    return Err(line.refuse(line.text, why));
                }
                None if matches!(line.text, "..." | "…" | "[...]") => {
                    return Err(line.refuse(line.text, aside::ELLIPSIS));
                }
                None => {
                    self.reading.pass_over_report(line);
                    is_copy = line.text.starts_with("Reassembled ");
                }
            }
        }
        let star = lines.iter().rfind(|line| line.text == "*").filter(|_| self.repeats);
        let why = "the dump ends after `*`, so it does not say how often the line repeats";
        star.map_or(Ok(()), |star| Err(star.refuse(star.text, why)))
    }

    fn last_row(&self) -> &[u8] {
        self.reading.rows.last().map_or(&[], |row| &self.reading.bytes[row.bytes.clone()])
    }

    fn row(&mut self, line: &Line<'_>, offset: Offset<'_>) -> Result<()> {
        let row = row::read(offset.rest, self.radix)
            .map_err(|piece| line.refuse(piece, self.radix.why_not(piece)))?;
        // Plain `hexdump` and `od` print words in the host's order, and so does `xxd -e`.
        let has_words = offset.rest.split_whitespace().next().is_some_and(|word| word.len() > 2);
        self.reading.is_usual &= !(has_words && (row.is_contradicted || offset.is_of_od()));

        let refuse = |why: String| line.refuse(offset.word, why);
        let value = offset.value(self.offset_radix).ok_or_else(|| "expected an offset".into());
        let value = value.map_err(refuse)?;
        let joint = self.reach(value, &row.bytes).map_err(refuse)?;
        if matches!(joint, Joint::Start(start @ 1..) if start.is_multiple_of(16))
            && begins(&row.bytes)
        {
            self.reading.caveat =
                Some("its offsets start past 0, so it may be only a part of a packet");
        }
        if joint != Joint::Joined {
            self.packet = Some((value, self.reading.bytes.len()));
        }
        self.reading.add_row(line, line.text, &row.bytes, joint)
    }

    /// Makes the packet so far agree with the `offset` of `row`, or says that another starts there.
    fn reach(&mut self, offset: usize, row: &[u8]) -> Result<Joint, String> {
        // An address in memory says nothing of where the packet starts.
        let new = Joint::Start(u16::try_from(offset).unwrap_or(0));
        let Some((first_offset, start)) = self.packet else { return Ok(new) };
        let (width, Reading { bytes, rows, .. }) = (self.last_row().len(), &mut *self.reading);
        let len = bytes.len() - start;
        // The last word may have been filled up with zeros.
        let is_filler = |extra: usize| extra < width.min(8) && bytes.ends_with(&[0; 8][..extra]);
        let is_packet = || row.len() >= 4 && Likeness::Start.holds_of(row);
        match offset.checked_sub(first_offset) {
            Some(position) if std::mem::take(&mut self.repeats) && position > len => {
                if start.saturating_add(position) > MAX_INPUT_LEN {
                    return Err(format!(
                        "the dump passes the limit of {} MiB",
                        MAX_INPUT_LEN >> 20
                    ));
                }
                if !(position - len).is_multiple_of(width) {
                    let why = "no number of repeats of the line before `*` reaches this offset";
                    return Err(why.into());
                }
                bytes.extend(bytes[bytes.len() - width..].repeat((position - len) / width));
            }
            Some(position) if position == len && len > 0 => {}
            Some(end @ 1..) if row.is_empty() && len.checked_sub(end).is_some_and(is_filler) => {
                bytes.truncate(start + end)
            }
            position if !row.is_empty() && (offset == 0 || position == Some(0)) => return Ok(new),
            position if is_packet() && (first_offset > 0 || position < Some(len)) => {
                return Ok(new);
            }
            _ => {
                return Err(format!(
                    "{len} bytes come before this offset, so a line is missing or spoilt, or the dump is not of hex bytes"
                ));
            }
        }
        rows.iter_mut().next_back().into_iter().for_each(|row| row.bytes.end = bytes.len());
        Ok(Joint::Joined)
    }
}
