//! Which rows of a paste are one packet.

use ose_validate::likeness::Likeness;

use super::reading::{Joint, Reading, Row};
use super::{Extent, Pasted, Refusal, Result};
use crate::capture::Link;

/// The longest packet that is checked for being whole at the end of each of its lines, and how many
/// more lines are tried for its end.
const MAX_CHECKED_LEN: usize = 8 << 10;
const MAX_ROWS_AHEAD: usize = 64;

/// Ethernet pads a shorter frame.
const SHORTEST_FRAME: usize = 60;

enum Boundary {
    None,
    NewPacket,
    Doubtful,
}

pub(super) fn of(reading: &Reading, extent: Extent) -> Result<Vec<Pasted>> {
    let (mut packets, mut first) = (Vec::<Pasted>::new(), 0);
    for (index, row) in reading.rows.iter().enumerate() {
        let boundary = match row.joint {
            _ if index == 0 => Boundary::NewPacket,
            Joint::Joined => Boundary::None,
            _ if extent != Extent::AnyPackets => Boundary::None,
            Joint::Start(_) => Boundary::NewPacket,
            Joint::Bare | Joint::Labelled => {
                boundary(&reading.bytes, &reading.rows[first..index], &reading.rows[index..])
            }
        };
        let bytes = &reading.bytes[row.bytes.clone()];
        match (boundary, packets.last_mut()) {
            (Boundary::None, Some(packet)) => packet.bytes.extend(bytes),
            (Boundary::Doubtful, _) => {
                let message = "this could be another packet, or more of the one before it; say which with `--framing \
                               lines` or `--framing none`";
                return Err(Refusal::firm(row.text.clone(), message));
            }
            _ => {
                let start = if let Joint::Start(start) = row.joint { start.into() } else { 0 };
                packets.push(Pasted { bytes: bytes.into(), line: row.line, start });
                first = index;
            }
        }
    }
    Ok(packets)
}

/// What lies between the `earlier` rows, which are one packet, and the `later` ones.
fn boundary(bytes: &[u8], earlier: &[Row], later: &[Row]) -> Boundary {
    let (start, row) = (earlier[0].bytes.start, &later[0]);
    let (packet, own) = (&bytes[start..row.bytes.start], &bytes[row.bytes.clone()]);
    let onward = &bytes[row.bytes.start..bytes.len().min(row.bytes.start + MAX_CHECKED_LEN)];
    let (is_checked, is_labelled) = (packet.len() <= MAX_CHECKED_LEN, row.joint == Joint::Labelled);
    if let Some(end) = is_checked.then(|| Link::end_of_guessed(packet)).flatten() {
        let is_over = packet.len() >= end
            && (Link::guess(onward).is_some() || packet.len() >= SHORTEST_FRAME + 4);
        return if is_over { Boundary::NewPacket } else { Boundary::None };
    }

    // A program that wraps lines fills each to one of a few widths.
    let width = earlier[0].bytes.len();
    let is_usual_width = matches!(width, 1 | 8 | 16 | 32)
        || (!is_labelled && (matches!(width, 4 | 30) || earlier.len() > 1));
    let is_wrapped =
        is_usual_width && earlier[earlier.len() - 1].bytes.len() == width && own.len() <= width;
    let is_whole =
        |packet: &[u8]| is_checked && packet.contains(&b',') && Likeness::Valid.holds_of(packet);
    let ends = || later.iter().take(MAX_ROWS_AHEAD).map(|row| row.bytes.end);
    let checked_ends = || ends().take_while(|end| end - start <= MAX_CHECKED_LEN);
    let can_become_whole = || checked_ends().any(|end| is_whole(&bytes[start..end]));
    // In the middle of an address, its rest looks like a message too.
    let is_plain = Likeness::Plain.holds_of(onward)
        && (onward[0] == b'#' || onward.contains(&b','))
        && packet.iter().take(MAX_CHECKED_LEN).any(|&byte| byte == 0);
    let starts = match onward {
        [b'/' | b'#', ..] => is_plain || (own.len() >= 4 && Likeness::Start.holds_of(onward)),
        _ => is_plain && is_whole(packet),
    };
    let is_set_apart =
        is_labelled && earlier.get(1).is_some_and(|second| second.joint == Joint::Bare);
    let is_element = packet.starts_with(b"#")
        && if starts {
            matches!(packet, [.., 0, 0, _, size] if size % 4 == 0)
                && !packet.ends_with(&[0, 0])
                && (is_wrapped || packet.len().is_multiple_of(4))
        } else {
            onward.starts_with(&[0, 0])
        };

    let is_before_packet =
        || later.get(1).is_some_and(|next| Likeness::Plain.holds_of(&bytes[next.bytes.clone()]));
    match (starts, is_wrapped) {
        (true, _) if is_whole(packet) => Boundary::NewPacket,
        // Between two packets, a line as long as a message is more likely a third than a tail.
        (false, _)
            if is_whole(packet) && !is_element && own.contains(&b',') && is_before_packet() =>
        {
            Boundary::NewPacket
        }
        _ if is_element && (is_wrapped || !is_labelled) => Boundary::None,
        (false, true) => Boundary::None,
        (false, false) if !is_labelled => Boundary::None,
        (true, true) if !is_labelled && !is_plain => Boundary::None,
        _ if can_become_whole() => Boundary::Doubtful,
        (true, true) if !is_set_apart && (!is_plain || packet.starts_with(b"#")) => {
            Boundary::Doubtful
        }
        _ => Boundary::NewPacket,
    }
}
