//! IP fragments, put back together.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::time::Duration;

use etherparse::IpNumber;
use etherparse::defrag::IpDefragBuf;
use ose_validate::stream::{Damage, Origin};

use super::link::{Fragment, Payload};
use crate::limits::MAX_FRAGMENTED;

/// Ids are used again, so a fragment that comes later than this is another datagram's.
const LIFETIME: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
struct Key {
    source: IpAddr,
    destination: IpAddr,
    protocol: IpNumber,
    id: u32,
}

struct Partial {
    key: Key,
    buffer: IpDefragBuf,
    origin: Origin,
    /// The first fragment, which has the ports.
    start: Vec<u8>,
    is_snapped: bool,
    /// All that it has was in a datagram that came whole, so it is no loss.
    is_repeat: bool,
}

/// A whole datagram, or the start of one that will not be.
#[derive(Clone)]
pub(super) struct Datagram {
    key: Key,
    bytes: Vec<u8>,
    pub origin: Origin,
    pub damage: Option<Damage>,
}

/// The oldest come first.
#[derive(Default)]
pub(super) struct Fragments {
    partial: VecDeque<Partial>,
    whole: VecDeque<Datagram>,
}

impl Fragments {
    /// Returns the datagrams that this fragment completes, or shows to be lost.
    pub fn add(
        &mut self,
        payload: &Payload<'_>,
        fragment: Fragment,
        origin: Origin,
    ) -> Vec<Datagram> {
        let Payload { source, destination, protocol, .. } = *payload;
        let key = Key { source, destination, protocol, id: fragment.id };
        let offset = usize::from(fragment.offset.byte_offset());
        let mut done = Vec::new();
        let old = self
            .partial
            .iter()
            .rposition(|partial| partial.key == key)
            .and_then(|index| self.partial.remove(index));
        let mut partial = match old {
            Some(old) if old.can_take(offset, payload.bytes, origin) => old,
            old => {
                done.extend(old.and_then(Partial::give_up));
                let (buffer, start) = (IpDefragBuf::new(protocol, vec![], vec![]), vec![]);
                Partial { key, buffer, origin, start, is_snapped: false, is_repeat: true }
            }
        };
        let has_it = |whole: &Datagram| {
            whole.key == key
                && whole.bytes.get(offset..).is_some_and(|rest| rest.starts_with(payload.bytes))
        };
        partial.is_repeat &= self.whole.iter().any(has_it);
        partial.is_snapped |= payload.missing > 0;
        partial.origin = origin;
        if offset == 0 {
            partial.start = payload.bytes.into();
        }

        // A fragment that does not fit leaves a hole, and that is reported.
        let fits = payload.missing == 0
            && partial.buffer.add(fragment.offset, !fragment.is_last, payload.bytes).is_ok();
        if fits && partial.buffer.is_complete() {
            let whole = Datagram { key, bytes: partial.buffer.take_bufs().0, origin, damage: None };
            self.whole.push_back(whole.clone());
            self.whole.drain(..self.whole.len().saturating_sub(MAX_FRAGMENTED));
            done.push(whole);
        } else {
            self.partial.push_back(partial);
        }
        let extra = self.partial.len().saturating_sub(MAX_FRAGMENTED);
        done.extend(self.partial.drain(..extra).filter_map(Partial::give_up));
        done
    }

    pub fn finish(&mut self) -> Vec<Datagram> {
        self.partial.drain(..).filter_map(Partial::give_up).collect()
    }
}

impl Partial {
    fn can_take(&self, offset: usize, bytes: &[u8], origin: Origin) -> bool {
        let is_stale = origin
            .time
            .zip(self.origin.time)
            .is_some_and(|(now, then)| now.abs_diff(then) > LIFETIME);
        let has_other_start = offset == 0 && !self.start.is_empty() && self.start != bytes;
        !is_stale && !has_other_start
    }

    fn give_up(self) -> Option<Datagram> {
        let damage = if self.is_snapped { Damage::Unfinished } else { Damage::Fragments };
        (!self.is_repeat).then_some(Datagram {
            key: self.key,
            bytes: self.start,
            origin: self.origin,
            damage: Some(damage),
        })
    }
}

impl Datagram {
    pub fn payload(&self) -> Payload<'_> {
        let Key { source, destination, protocol, .. } = self.key;
        Payload { source, destination, protocol, bytes: &self.bytes, missing: 0, fragment: None }
    }
}
