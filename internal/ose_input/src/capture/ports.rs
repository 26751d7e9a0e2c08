//! Which flows of a capture are OSC's.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use etherparse::IpNumber;

use super::Flow;
use crate::limits::MAX_FLOWS;

/// A sender may take a new port for each packet, so it is the receiver that is remembered. All
/// that goes to it, or comes from it, is then OSC.
pub(super) struct Ports {
    named: Vec<u16>,
    receivers: BTreeSet<(IpNumber, SocketAddr)>,
    hosts: BTreeSet<IpAddr>,
}

impl Ports {
    pub fn new(named: &[u16]) -> Self {
        Self { named: named.into(), receivers: BTreeSet::new(), hosts: BTreeSet::new() }
    }

    pub fn is_excluded(&self, flow: Flow) -> bool {
        !self.named.is_empty() && !self.is_named(flow)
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
