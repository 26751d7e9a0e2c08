//! The packets of a stream that is all in memory.

use crate::Framing;
use crate::slip::{SLIP_END, bad_escape, unescape};
use crate::walk::Span;

/// One packet of a stream.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// From 1, as capture tools count.
    pub number: usize,
    /// Where the packet starts in the stream.
    pub offset: usize,
    /// The packet, without its framing.
    pub bytes: &'a [u8],
    /// The framing is broken, and `bytes` are as the stream has them, size word and all.
    pub is_broken: bool,
}

/// The packets of a stream. SLIP is decoded in place, so that no copy is needed.
#[derive(Debug)]
pub struct Frames<'a> {
    rest: &'a mut [u8],
    offset: usize,
    count: usize,
    framing: Framing,
}

impl<'a> Frames<'a> {
    /// The packets of `stream`, which SLIP leaves overwritten.
    pub fn new(stream: &'a mut [u8], framing: Framing) -> Self {
        Self { rest: stream, offset: 0, count: 0, framing }
    }

    fn take(&mut self, len: usize) -> &'a mut [u8] {
        let len = len.min(self.rest.len());
        self.offset += len;
        self.rest.split_off_mut(..len).unwrap_or_default()
    }

    fn frame(&mut self, offset: usize, bytes: &'a [u8], is_broken: bool) -> Frame<'a> {
        self.count += 1;
        Frame { number: self.count, offset, bytes, is_broken }
    }

    fn sized(&mut self) -> Frame<'a> {
        let size = Span::new(self.rest).size().filter(|&size| size <= self.rest.len() - 4);
        if size.is_some() {
            self.take(4);
        }
        let (offset, bytes) = (self.offset, self.take(size.unwrap_or(usize::MAX)));
        self.frame(offset, bytes, size.is_none())
    }

    fn slipped(&mut self) -> Frame<'a> {
        let len = self.rest.iter().position(|&byte| byte == SLIP_END);
        let (offset, bytes) = (self.offset, self.take(len.unwrap_or(usize::MAX)));
        if len.is_none() || bad_escape(bytes).is_some() {
            return self.frame(offset, bytes, true);
        }
        let decoded = unescape(bytes);
        self.frame(offset, decoded, false)
    }
}

impl<'a> Iterator for Frames<'a> {
    type Item = Frame<'a>;

    fn next(&mut self) -> Option<Frame<'a>> {
        if self.framing == Framing::Slip {
            self.take(self.rest.iter().take_while(|&&byte| byte == SLIP_END).count());
        }
        (!self.rest.is_empty()).then(|| match self.framing {
            Framing::Size => self.sized(),
            Framing::Slip => self.slipped(),
        })
    }
}
