//! The TCP streams of a capture, one for each direction.

use std::collections::BTreeMap;

use etherparse::{IpNumber, TcpSlice};
use ose_validate::stream::{Damage, Origin};

use super::reorder::{Delivery, Reorder, Segment};
use super::{Flow, Found, Stream};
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
        found: &mut Found,
    ) {
        let sequence = tcp.sequence_number().wrapping_add(tcp.syn().into());
        let sent_len = tcp.payload().len() + missing;
        let has_data = sent_len > 0 && !tcp.rst();
        // A keep-alive sends the last byte again, or any byte in its place.
        if sent_len == 1 && !tcp.syn() && !self.open.contains_key(&flow) {
            return;
        }
        if self.open.get(&flow).is_some_and(|old| old.is_replaced_by(sequence, tcp.syn(), has_data))
        {
            self.close(flow, found);
        }
        if has_data || tcp.syn() {
            let direction =
                self.open.entry(flow).or_insert_with(|| Direction::new(sequence, tcp.syn()));
            direction.has_data |= has_data;
            direction.last_frame = origin.frame;
        }
        if !found.ports.is_excluded(flow) {
            // A reset that answers a SYN has no number of its own.
            if !(tcp.rst() && sequence == 0) {
                let bytes = if has_data { tcp.payload().to_vec() } else { Vec::new() };
                let segment = Segment { sequence, bytes, missing, origin };
                self.receive(flow, segment, tcp.fin() || tcp.rst(), found);
            }
            // What the peer has acknowledged was sent, whether or not the capture has it.
            if tcp.ack() && !tcp.syn() {
                let reverse = Flow { source: flow.destination, destination: flow.source };
                let (sequence, origin) = (tcp.acknowledgment_number(), reverse.of(origin));
                let reached = Segment { sequence, bytes: Vec::new(), missing: 0, origin };
                self.receive(reverse, reached, false, found);
            }
        }
        if self.open.len() > MAX_FLOWS {
            // Those that have ended or are not OSC go first, and then the ones idle for longest.
            let flows = self.sorted_by(|it| (it.stream.is_osc() && !it.has_ended(), it.last_frame));
            flows[..MAX_FLOWS / 4].iter().for_each(|&flow| self.close(flow, found));
        }
    }

    pub fn finish(&mut self, found: &mut Found) {
        self.sorted_by(|it| it.last_frame).into_iter().for_each(|flow| self.close(flow, found));
    }

    fn receive(&mut self, flow: Flow, segment: Segment, is_last: bool, found: &mut Found) {
        let Some(direction) = self.open.get_mut(&flow) else { return };
        let place = direction.reorder.place(segment.sequence);
        let len = (segment.bytes.len() + segment.missing) as i64;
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
            let bytes = segment.bytes.iter().take(place.unsigned_abs() as usize);
            before.push(bytes.copied().collect(), segment.origin, &mut found.ready);
            before.finish(false, &mut found.ready);
        }
        self.waiting_len -= direction.reorder.waiting_len;
        direction.reorder.add(place, segment);
        let gives_up = self.waiting_len + direction.reorder.waiting_len > MAX_WAITING_LEN;
        direction.deliver(flow, gives_up, found);
        self.waiting_len += direction.reorder.waiting_len;
    }

    fn sorted_by<K: Ord>(&self, key: impl Fn(&Direction) -> K) -> Vec<Flow> {
        let mut flows = Vec::from_iter(self.open.keys().copied());
        flows.sort_by_cached_key(|flow| key(&self.open[flow]));
        flows
    }

    fn close(&mut self, flow: Flow, found: &mut Found) {
        let Some(mut direction) = self.open.remove(&flow) else { return };
        self.waiting_len -= direction.reorder.waiting_len;
        direction.deliver(flow, true, found);
        direction.stream.finish(false, &mut found.ready);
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

    fn deliver(&mut self, flow: Flow, gives_up: bool, Found { ports, ready }: &mut Found) {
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
