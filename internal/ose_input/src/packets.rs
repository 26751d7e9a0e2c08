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
            let silent = std::mem::take(&mut silent);
            let mut skipped =
                Vec::from_iter((flows > 0).then(|| format!("{} {what}", Count(flows, "flow"))));
            skipped.extend(
                (frames > 0)
                    .then(|| format!("{} with no UDP or TCP", Count(frames as usize, "frame"))),
            );
            let skipped = skipped.join(", and ");
            match (std::mem::take(&mut is_empty), skipped.is_empty()) {
                (true, true) => return Some(Err(anyhow!("{label} has no packets"))),
                (true, false) => {
                    return Some(Err(anyhow!(
                        "{label} has no OSC, only {skipped}{}",
                        if flows > 0 { remedy } else { "" }
                    )));
                }
                (false, _) if !silent.is_empty() => {
                    let port = silent[0];
                    return Some(Err(anyhow!(
                        "{label} has no packet on the port {port}; leave it out of `--port`"
                    )));
                }
                (false, false) => {
                    note(&format!("in {label}, skipped {skipped}"));
                    left_out
                        .iter()
                        .for_each(|take| take(LeftOut { line: None, text: skipped.clone() }));
                }
                (false, true) => {}
            }
            None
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
