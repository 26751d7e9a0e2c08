//! Streams of packets: size-prefixed, as on TCP, or SLIP-encoded (RFC 1055), as on a serial line.

use alloc::format;
use alloc::string::String;

use crate::explain::{Reporter, bad_size};
use crate::hint::SLIP_END;
use crate::print::SizedNotation;
use crate::walk::{Span, Walker, is_faultless};
use crate::{Dialect, Report, Rule};

const SLIP_ESCAPE: u8 = 0xdb;
const SLIP_ESCAPED_END: u8 = 0xdc;
const SLIP_ESCAPED_ESCAPE: u8 = 0xdd;

/// How a stream is cut into packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// Each packet follows its size, as on TCP.
    Size,
    /// SLIP, as on a serial line.
    Slip,
}

/// One packet of a stream.
#[derive(Debug)]
pub struct Frame<'a> {
    /// From 1, as capture tools count.
    pub number: usize,
    /// Where the packet starts in the stream.
    pub offset: usize,
    /// The packet, without its framing.
    pub bytes: &'a [u8],
    /// The framing is broken, and `bytes` are as the stream has them, size word and all.
    pub is_broken: bool,
    framing: Framing,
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
        Frame { number: self.count, offset, bytes, is_broken, framing: self.framing }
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

fn bad_escape(frame: &[u8]) -> Option<usize> {
    frame.iter().enumerate().position(|(index, &byte)| {
        byte == SLIP_ESCAPE
            && !matches!(frame.get(index + 1), Some(&(SLIP_ESCAPED_END | SLIP_ESCAPED_ESCAPE)))
    })
}

fn unescape(frame: &mut [u8]) -> &[u8] {
    let cells = core::cell::Cell::from_mut(frame).as_slice_of_cells();
    let mut escaped = cells.iter().map(core::cell::Cell::get);
    let mut len = 0;
    for cell in cells {
        cell.set(match escaped.next() {
            Some(SLIP_ESCAPE) if escaped.next() == Some(SLIP_ESCAPED_END) => SLIP_END,
            Some(byte) => byte,
            None => break,
        });
        len += 1;
    }
    frame.get(..len).unwrap_or_default()
}

impl Frame<'_> {
    /// Notation for this part of a size-prefixed stream, with its size word.
    pub fn as_sized_notation(&self) -> impl core::fmt::Display {
        SizedNotation { bytes: self.bytes, has_size_word: self.is_broken }
    }

    /// Where byte `index` of the packet lies in the stream.
    fn stream_offset(&self, index: usize) -> usize {
        let before = self.bytes.iter().take(if self.framing == Framing::Slip { index } else { 0 });
        self.offset
            + index
            + before.filter(|&&byte| byte == SLIP_END || byte == SLIP_ESCAPE).count()
    }

    fn report_broken(&self, report: &mut Report, path: &dyn Fn() -> String) {
        match (self.framing, bad_escape(self.bytes)) {
            (Framing::Size, _) => report.add(Rule::FrameSize, |finding| {
                bad_size(finding, Span::new(self.bytes), "packet").at(self.offset, path())
            }),
            (Framing::Slip, Some(index)) => report.add(Rule::FrameSlip, |finding| {
                finding
                    .says("SLIP's escape, db, must be followed by dc or dd")
                    .at(self.offset + index, path())
            }),
            (Framing::Slip, None) => report.add(Rule::FrameSlip, |finding| {
                finding
                    .says("the stream ends before the c0 that would end this packet")
                    .at(self.offset, path())
            }),
        }
    }
}

/// Checks the framing and every packet of a stream. Offsets count from the start of the stream,
/// which SLIP leaves overwritten.
///
/// ```
/// use ose_validate::{Dialect, Framing, Rule, validate_stream};
///
/// let mut stream = *b"\xc0/a\0\0,\0\0\0\xc0/b\0\0,i\0\0\xc0";
/// let report = validate_stream(&mut stream, Framing::Slip, Dialect::Osc);
/// assert_eq!(report.findings()[0].rule, Rule::ArgumentTruncated);
/// ```
pub fn validate_stream(stream: &mut [u8], framing: Framing, dialect: Dialect) -> Report {
    let mut report = Report::default();
    let mut frames = Frames::new(stream, framing);
    for frame in &mut frames {
        let path = || format!("packet {}", frame.number);
        if frame.is_broken {
            frame.report_broken(&mut report, &path);
        } else if !is_faultless(frame.bytes, dialect) {
            let earlier = report.findings().len();
            Walker::new(Reporter::new(&mut report, &path), dialect).whole(Span::new(frame.bytes));
            report.move_offsets(earlier, |index| frame.stream_offset(index));
        }
    }
    if frames.count == 0 {
        report
            .add(Rule::PacketSize, |finding| finding.says("the stream holds no packet").at(0, ""));
    }
    report.sort();
    report
}
