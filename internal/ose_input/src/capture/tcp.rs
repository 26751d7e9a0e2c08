//! The TCP streams of a capture, one for each direction.

use std::collections::BTreeMap;

use etherparse::{IpNumber, TcpSlice};
use ose_validate::stream::{Damage, Origin};

use super::reorder::{Delivery, Reorder, Segment};
use super::{Flow, Ports, Ready, Stream};
use crate::limits::{MAX_FLOWS, MAX_WAITING_LEN};

#[derive(Default)]
pub(super) struct Connections {
    open: BTreeMap<Flow, Direction>,
    waiting_len: usize,
    /// How many have had data, and no OSC.
    pub skipped: usize,
}

struct Direction {
    reorder: Reorder,
    stream: Stream,
    /// The place of its FIN or its reset.
    end: Option<i64>,
    /// Its SYN was seen, so all that comes before place 0 is a keep-alive.
    is_at_start: bool,
    has_data: bool,
    last_frame: Option<u64>,
}

impl Connections {
    /// `missing` is how much of the segment the capture cut off.
    pub fn add(
        &mut self,
        flow: Flow,
        tcp: &TcpSlice<'_>,
        missing: usize,
        origin: Origin,
        ports: &mut Ports,
        ready: &mut Ready,
    ) {
        let sequence = tcp.sequence_number().wrapping_add(tcp.syn().into());
        let has_data = (!tcp.payload().is_empty() || missing > 0) && !tcp.rst();
        // A keep-alive sends the last byte again, or any byte in its place.
        if tcp.payload().len() + missing == 1 && !tcp.syn() && !self.open.contains_key(&flow) {
            return;
        }
        if self.open.get(&flow).is_some_and(|old| old.is_replaced_by(sequence, tcp.syn(), has_data))
        {
            self.close(flow, ports, ready);
        }
        if has_data || tcp.syn() {
            let direction =
                self.open.entry(flow).or_insert_with(|| Direction::new(sequence, tcp.syn()));
            (direction.has_data, direction.last_frame) =
                (direction.has_data || has_data, origin.frame);
        }
        if !ports.is_excluded(flow) {
            let bytes = if has_data { tcp.payload().to_vec() } else { Vec::new() };
            // A reset that answers a SYN has no number of its own.
            if !(tcp.rst() && sequence == 0) {
                self.receive(
                    flow,
                    sequence,
                    Segment { bytes, missing, origin },
                    tcp.fin() || tcp.rst(),
                    ports,
                    ready,
                );
            }
            // What the peer has acknowledged was sent, whether or not the capture has it.
            let reverse = Flow { source: flow.destination, destination: flow.source };
            let origin =
                Origin { source: origin.destination, destination: origin.source, ..origin };
            if tcp.ack() && !tcp.syn() {
                self.receive(
                    reverse,
                    tcp.acknowledgment_number(),
                    Segment { bytes: Vec::new(), missing: 0, origin },
                    false,
                    ports,
                    ready,
                );
            }
        }
        if self.open.len() > MAX_FLOWS {
            self.by_worth()
                .into_iter()
                .take(MAX_FLOWS / 4)
                .for_each(|flow| self.close(flow, ports, ready));
        }
    }

    pub fn finish(&mut self, ports: &mut Ports, ready: &mut Ready) {
        let mut flows: Vec<_> =
            self.open.iter().map(|(flow, direction)| (direction.last_frame, *flow)).collect();
        flows.sort_unstable();
        flows.into_iter().for_each(|(_, flow)| self.close(flow, ports, ready));
    }

    fn receive(
        &mut self,
        flow: Flow,
        sequence: u32,
        segment: Segment,
        is_last: bool,
        ports: &mut Ports,
        ready: &mut Ready,
    ) {
        let Some(direction) = self.open.get_mut(&flow) else { return };
        let (place, len) =
            (direction.reorder.place(sequence), (segment.bytes.len() + segment.missing) as i64);
        if is_last {
            direction.end.get_or_insert(place + len);
        }
        if len == 0
            && (direction.end.is_some_and(|end| place > end)
                || (direction.reorder.has_reached(place) && !is_last))
        {
            return;
        }
        // The capture began with a later segment, and the stream has been read from there.
        if place < 0 && !direction.is_at_start && segment.bytes.len() > 1 {
            let mut before = Stream::new(false);
            if direction.stream.is_osc() {
                before.expect_osc();
            }
            before.push(
                segment.bytes.iter().take(place.unsigned_abs() as usize).copied().collect(),
                segment.origin,
                ready,
            );
            before.finish(false, ready);
        }
        self.waiting_len -= direction.reorder.waiting_len;
        direction.reorder.add(place, segment);
        direction.deliver(
            flow,
            self.waiting_len + direction.reorder.waiting_len > MAX_WAITING_LEN,
            ports,
            ready,
        );
        self.waiting_len += direction.reorder.waiting_len;
    }

    /// Those that have ended or are not OSC come first, and then the ones that have been idle longest.
    fn by_worth(&self) -> Vec<Flow> {
        let worth = |direction: &Direction| {
            (direction.stream.is_osc() && !direction.has_ended(), direction.last_frame)
        };
        let mut flows: Vec<_> =
            self.open.iter().map(|(flow, direction)| (worth(direction), *flow)).collect();
        flows.sort_unstable();
        flows.into_iter().map(|(_, flow)| flow).collect()
    }

    fn close(&mut self, flow: Flow, ports: &mut Ports, ready: &mut Ready) {
        let Some(mut direction) = self.open.remove(&flow) else { return };
        self.waiting_len -= direction.reorder.waiting_len;
        direction.deliver(flow, true, ports, ready);
        direction.stream.finish(false, ready);
        self.skipped += usize::from(direction.has_data && !direction.stream.is_osc());
    }
}

impl Direction {
    fn new(sequence: u32, is_at_start: bool) -> Self {
        Self {
            reorder: Reorder::new(sequence),
            stream: Stream::new(is_at_start),
            end: None,
            is_at_start,
            has_data: false,
            last_frame: None,
        }
    }

    fn has_ended(&self) -> bool {
        self.end.is_some_and(|end| self.reorder.has_reached(end))
    }

    /// Whether a segment belongs to a new connection between the same ports.
    fn is_replaced_by(&self, sequence: u32, is_syn: bool, has_data: bool) -> bool {
        let is_outside =
            self.end.is_some_and(|end| !(0..end).contains(&self.reorder.place(sequence)));
        if is_syn {
            self.end.is_some() || !self.reorder.starts_at(sequence)
        } else {
            has_data && is_outside
        }
    }

    fn deliver(&mut self, flow: Flow, gives_up: bool, ports: &mut Ports, ready: &mut Ready) {
        let stream = &mut self.stream;
        if !stream.is_osc() && ports.is_osc(IpNumber::TCP, flow) {
            stream.expect_osc();
        }
        let was_osc = stream.is_osc();
        self.reorder.drain(gives_up, |piece, origin| match piece {
            Delivery::Bytes(bytes) => stream.push(bytes, origin, ready),
            Delivery::Snapped(lost) => {
                stream.interrupt(Damage::SegmentSnapped(lost), origin, ready)
            }
            Delivery::Gap(lost) => stream.interrupt(Damage::Gap(lost), origin, ready),
        });
        if self.has_ended() {
            self.stream.finish(true, ready);
        }
        if self.stream.is_osc() && !was_osc {
            ports.learn(IpNumber::TCP, flow);
        }
    }
}
