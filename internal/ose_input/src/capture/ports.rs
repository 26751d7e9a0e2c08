//! Which flows of a capture are OSC's.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use etherparse::IpNumber;
use ose_validate::slip::SLIP_END;

use super::Flow;
use crate::limits::MAX_FLOWS;

/// A sender may take a new port for each packet, so it is the receiver that is remembered. All
/// that goes to it, or comes from it, is then OSC.
#[derive(Default)]
pub(super) struct Ports {
    named: Vec<u16>,
    receivers: BTreeSet<(IpNumber, SocketAddr)>,
    hosts: BTreeSet<IpAddr>,
}

impl Ports {
    pub fn new(named: &[u16]) -> Self {
        Self { named: named.into(), ..Self::default() }
    }

    pub fn is_excluded(&self, flow: Flow) -> bool {
        !self.named.is_empty() && !self.is_named(flow)
    }

    /// The same by the start of a UDP or TCP header, if it has both ports.
    pub fn excludes_header(&self, header: &[u8]) -> bool {
        let is_other = |port: &[u8; 2]| !self.named.contains(&u16::from_be_bytes(*port));
        !self.named.is_empty()
            && header.as_chunks().0.get(..2).is_some_and(|ports| ports.iter().all(is_other))
    }

    fn is_named(&self, flow: Flow) -> bool {
        self.named.contains(&flow.destination.port()) || self.named.contains(&flow.source.port())
    }

    pub fn is_osc(&self, protocol: IpNumber, flow: Flow) -> bool {
        self.is_named(flow)
            || [flow.destination, flow.source]
                .iter()
                .any(|&end| self.receivers.contains(&(protocol, end)))
    }

    /// Whether `start`, which is all that was kept of a payload, is too short to rule OSC out.
    pub fn cannot_tell(&self, protocol: IpNumber, flow: Flow, start: &[u8]) -> bool {
        let is_too_short = match (protocol, start) {
            (_, []) => true,
            (IpNumber::UDP, [b'/' | b'#', rest @ ..]) => rest.len() < 3,
            (IpNumber::TCP, [b'/' | b'#' | 0 | SLIP_END, rest @ ..]) => rest.len() < 7,
            _ => false,
        };
        is_too_short && !self.is_osc(protocol, flow) && !self.is_excluded(flow)
    }

    pub fn has_host(&self, host: IpAddr) -> bool {
        self.hosts.contains(&host) || !self.named.is_empty()
    }

    pub fn learn(&mut self, protocol: IpNumber, flow: Flow) {
        if self.receivers.len() < MAX_FLOWS {
            self.receivers.insert((protocol, flow.destination));
            self.hosts.insert(flow.destination.ip());
        }
    }
}
