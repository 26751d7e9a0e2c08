//! One packet of any input, with where it came from.

use alloc::borrow::Cow;
use core::fmt::{self, Display, Formatter};
use core::net::SocketAddr;
use core::time::Duration;

use super::{Frame, Framing};
use crate::likeness::Likeness;
use crate::print::SizedNotation;
use crate::slip::{SLIP_END, SLIP_ESCAPE};

/// One packet of an input, or as much as the input has of it.
#[derive(Clone, Debug)]
pub struct Arrival<'a> {
    /// From 1.
    pub number: usize,
    /// With no framing, unless that is broken.
    pub bytes: Cow<'a, [u8]>,
    /// Where it came from.
    pub origin: Origin,
    /// What the input did to it.
    pub damage: Option<Damage>,
}

/// As much as the input says of where a packet came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// The input is just this packet.
    pub is_whole_input: bool,
    /// Where it starts in a stream, from which its findings' offsets then count.
    pub in_stream: Option<(Framing, usize)>,
    /// The line of a text that it starts on.
    pub line: Option<usize>,
    /// The frame of a capture that completed it.
    pub frame: Option<u64>,
    /// Since 1970.
    pub time: Option<Duration>,
    /// Who sent it.
    pub source: Option<SocketAddr>,
    /// To whom.
    pub destination: Option<SocketAddr>,
}

/// Why an [`Arrival`]'s bytes are not the packet that was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// Its framing is broken, and is still on it.
    Broken(Framing),
    /// It is no packet, but more of a stream whose size word was broken.
    AfterBreak,
    /// It passes the limit.
    TooLong,
    /// The input starts within it: at this offset, if that is known.
    Tail(Option<usize>),
    /// The capture kept only the start of this many bytes.
    Snapped(usize),
    /// This stands for so many bytes that the capture cut off a TCP segment.
    SegmentSnapped(usize),
    /// The capture has only its start.
    Unfinished,
    /// The capture file ends within a record, and this stands for that record.
    FileCut,
    /// This stands for so many bytes of a stream that the capture lacks.
    Gap(u64),
    /// This stands for so many bytes of a stream that lie before the start of any packet.
    Unplaced(u64),
    /// The capture lacks some of its fragments.
    Fragments,
    /// This stands for so many datagrams that were let go before their port looked like OSC's.
    Forgotten(u64),
    /// This stands for so many datagrams, up to the arrival's number, that a socket had no room for.
    Dropped(u64),
    /// This stands for a frame that may have held OSC.
    Unreadable(Obstacle),
    /// Its UDP header gives a length that the datagram cannot have.
    UdpLength {
        /// By that header.
        stated: usize,
        /// By IP's.
        sent: usize,
    },
}

/// What keeps a captured frame from being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The number of a link type that is not known.
    LinkType(u16),
    /// The capture cut it within its headers.
    SnapLength,
    /// That of Wi-Fi.
    Encryption,
    /// Wi-Fi has put several frames in one.
    Aggregation,
    /// Wi-Fi has cut a frame into several.
    Fragmentation,
    /// The radio that captured it says that it fails its check sequence.
    Corruption,
}

impl Damage {
    /// Whether it is one packet that has it, and the arrival does not stand for something else.
    pub fn is_of_a_packet(self) -> bool {
        !matches!(
            self,
            Self::AfterBreak
                | Self::FileCut
                | Self::SegmentSnapped(_)
                | Self::Gap(_)
                | Self::Unplaced(_)
                | Self::Forgotten(_)
                | Self::Dropped(_)
                | Self::Unreadable(_)
        )
    }
}

impl<'a> Arrival<'a> {
    /// An input that is just this packet.
    pub fn whole(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let origin = Origin { is_whole_input: true, ..Origin::default() };
        Self { number: 1, bytes: bytes.into(), origin, damage: None }
    }

    /// `None` if it stands for something that is not one packet.
    pub fn packet_number(&self) -> Option<usize> {
        self.damage.is_none_or(Damage::is_of_a_packet).then_some(self.number)
    }

    /// The same, with bytes of its own.
    pub fn into_owned(self) -> Arrival<'static> {
        Arrival { bytes: self.bytes.into_owned().into(), ..self }
    }

    /// `has_double_ends` says that the sender starts each SLIP frame with an end, too.
    pub(super) fn of_frame(frame: &Frame<'a>, framing: Framing, has_double_ends: bool) -> Self {
        let &Frame { number, offset, bytes, is_broken } = frame;
        let is_tail = framing == Framing::Slip
            && offset == 0
            && !Likeness::Valid.holds_of(bytes)
            && (has_double_ends || !Likeness::Start.holds_of(bytes));
        let damage =
            is_broken.then_some(Damage::Broken(framing)).or(is_tail.then_some(Damage::Tail(None)));
        let origin = Origin { in_stream: Some((framing, offset)), ..Origin::default() };
        Self { number, bytes: bytes.into(), origin, damage }
    }

    /// Where byte `index` of the packet lies in the input.
    pub(crate) fn place(&self, index: usize) -> usize {
        match self.origin.in_stream {
            Some((Framing::Slip, start)) if !matches!(self.damage, Some(Damage::Broken(_))) => {
                let before = self.bytes.iter().take(index);
                start
                    + index
                    + before.filter(|&&byte| byte == SLIP_END || byte == SLIP_ESCAPE).count()
            }
            Some((_, start)) => start + index,
            None => index,
        }
    }

    /// Notation for this part of a size-prefixed stream, with its size word.
    pub fn as_sized_notation(&self) -> impl Display {
        SizedNotation {
            bytes: &self.bytes,
            has_size_word: self.damage.is_some(),
            is_raw: self.damage == Some(Damage::AfterBreak),
        }
    }
}

/// Its name in a path: `packet 2 (frame 7)`.
impl Display for Arrival<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.origin {
            Origin { is_whole_input: true, .. } => Ok(()),
            _ if matches!(self.damage, Some(Damage::Dropped(_))) => {
                write!(f, "up to packet {}", self.number)
            }
            Origin { frame: Some(frame), .. } if self.packet_number().is_none() => {
                write!(f, "frame {frame}")
            }
            Origin { frame: Some(frame), .. } => {
                write!(f, "packet {} (frame {frame})", self.number)
            }
            Origin { line: Some(line), .. } => write!(f, "packet {} (line {line})", self.number),
            _ => write!(f, "packet {}", self.number),
        }
    }
}
