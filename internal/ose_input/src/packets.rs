//! The packets of an input, one at a time, so that only one need be in memory.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ose_validate::Framing;
use ose_validate::stream::{Arrival, Deframer};

use super::capture::{CaptureFile, CaptureReader, FrameSource, Skipped};
use super::{LeftOut, Options};
use crate::files;
use ose_validate::words::Count;

/// It numbers them from 1.
pub struct Packets {
    arrivals: Box<dyn Iterator<Item = Result<Arrival<'static>>>>,
    count: usize,
    is_capture: bool,
}

impl Packets {
    pub(crate) fn new(arrivals: impl Iterator<Item = Result<Arrival<'static>>> + 'static) -> Self {
        Self { arrivals: Box::new(arrivals.fuse()), count: 0, is_capture: false }
    }

    pub(crate) fn is_capture(&self) -> bool {
        self.is_capture
    }

    pub(crate) fn of_stream(
        mut stream: impl Read + 'static,
        framing: Framing,
        path: &Path,
    ) -> Self {
        let (mut deframer, mut piece, label) =
            (Deframer::new(framing), vec![0; 1 << 16], files::label(path));
        Self::new(std::iter::from_fn(move || {
            loop {
                if let Some(packet) = deframer.pop() {
                    return Some(Ok(packet));
                }
                match stream.read(&mut piece).with_context(|| format!("cannot read {label}")) {
                    Ok(0) => return deframer.finish().map(Ok),
                    Ok(len) => deframer.push(&piece[..len]),
                    Err(error) => return Some(Err(error)),
                }
            }
        }))
    }

    pub(crate) fn of_capture_file(
        file: impl Read + 'static,
        path: &Path,
        options: &Options<'_>,
    ) -> Result<Self> {
        ensure!(
            options.skip == 0,
            "cannot read {}: a capture says where its packets start, so leave out `--skip`",
            files::label(path)
        );
        Ok(Self::of_frames(CaptureFile::new(file), path, options))
    }

    pub(crate) fn of_frames(
        frames: impl FrameSource + 'static,
        path: &Path,
        options: &Options<'_>,
    ) -> Self {
        let Options { ports, note, .. } = *options;
        let (mut capture, label, mut is_empty) =
            (CaptureReader::new(frames, ports), files::label(path), true);
        let (what, remedy) = match ports {
            [] => (
                "that never looked like OSC",
                "; if one of them is OSC, name its port with `--port`",
            ),
            _ => ("on other ports", ""),
        };
        let (mut silent, left_out) = (ports.to_vec(), options.left_out.cloned());
        let packets = Self::new(std::iter::from_fn(move || {
            match capture.next() {
                Some(Err(error)) => {
                    return Some(Err(error.context(format!("cannot read {label}"))));
                }
                None => {}
                Some(Ok(packet)) => {
                    let ends = [packet.origin.source, packet.origin.destination];
                    silent.retain(|&port| ends.iter().flatten().all(|end| end.port() != port));
                    is_empty = false;
                    return Some(Ok(packet));
                }
            }
            let Skipped { flows, frames } = capture.skipped();
            let kinds = [(flows, "flow", what), (frames as usize, "frame", "with no UDP or TCP")];
            let some = kinds.into_iter().filter(|&(count, ..)| count > 0);
            let skipped = some.map(|(count, noun, what)| format!("{} {what}", Count(count, noun)));
            let skipped = Vec::from_iter(skipped).join(", and ");
            let remedy = if flows > 0 { remedy } else { "" };
            let lack = match (std::mem::take(&mut is_empty), std::mem::take(&mut silent).first()) {
                (true, _) if skipped.is_empty() => "packets".into(),
                (true, _) => format!("OSC, only {skipped}{remedy}"),
                (false, Some(port)) => {
                    format!("packet on the port {port}; leave it out of `--port`")
                }
                (false, None) if skipped.is_empty() => return None,
                (false, None) => {
                    note(&format!("in {label}, skipped {skipped}"));
                    left_out.as_ref()?(LeftOut { line: None, text: skipped });
                    return None;
                }
            };
            Some(Err(anyhow!("{label} has no {lack}")))
        }));
        Self { is_capture: true, ..packets }
    }
}

impl Iterator for Packets {
    type Item = Result<Arrival<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut next = self.arrivals.next();
        if let Some(Ok(arrival)) = &mut next {
            self.count += usize::from(arrival.packet_number().is_some());
            arrival.number = self.count;
        }
        next
    }
}
