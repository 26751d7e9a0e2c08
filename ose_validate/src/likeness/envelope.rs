use core::iter::successors;

use super::Likeness;
use crate::slip::SLIP_END;
use crate::walk::{Span, is_faultless};
use crate::{Dialect, Framing};

/// How many frames are looked at, since the first may be malformed.
const FRAMES_TRIED: usize = 128;

/// What is around the OSC in some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Envelope {
    /// Nothing.
    Bare,
    /// The frames of a stream.
    Framed(Framing),
    /// A size in little-endian order, which is no framing of OSC's.
    SwappedSize,
}

impl Envelope {
    /// `None` unless the first packet has the likeness `least`, or a later one is plainly OSC. The
    /// bytes may be only the start of a stream.
    pub fn of(bytes: &[u8], least: Likeness) -> Option<Self> {
        // The start of a valid message can equal its length by chance, and a float can hold SLIP's end.
        if is_faultless(bytes, Dialect::Ose) {
            return least.holds_of(bytes).then_some(Self::Bare);
        }
        let first = least.max(Likeness::Start);
        let is_swapped = matches!(bytes, [_, _, 0, 0, packet @ ..] if first.holds_of(packet));
        Some(match () {
            () if is_sized(bytes, least) => Self::Framed(Framing::Size),
            () if is_slip(bytes, first) => Self::Framed(Framing::Slip),
            () if least.holds_of(bytes) => Self::Bare,
            () if is_swapped => Self::SwappedSize,
            () => return None,
        })
    }

    /// The framing of `bytes`, if they are a stream.
    pub fn framing(bytes: &[u8], least: Likeness) -> Option<Framing> {
        if let Self::Framed(framing) = Self::of(bytes, least)? { Some(framing) } else { None }
    }

    /// Whether `bytes` are just one packet behind its size.
    pub(crate) fn is_one_sized(bytes: Span<'_>) -> bool {
        bytes.size() == Some(bytes.after(4).len())
            && Self::framing(bytes.bytes, Likeness::Assumed) == Some(Framing::Size)
    }
}

fn is_sized(bytes: &[u8], least: Likeness) -> bool {
    let frames = || {
        successors(Some(Span::new(bytes)), |rest| {
            let mut after = rest.after(4);
            after.take(rest.size()?).map(|_| after)
        })
    };
    let holds = |(index, frame): (usize, Span<'_>)| {
        let level = if index == 0 { least.max(Likeness::Start) } else { Likeness::Plain };
        let packet = frame.after(4);
        let own = packet.first(frame.size().unwrap_or(0));
        frame.bytes.first() == Some(&0)
            && (level.holds_of(own.bytes)
                || (!own.is_empty() && Likeness::Plain.max(level).holds_of(packet.bytes)))
    };
    // A message whose address is an integer can add up by chance, so type tags in second place rule it out.
    let adds_up =
        || bytes.get(4).is_some_and(|&first| first != b',') && frames().any(Span::is_empty);
    frames().take(FRAMES_TRIED).enumerate().any(holds) || (least == Likeness::Assumed && adds_up())
}

fn is_slip(bytes: &[u8], first: Likeness) -> bool {
    let mut frames = bytes.split(|&byte| byte == SLIP_END).take(FRAMES_TRIED);
    let is_framed = match (frames.next(), bytes) {
        (_, [SLIP_END, ..]) => {
            frames.find(|frame| !frame.is_empty()).is_some_and(|frame| first.holds_of(frame))
        }
        (Some(frame), [.., SLIP_END]) if !bytes.len().is_multiple_of(4) => first.holds_of(frame),
        (Some(frame), [.., SLIP_END]) => Likeness::Valid.holds_of(frame),
        _ => false,
    };
    is_framed || frames.any(|frame| Likeness::Plain.holds_of(frame))
}

#[test]
fn framings_are_told_apart() {
    use Envelope::*;

    for (bytes, envelope) in [
        (&b"/a\0\0,f\0\0\0\0\0\xc0"[..], Some(Bare)),
        (b"/a\0\0,i\0\0", Some(Bare)),
        (b"\0\0\0\x09,i\0\0\0\0\0\x01\0", Some(Bare)),
        (b"\0\0\0\x08/a\0\0,", Some(Framed(Framing::Size))),
        (b"\0\0\0\x04oops\0\0\0\x08/a\0\0,\0\0\0", Some(Framed(Framing::Size))),
        (b"\x08\0\0\0/a\0\0,\0\0\0", Some(SwappedSize)),
        (b"/a\0\0,\0\0\0\xc0", Some(Framed(Framing::Slip))),
        (b"tail\xc0\xc0/a\0\0,\0\0\0", Some(Framed(Framing::Slip))),
        (b"\0\0\0\x04oops", None),
    ] {
        assert_eq!(Envelope::of(bytes, Likeness::Start), envelope, "{bytes:?}");
    }
    assert_eq!(Envelope::framing(b"\0\0\0\x04oops", Likeness::Assumed), Some(Framing::Size));
}
