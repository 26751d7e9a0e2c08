//! Which rows of a paste are one packet.

use ose_validate::likeness::Likeness;

use super::reading::{Reading, Row, Tie};
use super::{Count, Pasted, Refusal};
use crate::capture::Link;

/// The longest packet that is checked for being whole at the end of each of its lines.
const MAX_CHECKED_LEN: usize = 8 << 10;

/// Ethernet pads a shorter frame.
const SHORTEST_FRAME: usize = 60;

/// What the rows have in common.
struct Layout {
    /// The length of the first.
    width: usize,
    /// They look like one run of bytes that a program or a person has wrapped.
    is_wrapped: bool,
    most_start_packets: bool,
}

pub(super) fn packets(reading: &Reading, count: Count) -> Result<Vec<Pasted>, Refusal> {
    let (rows, is_whole) = (reading.rows.len(), Likeness::Valid.holds_of(&reading.bytes));
    let starts = reading
        .row_bytes()
        .filter(|row| starts_packet(row) || Likeness::Plain.holds_of(row))
        .count();
    let width = reading.row_bytes().next().map_or(0, <[u8]>::len);
    let layout = Layout {
        width,
        is_wrapped: is_wrapped(reading, width),
        most_start_packets: 2 * starts > rows,
    };
    let is_told = reading.rows.iter().skip(1).any(|row| matches!(row.tie, Tie::Start(_)));
    if count == Count::Any
        && rows > 1
        && is_whole
        && !layout.is_wrapped
        && !is_told
        && reading.row_bytes().all(starts_packet)
    {
        let message = format!(
            "these {rows} lines can be read as {rows} packets, since each starts like one, or as one packet; \
             say which with `--framing lines` or `--framing none`"
        );
        return Err(Refusal { range: reading.place.clone(), message });
    }
    let has_columns = reading.rows.iter().any(|row| row.tie == Tie::Column);
    let is_one_a_line = starts == rows
        && (!layout.is_wrapped
            || (!has_columns && reading.row_bytes().all(|row| Likeness::Valid.holds_of(row))));
    let is_one = count == Count::One || is_whole || (layout.is_wrapped && has_columns);

    let (mut packets, mut last_len) = (Vec::<Pasted>::new(), 0);
    for (row, bytes) in reading.rows.iter().zip(reading.row_bytes()) {
        let onward = &reading.bytes[row.end - bytes.len()..];
        let is_new = |last: &Pasted| match row.tie {
            Tie::Start(_) => count == Count::Any,
            _ => {
                !is_one && (is_one_a_line || layout.is_boundary(&last.bytes, last_len, row, onward))
            }
        };
        match packets.last_mut().filter(|last| !is_new(last)) {
            Some(last) => last.bytes.extend(bytes),
            None => {
                let start = if let Tie::Start(start) = row.tie { start.into() } else { 0 };
                packets.push(Pasted { bytes: bytes.into(), line: row.line, start });
            }
        }
        last_len = bytes.len();
    }
    Ok(packets)
}

fn starts_packet(bytes: &[u8]) -> bool {
    bytes.len() >= 4 && Likeness::Start.holds_of(bytes)
}

fn is_wrapped(reading: &Reading, width: usize) -> bool {
    let ties = || reading.rows.iter().skip(1).map(|row| row.tie);
    let is_spaced = ties().all(|tie| matches!(tie, Tie::Spaced | Tie::Column | Tie::Logged));
    let is_usual = matches!(width, 30 | 32) || (matches!(width, 4 | 8 | 16) && is_spaced);
    let mut shorter = reading.row_bytes().map(<[u8]>::len).skip_while(|&len| len == width);
    let is_even = shorter.next().is_none_or(|last| last < width) && shorter.next().is_none();
    ties().all(|tie| tie == Tie::Joined)
        || (is_usual && is_even && ties().all(|tie| tie != Tie::Gap))
}

impl Layout {
    /// Whether `row` starts another packet after `packet`, whose last row had `last_len` bytes.
    /// `onward` is all the bytes from its first on.
    fn is_boundary(&self, packet: &[u8], last_len: usize, row: &Row, onward: &[u8]) -> bool {
        let is_checked = packet.len() <= MAX_CHECKED_LEN;
        if let Some(end) = is_checked.then(|| Link::end_of_guessed(packet)).flatten() {
            let is_followed = Link::guess(onward).is_some();
            return packet.len() >= end
                && (is_followed || row.tie == Tie::Gap || packet.len() >= SHORTEST_FRAME + 4);
        }
        let is_whole = || is_checked && packet.contains(&b',') && Likeness::Valid.holds_of(packet);
        let (is_bundle, ends_in_size) =
            (packet.starts_with(b"#"), matches!(packet, [.., 0, 0, _, 1..=255]));
        let was_full = last_len == self.width && matches!(self.width, 1 | 4 | 8 | 16 | 30 | 32);
        let starts = starts_packet(onward) || Likeness::Plain.holds_of(onward);
        match row.tie {
            Tie::Joined => false,
            _ if starts && is_whole() => true,
            // An element follows its size, and a size follows an element.
            _ if is_bundle && (if starts { ends_in_size } else { onward.starts_with(&[0, 0]) }) => {
                false
            }
            Tie::Logged | Tie::Column if !was_full => true,
            Tie::Gap if starts => last_len >= 4 || starts_packet(onward),
            _ => self.most_start_packets && !self.is_wrapped && (starts || is_whole()),
        }
    }
}
