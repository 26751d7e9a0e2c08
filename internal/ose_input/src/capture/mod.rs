//! The OSC packets in captured frames, in the order in which they became whole.

mod datagrams;
mod file;
mod fragments;
mod link;
mod ports;
mod reorder;
mod stream;
mod tcp;
mod wifi;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use etherparse::{IpNumber, TcpSlice, UdpSlice};
use ose_validate::stream::{Arrival, Damage, Obstacle, Origin};

use self::datagrams::Datagrams;
pub(crate) use self::file::CaptureFile;
use self::fragments::Fragments;
pub(crate) use self::link::Link;
use self::link::{NoPayload, Payload};
use self::ports::Ports;
pub(crate) use self::stream::Stream;
use self::tcp::Connections;

/// One frame, as a capture has it.
pub(crate) struct CapturedFrame<'a> {
    pub link: Link,
    pub bytes: &'a [u8],
    /// By the snap length.
    pub is_cut: bool,
    /// Since 1970.
    pub time: Option<Duration>,
}

/// Where frames come from.
pub(crate) trait FrameSource {
    /// Gives the next frame to `take`, or `None` for a record that Wireshark counts and that is no
    /// frame.
    fn next(&mut self, take: &mut dyn FnMut(Option<CapturedFrame<'_>>)) -> Result<Remainder>;
}

#[derive(PartialEq)]
pub(crate) enum Remainder {
    More,
    End,
    /// It ends within a record.
    Cut,
}

/// One direction between two ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Flow {
    source: SocketAddr,
    destination: SocketAddr,
}

impl Flow {
    /// `frame`, with these ends.
    fn of(self, frame: Origin) -> Origin {
        Origin { source: Some(self.source), destination: Some(self.destination), ..frame }
    }
}

/// The packets that are ready, and not yet numbered.
type Ready = VecDeque<Arrival<'static>>;

/// The OSC that a capture has shown so far.
#[derive(Default)]
struct Found {
    ports: Ports,
    ready: Ready,
}

/// What a capture held besides OSC.
#[derive(Clone, Copy, Default)]
pub(crate) struct Skipped {
    pub flows: usize,
    /// Those that carry no UDP or TCP.
    pub frames: u64,
}

pub(crate) struct CaptureReader<S> {
    source: Option<S>,
    network: Network,
}

#[derive(Default)]
struct Network {
    frames: u64,
    other_frames: u64,
    wifi: wifi::RecentFrames,
    fragments: Fragments,
    datagrams: Datagrams,
    connections: Connections,
    found: Found,
}

impl<S: FrameSource> CaptureReader<S> {
    /// With no `ports`, it keeps the flows that look like OSC.
    pub fn new(source: S, ports: &[u16]) -> Self {
        let found = Found { ports: Ports::new(ports), ready: Ready::new() };
        Self { source: Some(source), network: Network { found, ..Network::default() } }
    }

    pub fn skipped(&self) -> Skipped {
        let Network { datagrams, connections, other_frames, .. } = &self.network;
        Skipped { flows: datagrams.skipped_flows() + connections.skipped, frames: *other_frames }
    }
}

impl<S: FrameSource> Iterator for CaptureReader<S> {
    type Item = Result<Arrival<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.network.found.ready.is_empty() {
            match self.source.as_mut()?.next(&mut |frame| self.network.frame(frame)) {
                Ok(Remainder::More) => continue,
                Ok(ending) => self.network.finish(ending == Remainder::Cut),
                Err(error) => return self.source.take().map(|_| Err(error)),
            }
            self.source = None;
        }
        self.network.found.ready.pop_front().map(Ok)
    }
}

impl Network {
    fn frame(&mut self, frame: Option<CapturedFrame<'_>>) {
        self.frames += 1;
        let Some(CapturedFrame { link, bytes, is_cut, time }) = frame else {
            return self.other_frames += 1;
        };
        let origin = Origin { frame: Some(self.frames), time, ..Origin::default() };
        let payload = match self.payload(link, bytes) {
            Ok(payload) => payload,
            Err(NoPayload::Repeat) => return,
            Err(NoPayload::Behind(obstacle)) => return self.unreadable(obstacle, origin),
            Err(NoPayload::Short) if is_cut => {
                return self.unreadable(Obstacle::SnapLength, origin);
            }
            Err(NoPayload::Short | NoPayload::NotIp) => return self.other_frames += 1,
        };
        let Some(fragment) = payload.fragment else {
            return self.transport(&payload, origin, None);
        };
        for datagram in self.fragments.add(&payload, fragment, origin) {
            self.transport(&datagram.payload(), datagram.origin, datagram.damage);
        }
    }

    fn payload<'f>(&mut self, link: Link, frame: &'f [u8]) -> Result<Payload<'f>, NoPayload> {
        let (link, frame) = link.innermost(frame)?;
        let payload = link.payload(frame)?;
        let is_repeat = link == Link::Wifi && self.wifi.is_repeated_by(frame, payload.bytes);
        if is_repeat { Err(NoPayload::Repeat) } else { Ok(payload) }
    }

    fn unreadable(&mut self, obstacle: Obstacle, origin: Origin) {
        self.found.ready.push_back(stand_in(Damage::Unreadable(obstacle), origin));
    }

    /// `damage` is that of a datagram whose fragments did not all come.
    fn transport(&mut self, payload: &Payload<'_>, origin: Origin, damage: Option<Damage>) {
        let between = |source, destination| Flow {
            source: (payload.source, source).into(),
            destination: (payload.destination, destination).into(),
        };
        let (&Payload { protocol, bytes, missing, .. }, ports) = (payload, &self.found.ports);
        let is_hidden = |flow, start| missing > 0 && ports.cannot_tell(protocol, flow, start);
        if let (IpNumber::UDP, Ok(udp)) = (protocol, UdpSlice::from_slice_lax(bytes)) {
            let flow = between(udp.source_port(), udp.destination_port());
            let (origin, damage) = (flow.of(origin), damage.or_else(|| damage_of(&udp, payload)));
            if is_hidden(flow, udp.payload()) {
                return self.unreadable(Obstacle::SnapLength, origin);
            }
            let arrival = Arrival { number: 0, bytes: udp.payload().into(), origin, damage };
            return self.datagrams.add(flow, arrival, &mut self.found);
        }
        if let (IpNumber::TCP, Ok(tcp)) = (protocol, TcpSlice::from_slice(bytes)) {
            let flow = between(tcp.source_port(), tcp.destination_port());
            if is_hidden(flow, tcp.payload()) {
                return self.unreadable(Obstacle::SnapLength, flow.of(origin));
            }
            return self.connections.add(flow, &tcp, missing, flow.of(origin), &mut self.found);
        }
        // With no first fragment there are no ports, and only its hosts can say that it is OSC.
        let is_between_osc_hosts =
            ports.has_host(payload.source) || ports.has_host(payload.destination);
        match damage {
            Some(damage) if is_between_osc_hosts && protocol == IpNumber::UDP => {
                self.found.ready.push_back(stand_in(damage, origin))
            }
            None if has_lost_data(payload) && !ports.excludes_header(bytes) => {
                self.unreadable(Obstacle::SnapLength, origin)
            }
            _ => self.other_frames += 1,
        }
    }

    fn finish(&mut self, is_cut: bool) {
        for datagram in self.fragments.finish() {
            self.transport(&datagram.payload(), datagram.origin, datagram.damage);
        }
        self.connections.finish(&mut self.found);
        if is_cut {
            let origin = Origin { frame: Some(self.frames + 1), ..Origin::default() };
            self.found.ready.push_back(stand_in(Damage::FileCut, origin));
        }
    }
}

fn damage_of(udp: &UdpSlice<'_>, payload: &Payload<'_>) -> Option<Damage> {
    let (stated, sent) = (usize::from(udp.length()), payload.bytes.len() + payload.missing);
    if !(udp.header_len()..=sent).contains(&stated) {
        return Some(Damage::UdpLength { stated, sent });
    }
    let len = stated - udp.header_len();
    (len > udp.payload().len()).then_some(Damage::Snapped(len))
}

/// Whether a UDP or TCP header that is cut short could have had data after it.
fn has_lost_data(payload: &Payload<'_>) -> bool {
    let header_len = match payload.protocol {
        IpNumber::UDP => 0,
        IpNumber::TCP => payload.bytes.get(12).map_or(0, |words| 4 * usize::from(words >> 4)),
        _ => return false,
    };
    payload.missing > 0 && payload.bytes.len() + payload.missing > header_len
}

/// What takes the place of bytes that the capture lacks.
fn stand_in(damage: Damage, origin: Origin) -> Arrival<'static> {
    Arrival { number: 0, bytes: Vec::new().into(), origin, damage: Some(damage) }
}
