//! The packets of a paste: one or many, bare or inside the frames of a capture.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use etherparse::{Ipv4Header, UdpHeader};
use ose_validate::likeness::Likeness;
use ose_validate::stream::{Arrival, Damage, Origin};

use super::capture::{CapturedFrame, FrameSource, Link, Remainder};
use super::paste::{self, Extent, Paste, Pasted, Refusal};
use super::{Framing, Input, LeftOut, Options, Packets, of_bytes, skip};
use crate::limits::MAX_INPUT_LEN;
use crate::{SourceError, files};

pub(crate) fn paste(file: &[u8], path: &Path, options: &Options<'_>) -> Result<Input> {
    let (text, label) = (files::text_of(path, file)?, files::label(path));
    let extent = if options.framing.is_some() { Extent::OneRun } else { Extent::AnyPackets };
    let Paste { mut packets, how, left_out } = decode(&text, extent, path, 1)?;
    ensure!(
        !packets.is_empty(),
        "cannot read {label}: it has no bytes as a list, as text with escapes or as a dump; for notation use `--from ctosc`, and for the packet itself `--from raw`"
    );
    if let Some(how) = how {
        (options.note)(&format!("{label} is read as {how}"));
    }

    options.left_out.into_iter().for_each(|take| left_out.iter().cloned().for_each(&**take));

    let may_have_headers = options.skip == 0
        && options.framing.is_none()
        && !Likeness::Start.holds_of(&packets[0].bytes);
    let mut frames = packets.iter().filter(|_| may_have_headers);
    if let Some(link) = frames.find_map(|frame| Link::guess(&frame.bytes)) {
        (options.note)(&format!("{label} is read as captured frames, with their network headers"));
        let dumped = Dumped { link, frames: packets.into_iter() };
        return Ok(Input::Many(Packets::of_frames(dumped, path, options)));
    }
    if packets.len() > 1 {
        let (path, count) = (path.to_owned(), options.skip);
        let arrivals = packets.into_iter().map(move |pasted| arrival(pasted, count, &path));
        return Ok(Input::Many(Packets::new(arrivals)));
    }
    let only = packets.remove(0);
    let damage = excerpt(&only).filter(|_| {
        options.skip == 0 && options.framing.is_none_or(|framing| framing == Framing::None)
    });
    Ok(match of_bytes(only.bytes, path, options)? {
        Input::One(only) => Input::One(Arrival { damage, ..only }),
        many => many,
    })
}

/// Each line as it comes, so that a pipe from a device's log need not end.
pub(crate) fn lines(file: impl Read + 'static, path: &Path, options: &Options<'_>) -> Packets {
    let (skip, take) = (options.skip, options.left_out.cloned());
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoded = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
    let (mut text, label) = (BufReader::new(decoded), files::label(path));
    let (path, mut numbers) = (PathBuf::from(path), 1..);
    let mut next = move || {
        for number in numbers.by_ref() {
            let mut line = String::new();
            let read = text.by_ref().take(MAX_INPUT_LEN as u64).read_line(&mut line);
            let len = read.with_context(|| format!("cannot read {label}"))?;
            let limit = MAX_INPUT_LEN >> 20;
            ensure!(
                len < MAX_INPUT_LEN,
                "line {number} of {label} passes the limit of {limit} MiB"
            );
            if len == 0 {
                break;
            }
            if line.trim().is_empty() {
                continue;
            }
            let decoded = decode(&line, Extent::LineOfLog, &path, number)?;
            for left_out in decoded.left_out {
                take.iter()
                    .for_each(|take| take(LeftOut { line: Some(number), ..left_out.clone() }));
            }
            if let Some(pasted) = decoded.packets.into_iter().next() {
                return arrival(Pasted { line: number, start: 0, ..pasted }, skip, &path).map(Some);
            }
        }
        Ok(None)
    };
    Packets::new(std::iter::from_fn(move || next().transpose()))
}

fn decode(text: &str, extent: Extent, path: &Path, first_line: usize) -> Result<Paste> {
    // A log may have kept its colours.
    let plain = text.contains('\x1b').then(|| anstream::adapter::strip_str(text).to_string());
    let text = plain.as_deref().unwrap_or(text);
    paste::decode(text, extent).map_err(|Refusal { range, message, .. }| {
        SourceError::new(path, text, range, message).on_line(first_line).into()
    })
}

fn arrival(mut pasted: Pasted, skipped: usize, path: &Path) -> Result<Arrival<'static>> {
    skip(&mut pasted.bytes, skipped, path)?;
    let origin = Origin { line: Some(pasted.line), ..Origin::default() };
    Ok(Arrival { number: 0, damage: excerpt(&pasted), bytes: pasted.bytes.into(), origin })
}

/// Wireshark counts a payload's offsets from its frame, so a dump past the headers may start a packet.
/// But a row of any dump starts at a multiple of 16, and may do so at a slash within a string.
fn excerpt(&Pasted { ref bytes, start, .. }: &Pasted) -> Option<Damage> {
    let is_packet = match bytes[..] {
        _ if start < Ipv4Header::MIN_LEN + UdpHeader::LEN => false,
        [b'/', ..] => {
            !start.is_multiple_of(16) || (Likeness::Plain.holds_of(bytes) && bytes.contains(&b','))
        }
        _ => bytes.starts_with(b"#bun"),
    };
    (start > 0 && !is_packet).then_some(Damage::Tail(Some(start)))
}

/// The frames that `tcpdump -X` or `tshark -x` printed.
struct Dumped {
    link: Link,
    frames: std::vec::IntoIter<Pasted>,
}

impl FrameSource for Dumped {
    fn next(&mut self, take: &mut dyn FnMut(Option<CapturedFrame<'_>>)) -> Result<Remainder> {
        let Some(Pasted { bytes, .. }) = &self.frames.next() else { return Ok(Remainder::End) };
        take(Some(CapturedFrame { link: self.link, bytes, is_cut: false, time: None }));
        Ok(Remainder::More)
    }
}
