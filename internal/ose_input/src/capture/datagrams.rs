//! UDP. A datagram that does not look like OSC waits, since its flow may yet.

use std::collections::{BTreeMap, VecDeque};

use etherparse::IpNumber;
use ose_validate::likeness::{Envelope, Likeness};
use ose_validate::stream::{Arrival, Damage, Origin};

use super::{Flow, Found, Ready, stand_in};
use crate::limits::{MAX_FLOWS, MAX_WAITING_DATAGRAMS, MAX_WAITING_LEN};

#[derive(Default)]
pub(super) struct Datagrams {
    /// The oldest comes first.
    waiting: VecDeque<(Flow, Arrival<'static>)>,
    waiting_len: usize,
    /// The flows that have not looked like OSC, each with how many of its datagrams were let go.
    others: BTreeMap<Flow, u64>,
}

impl Datagrams {
    pub fn add(&mut self, flow: Flow, arrival: Arrival<'_>, Found { ports, ready }: &mut Found) {
        if ports.is_osc(IpNumber::UDP, flow) {
            return ready.push_back(arrival.into_owned());
        }
        if ports.is_excluded(flow) {
            return self.note_other(flow);
        }
        // Among many datagrams of any bytes, one will start like a name.
        let least =
            if self.others.contains_key(&flow) { Likeness::Address } else { Likeness::Name };
        if Envelope::of(&arrival.bytes, least).is_some() {
            ports.learn(IpNumber::UDP, flow);
            self.release(flow, arrival.origin, ready);
            return ready.push_back(arrival.into_owned());
        }

        self.note_other(flow);
        self.waiting_len += arrival.bytes.len();
        self.waiting.push_back((flow, arrival.into_owned()));
        while self.waiting.len() > MAX_WAITING_DATAGRAMS || self.waiting_len > MAX_WAITING_LEN {
            let Some((flow, oldest)) = self.waiting.pop_front() else { break };
            self.waiting_len -= oldest.bytes.len();
            self.others.entry(flow).and_modify(|forgotten| *forgotten += 1);
        }
    }

    pub fn skipped_flows(&self) -> usize {
        self.others.len()
    }

    fn note_other(&mut self, flow: Flow) {
        if self.others.len() < MAX_FLOWS {
            self.others.entry(flow).or_default();
        }
    }

    /// Gives out all that went to or from the receiver of `osc`.
    fn release(&mut self, osc: Flow, origin: Origin, ready: &mut Ready) {
        let is_its = |flow: &Flow| [flow.source, flow.destination].contains(&osc.destination);
        let (count, mut forgotten) = (self.others.len(), 0);
        self.others.retain(|flow, let_go| {
            !is_its(flow) || {
                forgotten += *let_go;
                false
            }
        });
        if forgotten > 0 {
            ready.push_back(stand_in(Damage::Forgotten(forgotten), origin));
        }
        if self.others.len() < count || count == MAX_FLOWS {
            let (its, rest): (VecDeque<_>, _) =
                self.waiting.drain(..).partition(|(flow, _)| is_its(flow));
            self.waiting = rest;
            self.waiting_len -= its.iter().map(|(_, arrival)| arrival.bytes.len()).sum::<usize>();
            ready.extend(its.into_iter().map(|(_, arrival)| arrival));
        }
    }
}
