//! The first difference between two streams of packets.

use alloc::string::{String, ToString};

use super::{Difference, Headline};
use crate::likeness::{Envelope, Likeness};
use crate::stream::{Arrival, Deframer};
use crate::walk::Span;
use crate::{Dialect, Framing};

/// The first packet that differs, is missing or is extra. `Err` is either side's own.
pub fn diff_streams<'a, E>(
    dialect: Dialect,
    mut expected: impl Iterator<Item = Result<Arrival<'a>, E>>,
    mut actual: impl Iterator<Item = Result<Arrival<'a>, E>>,
) -> Result<Option<Difference>, E> {
    let are_alike = |left: &Option<Arrival<'_>>, right: &Option<Arrival<'_>>| {
        left.as_ref()
            .zip(right.as_ref())
            .is_some_and(|(left, right)| left.bytes == right.bytes && left.damage == right.damage)
    };
    // Where the last packet that agreed ends.
    let mut end = 0;
    let (left, right) = loop {
        let (left, right) = (expected.next().transpose()?, actual.next().transpose()?);
        if !are_alike(&left, &right) {
            break (left, right);
        }
        end = right.map_or(0, |right| {
            right.origin.in_stream.map_or(0, |_| right.place(right.bytes.len()))
        });
    };
    let (next_left, next_right) = (expected.next().transpose()?, actual.next().transpose()?);
    // In a run of equal packets, one that is altered is followed by the one that it should be.
    let is_shifted = !are_alike(&next_left, &next_right);
    let is_missing = right.is_none() || (is_shifted && are_alike(&next_left, &right));
    let is_extra = left.is_none() || (is_shifted && are_alike(&left, &next_right));
    let name = |arrival: &Arrival<'_>| {
        if arrival.origin.is_whole_input { "packet 1".into() } else { arrival.to_string() }
    };
    let start = right.as_ref().map_or(end, |right| right.place(0));
    let difference = match (&left, &right) {
        (Some(left), _) if is_missing => lone(name(left), &left.bytes, &[], " is missing"),
        (_, Some(right)) if is_extra => lone(name(right), &[], &right.bytes, " is not expected"),
        (Some(left), Some(right)) => Difference::between(
            Span::new(&left.bytes),
            Span::new(&right.bytes),
            &name(right),
            dialect,
        )
        .unwrap_or_else(|| {
            lone(name(right), &left.bytes, &right.bytes, " is whole on only one side")
        }),
        _ => return Ok(None),
    };
    Ok(Some(difference.starting_at(start)))
}

fn lone(path: String, expected: &[u8], actual: &[u8], verdict: &str) -> Difference {
    let (expected, actual) = (Span::new(expected), Span::new(actual));
    Difference::at(Headline::packets(path, expected, actual, verdict), expected, actual)
}

/// The difference packet by packet, if `expected` is plainly a stream and `actual` is framed alike.
pub(super) fn of_bytes(dialect: Dialect, expected: &[u8], actual: &[u8]) -> Option<Difference> {
    let framing_of = |bytes| Envelope::framing(bytes, Likeness::Start);
    let framing = framing_of(expected)
        .filter(|&framing| expected != actual && framing_of(actual) == Some(framing))?;
    // One packet behind its size word is compared as a packet.
    let has_several =
        |stream| packets(stream, framing).nth(1).is_some_and(|second| second.damage.is_none());
    if framing == Framing::Size && !has_several(expected) && !has_several(actual) {
        return None;
    }
    let side = |stream| packets(stream, framing).map(Ok::<_, core::convert::Infallible>);
    diff_streams(dialect, side(expected), side(actual)).ok()?
}

fn packets(stream: &[u8], framing: Framing) -> impl Iterator<Item = Arrival<'static>> {
    let (mut deframer, mut pieces) = (Deframer::new(framing), stream.chunks(1 << 16));
    core::iter::from_fn(move || {
        loop {
            if let Some(packet) = deframer.pop() {
                return Some(packet);
            }
            let Some(piece) = pieces.next() else { return deframer.finish() };
            deframer.push(piece);
        }
    })
}
