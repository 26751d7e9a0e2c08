//! The packets of one TCP stream, whose framing it must first recognise.

use std::collections::VecDeque;

use ose_validate::Framing;
use ose_validate::likeness::{Envelope, Likeness};
use ose_validate::slip::SLIP_END;
use ose_validate::stream::{Arrival, Damage, Deframer, Origin};

use super::{Ready, stand_in};
use crate::limits::{FRAMING_SEARCH_LEN, FRAMING_SEARCH_SEGMENTS};

pub(crate) struct Stream {
    state: Phase,
    /// Whether a packet is known to start where the search began.
    is_at_start: bool,
    is_osc: bool,
    /// How many bytes the search has let go.
    passed: u64,
    /// The first loss from before it was known to be OSC.
    unreported: Option<Arrival<'static>>,
    last: Origin,
}

enum Phase {
    Searching(VecDeque<(Vec<u8>, Origin)>),
    Framed(Deframer),
    /// Each segment is a packet, as some devices send them.
    Unframed,
}

impl Stream {
    /// `is_at_start` if its first byte is still to come.
    pub fn new(is_at_start: bool) -> Self {
        Self {
            state: Phase::Searching(VecDeque::new()),
            is_at_start,
            is_osc: false,
            passed: 0,
            unreported: None,
            last: Origin::default(),
        }
    }

    pub fn is_osc(&self) -> bool {
        self.is_osc
    }

    /// Says that it is OSC whatever it looks like, so that none of it goes unreported.
    pub fn expect_osc(&mut self) {
        self.is_osc = true;
    }

    pub fn push(&mut self, bytes: Vec<u8>, origin: Origin, ready: &mut Ready) {
        self.last = origin;
        match &mut self.state {
            Phase::Searching(segments) => {
                segments.push_back((bytes, origin));
                self.search(false, ready);
            }
            Phase::Unframed => {
                ready.push_back(Arrival { number: 0, bytes: bytes.into(), origin, damage: None })
            }
            Phase::Framed(deframer) => {
                deframer.push(&bytes);
                ready.extend(std::iter::from_fn(|| deframer.pop()).map(
                    |packet| match packet.damage {
                        Some(Damage::Tail(_)) if !self.is_at_start => {
                            stand_in(Damage::Unplaced(packet.bytes.len() as u64), origin)
                        }
                        Some(Damage::Tail(_)) => Arrival { origin, damage: None, ..packet },
                        _ => Arrival { origin, ..packet },
                    },
                ));
                // After an impossible size, the next segment that starts with a packet is the way back in.
                if deframer.is_lost() {
                    (self.state, self.is_at_start) = (Phase::Searching(VecDeque::new()), false);
                }
            }
        }
    }

    /// The sender has been silent for a while, so what starts no frame is a packet as it is.
    pub fn pause(&mut self, ready: &mut Ready) {
        if matches!(&self.state, Phase::Searching(segments) if segments.front().is_some_and(|(first, _)| !matches!(first[..], [0 | SLIP_END, ..])))
        {
            self.search(true, ready);
        }
    }

    /// Bytes are missing here, so the packet that they were in is lost.
    pub(super) fn interrupt(&mut self, damage: Damage, origin: Origin, ready: &mut Ready) {
        self.search(true, ready);
        if self.is_osc {
            ready.push_back(stand_in(damage, origin));
        } else {
            self.unreported.get_or_insert(stand_in(damage, origin));
        }
        (self.state, self.is_at_start, self.passed) = (Phase::Searching(VecDeque::new()), false, 0);
    }

    /// `is_closed` if the sender ended it, and not just the capture.
    pub fn finish(&mut self, is_closed: bool, ready: &mut Ready) {
        self.search(true, ready);
        if let Phase::Framed(deframer) = &mut self.state {
            ready.extend(deframer.finish().map(|packet| {
                let damage = if is_closed { packet.damage } else { Some(Damage::Unfinished) };
                Arrival { origin: self.last, damage, ..packet }
            }));
        }
    }

    /// Looks for a packet at the start of each waiting segment. If `is_last`, no more will come.
    fn search(&mut self, is_last: bool, ready: &mut Ready) {
        let Phase::Searching(segments) = &mut self.state else { return };
        let joined: Vec<u8> = segments.iter().flat_map(|(bytes, _)| bytes).copied().collect();
        // Where the capture has no start of a packet at the start of a segment, one is made.
        let is_adrift = (!self.is_at_start || self.passed > 0)
            && (is_last || joined.len() > FRAMING_SEARCH_LEN);
        if let Some(start) =
            is_adrift.then(|| first_sized(&joined)).flatten().filter(|&start| start > 0)
        {
            let (before, rest) = joined.split_at(start);
            *segments = [before, rest].map(|bytes| (bytes.to_vec(), self.last)).into();
        }
        // On a port that is OSC's, any bytes will do inside the frames.
        let is_final = is_last || joined.len() > FRAMING_SEARCH_LEN;
        let least = match () {
            () if is_last && self.is_osc && self.is_at_start => Likeness::Assumed,
            () if is_final && self.passed == 0 => Likeness::Name,
            () => Likeness::Plain,
        };
        let is_sized = |bytes, least| Envelope::framing(bytes, least) == Some(Framing::Size);
        let mut starts = segments
            .iter()
            .scan(0, |at, (bytes, _)| Some(std::mem::replace(at, *at + bytes.len())));
        let (first_len, sized) =
            (segments.front().map_or(0, |(bytes, _)| bytes.len()), Envelope::Framed(Framing::Size));
        let first = is_sized(&joined, least).then_some(sized).or_else(|| {
            first_envelope(
                &joined,
                first_len,
                is_final,
                if self.is_at_start { least.max(Likeness::Name) } else { Likeness::Plain },
            )
        });
        let later =
            || Some((starts.position(|start| is_sized(&joined[start..], Likeness::Plain))?, sized));
        let found = first.map(|envelope| (0, envelope)).or_else(later);

        let is_full = |segments: &VecDeque<_>, len| {
            is_last || len > FRAMING_SEARCH_LEN || segments.len() > FRAMING_SEARCH_SEGMENTS
        };
        let (mut len, mut before) = (joined.len(), found.as_ref().map(|(index, _)| *index));
        while before.map_or_else(|| is_full(segments, len), |left| left > 0) {
            let Some((bytes, origin)) = segments.pop_front() else { break };
            (len, before) = (len - bytes.len(), before.map(|left| left - 1));
            if self.is_at_start && self.passed == 0 && (self.is_osc || found.is_some()) {
                ready.push_back(Arrival { number: 0, bytes: bytes.into(), origin, damage: None });
            } else {
                self.passed += bytes.len() as u64;
            }
        }
        self.is_osc |= found.is_some();
        ready.extend(self.unreported.take_if(|_| self.is_osc));
        if self.is_osc && self.passed > 0 && (found.is_some() || is_last) {
            let origin = segments.front().map_or(self.last, |(_, origin)| *origin);
            ready.push_back(stand_in(Damage::Unplaced(std::mem::take(&mut self.passed)), origin));
        }
        if let Some((_, envelope)) = found {
            let segments = std::mem::take(segments);
            self.state = match envelope {
                Envelope::Framed(framing) => Phase::Framed(Deframer::new(framing)),
                Envelope::Bare | Envelope::SwappedSize => Phase::Unframed,
            };
            segments.into_iter().for_each(|(bytes, origin)| self.push(bytes, origin, ready));
        }
    }
}

/// That of `bytes`, whose first segment has `segment_len` of them. Until another packet follows, the
/// end of a SLIP frame could be in the next segment, so that is waited for unless `is_final`.
fn first_envelope(
    bytes: &[u8],
    segment_len: usize,
    is_final: bool,
    least: Likeness,
) -> Option<Envelope> {
    let (segment, later) = bytes.split_at(segment_len);
    let is_followed = Likeness::Plain.holds_of(later);
    // A float can hold SLIP's end by chance.
    let envelope = Envelope::of(
        if is_followed && Likeness::Valid.holds_of(segment) { segment } else { bytes },
        least,
    )?;
    (is_final || is_followed || matches!(envelope, Envelope::Framed(_))).then_some(envelope)
}

/// Where the first valid packet lies behind its size.
fn first_sized(bytes: &[u8]) -> Option<usize> {
    let is_frame = |&start: &usize| match bytes[start..] {
        [0, 0, high, low, b'/' | b'#', ..] => bytes[start + 4..]
            .get(..u16::from_be_bytes([high, low]).into())
            .is_some_and(|packet| Likeness::Valid.holds_of(packet)),
        _ => false,
    };
    (0..bytes.len()).find(is_frame)
}
