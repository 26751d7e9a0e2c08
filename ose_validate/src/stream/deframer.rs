//! The packets of a stream that comes a piece at a time. It holds only the unfinished one.

use alloc::vec::Vec;

use super::{Arrival, Damage, Frame, Frames, Framing};
use crate::limits::MAX_INPUT_LEN;
use crate::slip::SLIP_END;
use crate::walk::Span;

/// Takes a stream's bytes, and gives its packets as they become whole.
#[derive(Debug)]
pub struct Deframer {
    framing: Framing,
    buffer: Vec<u8>,
    /// How much of the buffer has been given out, and how much of the rest has no SLIP end.
    taken: usize,
    searched: usize,
    /// Where the rest of the buffer starts in the stream.
    offset: usize,
    count: usize,
    /// After an impossible size, nothing says where the next packet starts.
    is_lost: bool,
}

impl Deframer {
    /// At the start of a stream.
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            buffer: Vec::new(),
            taken: 0,
            searched: 0,
            offset: 0,
            count: 0,
            is_lost: false,
        }
    }

    /// Appends the stream's next bytes.
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..core::mem::take(&mut self.taken));
        self.buffer.extend_from_slice(bytes);
    }

    /// Whether an impossible size has left it with no way to find the next packet.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    fn held(&self) -> usize {
        self.rest().len()
    }

    /// The next packet, if it is whole.
    pub fn pop(&mut self) -> Option<Arrival<'static>> {
        let len = match self.framing {
            _ if self.is_lost => self.held(),
            Framing::Size => match Span::new(self.rest()).size()? {
                size if size > MAX_INPUT_LEN => self.held(),
                size => Some(4 + size).filter(|&len| len <= self.held())?,
            },
            Framing::Slip => {
                self.advance(self.rest().iter().take_while(|&&byte| byte == SLIP_END).count());
                let unsearched = Span::new(self.rest()).after(self.searched);
                let end = unsearched.bytes.iter().position(|&byte| byte == SLIP_END);
                self.searched += end.unwrap_or(unsearched.len());
                match end {
                    Some(_) => self.searched + 1,
                    None if self.held() > MAX_INPUT_LEN => self.held(),
                    None => return None,
                }
            }
        };
        self.take(len)
    }

    /// What is left when the stream ends. Call it once [`pop`](Self::pop) has no more.
    pub fn finish(&mut self) -> Option<Arrival<'static>> {
        self.take(self.held())
    }

    fn rest(&self) -> &[u8] {
        self.buffer.get(self.taken..).unwrap_or_default()
    }

    fn advance(&mut self, len: usize) {
        (self.taken, self.offset) = (self.taken + len, self.offset + len);
    }

    fn take(&mut self, len: usize) -> Option<Arrival<'static>> {
        let has_double_ends = self.offset == 0 && has_double_ends(self.rest());
        let (start, framing) = (self.offset, self.framing);
        let bytes = self.buffer.get_mut(self.taken..self.taken + len).filter(|_| len > 0)?;
        let mut frame = match self.is_lost {
            true => Frame { number: 0, offset: 0, bytes, is_broken: true },
            false => Frames::new(bytes, framing).next()?,
        };
        self.count += frame.number;
        (frame.number, frame.offset) = (self.count, start + frame.offset);
        let Arrival { number, bytes, origin, damage } =
            Arrival::of_frame(&frame, framing, has_double_ends);
        let damage = match damage {
            _ if self.is_lost => Some(Damage::AfterBreak),
            Some(Damage::Broken(Framing::Slip)) if len > MAX_INPUT_LEN => Some(Damage::TooLong),
            other => other,
        };
        self.is_lost |= matches!(damage, Some(Damage::Broken(Framing::Size) | Damage::TooLong));
        let arrival = Arrival { number, bytes: bytes.into_owned().into(), origin, damage };
        self.advance(len);
        self.searched = 0;
        Some(arrival)
    }
}

/// Whether the first SLIP end of `stream` is followed by another.
pub(super) fn has_double_ends(stream: &[u8]) -> bool {
    stream.iter().skip_while(|&&byte| byte != SLIP_END).nth(1) == Some(&SLIP_END)
}
