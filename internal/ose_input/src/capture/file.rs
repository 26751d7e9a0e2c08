//! The records of a pcap or pcapng file.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ose_validate::likeness::starts_like_a_capture;
use pcap_parser::nom::Parser;
use pcap_parser::nom::bytes::streaming;
use pcap_parser::nom::number::Endianness;
use pcap_parser::nom::number::streaming::u32;
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{
    Block, CB_MAGIC, DCB_MAGIC, EPB_MAGIC, IDB_MAGIC, InterfaceDescriptionBlock, PcapError,
    PcapHeader, SJE_MAGIC, SPB_MAGIC, parse_block_be, parse_block_le, parse_pcap_frame,
    parse_pcap_frame_be, parse_pcap_header, parse_sectionheaderblock,
};

use super::{CapturedFrame, FrameSource, Link, Remainder};
use crate::limits::MAX_RECORD_LEN;

const PCAPNG_MAGIC: &[u8] = b"\n\r\r\n";
const OBSOLETE_PACKET_BLOCK: u32 = 2;
/// Its kind, and its length twice.
const EMPTY_BLOCK_LEN: u32 = 12;
/// They hold no packet, but Wireshark gives each a frame number.
const NUMBERED_BLOCKS: [u32; 3] = [SJE_MAGIC, CB_MAGIC, DCB_MAGIC];

/// pcap-parser's own readers want the whole header in their first read, which a pipe does not promise.
pub(crate) struct CaptureFile<R> {
    input: R,
    buffer: Vec<u8>,
    taken: usize,
    /// How much of the file lies before the buffer.
    offset: usize,
    format: Container,
}

enum Container {
    Unknown,
    Pcap(PcapHeader),
    Pcapng { is_big_endian: bool, interfaces: Vec<Interface> },
}

struct Interface {
    link: Link,
    /// 0 for no limit.
    snap_len: u32,
    ticks_a_second: u64,
    seconds_to_add: i64,
}

type Parsed<'b> = Result<&'b [u8], pcap_parser::nom::Err<PcapError<&'b [u8]>>>;

impl<R: Read> CaptureFile<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), taken: 0, offset: 0, format: Container::Unknown }
    }

    /// Whether there was more to read.
    fn fill(&mut self) -> Result<bool> {
        self.offset += self.buffer.drain(..std::mem::take(&mut self.taken)).count();
        let (at, limit) = (self.offset, MAX_RECORD_LEN >> 20);
        let fits = self.buffer.len() <= MAX_RECORD_LEN;
        ensure!(fits, "the record at {at:#x} passes the limit of {limit} MiB");
        let mut piece = [0; 1 << 16];
        let len = self.input.read(&mut piece)?;
        self.buffer.extend(&piece[..len]);
        Ok(len > 0)
    }
}

impl<R: Read> FrameSource for CaptureFile<R> {
    fn next(&mut self, take: &mut dyn FnMut(Option<CapturedFrame<'_>>)) -> Result<Remainder> {
        loop {
            let rest = &self.buffer[self.taken..];
            let has_header = !matches!(self.format, Container::Unknown);
            ensure!(
                has_header || rest.len() < 4 || starts_like_a_capture(rest),
                "it is not a pcap or pcapng file"
            );
            match self.format.record(rest, take) {
                Ok(after) => {
                    self.taken = self.buffer.len() - after.len();
                    return Ok(Remainder::More);
                }
                Err(error) if error.is_incomplete() => {}
                Err(_) => bail!(
                    "the record at {:#x} is damaged, or of a kind that cannot be read",
                    self.offset + self.taken
                ),
            }
            if !self.fill().context("cannot read on")? {
                ensure!(has_header, "it is cut short: it ends before its header does");
                return Ok(if self.buffer.is_empty() { Remainder::End } else { Remainder::Cut });
            }
        }
    }
}

impl Container {
    /// Reads the record that starts `bytes`, and returns what follows it.
    fn record<'b>(
        &mut self,
        bytes: &'b [u8],
        take: &mut dyn FnMut(Option<CapturedFrame<'_>>),
    ) -> Parsed<'b> {
        match self {
            Self::Unknown | Self::Pcapng { .. } if bytes.starts_with(PCAPNG_MAGIC) => {
                let (rest, section) = parse_sectionheaderblock(bytes)?;
                *self =
                    Self::Pcapng { is_big_endian: section.big_endian(), interfaces: Vec::new() };
                Ok(rest)
            }
            Self::Unknown => {
                let (rest, header) = parse_pcap_header(bytes)?;
                *self = Self::Pcap(header);
                Ok(rest)
            }
            Self::Pcap(header) => {
                let parse =
                    if header.is_bigendian() { parse_pcap_frame_be } else { parse_pcap_frame };
                let (rest, record) = parse(bytes)?;
                if record.caplen > record.origlen && record.origlen > 0 {
                    return damaged();
                }
                let unit = if header.is_nanosecond_precision() { 1 } else { 1000 };
                let time = Duration::from_secs(record.ts_sec.into())
                    + Duration::from_nanos(u64::from(record.ts_usec) * unit);
                let link = Link::of(header.network);
                let is_cut = record.caplen < record.origlen;
                take(Some(CapturedFrame { link, bytes: record.data, is_cut, time: Some(time) }));
                Ok(rest)
            }
            Self::Pcapng { is_big_endian, interfaces } => {
                pcapng_block(bytes, *is_big_endian, interfaces, take)
            }
        }
    }
}

impl Interface {
    /// pcap-parser refuses every binary resolution, and reads every offset as little-endian.
    fn of(block: &InterfaceDescriptionBlock<'_>, is_big_endian: bool) -> Self {
        let base: u64 = if block.if_tsresol & 0x80 == 0 { 10 } else { 2 };
        let offset = block.ts_offset();
        Self {
            link: Link::of(block.linktype),
            snap_len: block.snaplen,
            ticks_a_second: base.saturating_pow((block.if_tsresol & 0x7f).into()),
            seconds_to_add: if is_big_endian { offset.swap_bytes() } else { offset },
        }
    }

    fn frame<'b>(&self, bytes: &'b [u8], sent_len: u32, ticks: Option<u64>) -> CapturedFrame<'b> {
        let time = ticks.map(|ticks| {
            let rate = self.ticks_a_second;
            let nanoseconds = u128::from(ticks % rate) * 1_000_000_000 / u128::from(rate);
            let seconds = (ticks / rate).saturating_add_signed(self.seconds_to_add);
            Duration::new(seconds, nanoseconds as u32)
        });
        CapturedFrame { link: self.link, bytes, is_cut: bytes.len() < sent_len as usize, time }
    }
}

fn damaged<'b>() -> Parsed<'b> {
    Err(pcap_parser::nom::Err::Failure(PcapError::HeaderNotRecognized))
}

fn pcapng_block<'b>(
    bytes: &'b [u8],
    is_big_endian: bool,
    interfaces: &mut Vec<Interface>,
    take: &mut dyn FnMut(Option<CapturedFrame<'_>>),
) -> Parsed<'b> {
    // pcap-parser can overflow on a damaged block of a kind that is of no use here.
    let word = u32(if is_big_endian { Endianness::Big } else { Endianness::Little });
    let (after_header, (kind, len)) = (&word, &word).parse(bytes)?;
    if len < EMPTY_BLOCK_LEN || kind == OBSOLETE_PACKET_BLOCK {
        return damaged();
    }
    if ![IDB_MAGIC, EPB_MAGIC, SPB_MAGIC].contains(&kind) {
        let (rest, (_, len_again)) =
            (streaming::take(len - EMPTY_BLOCK_LEN), &word).parse(after_header)?;
        if NUMBERED_BLOCKS.contains(&kind) {
            take(None);
        }
        return if len_again == len { Ok(rest) } else { damaged() };
    }
    let (rest, block) = if is_big_endian { parse_block_be(bytes) } else { parse_block_le(bytes) }?;
    match block {
        Block::InterfaceDescription(block) => interfaces.push(Interface::of(&block, is_big_endian)),
        Block::EnhancedPacket(block) if block.if_id as usize >= interfaces.len() => {
            return damaged();
        }
        Block::EnhancedPacket(block) => {
            let ticks = u64::from(block.ts_high) << 32 | u64::from(block.ts_low);
            let on = &interfaces[block.if_id as usize];
            take(Some(on.frame(block.packet_data(), block.origlen, Some(ticks))));
        }
        Block::SimplePacket(block) => {
            let Some(on) = interfaces.first() else { return damaged() };
            // Only the snap length tells what was kept from the block's padding.
            let data = block.packet_data();
            let kept =
                if on.snap_len == 0 { data } else { &data[..data.len().min(on.snap_len as usize)] };
            take(Some(on.frame(kept, block.origlen, None)));
        }
        _ => {}
    }
    Ok(rest)
}
