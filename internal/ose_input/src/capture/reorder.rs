//! The segments of one TCP stream, put back in order.

use std::collections::BTreeMap;

use ose_validate::stream::Origin;

pub(super) struct Segment {
    /// That of its first byte.
    pub sequence: u32,
    pub bytes: Vec<u8>,
    /// How many more were sent, which the capture cut off.
    pub missing: usize,
    pub origin: Origin,
}

pub(super) enum Delivery {
    Bytes(Vec<u8>),
    /// So many bytes were in a segment, and cut off.
    Snapped(usize),
    /// So many bytes were never seen.
    Gap(u64),
}

/// Places count from the first byte that was seen, and do not wrap.
pub(super) struct Reorder {
    first_sequence: u32,
    next: i64,
    waiting: BTreeMap<i64, Segment>,
    pub waiting_len: usize,
}

/// What a waiting segment costs besides its bytes.
const OVERHEAD: usize = 256;

impl Reorder {
    pub fn new(first_sequence: u32) -> Self {
        Self { first_sequence, next: 0, waiting: BTreeMap::new(), waiting_len: 0 }
    }

    pub fn starts_at(&self, sequence: u32) -> bool {
        self.first_sequence == sequence
    }

    /// The place of `sequence`, which is the nearest one that has that number.
    pub fn place(&self, sequence: u32) -> i64 {
        let expected = self.first_sequence.wrapping_add(self.next as u32);
        self.next + i64::from(sequence.wrapping_sub(expected).cast_signed())
    }

    pub fn has_reached(&self, place: i64) -> bool {
        self.next >= place
    }

    /// An empty segment says only that the stream has come this far.
    pub fn add(&mut self, place: i64, segment: Segment) {
        if self.waiting.get(&place).is_none_or(|old| old.bytes.len() < segment.bytes.len()) {
            self.waiting_len += segment.bytes.len() + OVERHEAD;
            self.waiting_len -=
                self.waiting.insert(place, segment).map_or(0, |old| old.bytes.len() + OVERHEAD);
        }
    }

    /// Gives out what is in order. If `gives_up`, it waits no longer for what is missing.
    pub fn drain(&mut self, gives_up: bool, mut take: impl FnMut(Delivery, Origin)) {
        while let Some(entry) =
            self.waiting.first_entry().filter(|entry| gives_up || *entry.key() <= self.next)
        {
            let (place, Segment { mut bytes, missing, origin, .. }) = entry.remove_entry();
            self.waiting_len -= bytes.len() + OVERHEAD;
            // A FIN that the capture lacks takes one place, and is no data.
            if place > self.next + i64::from(bytes.is_empty()) {
                take(Delivery::Gap(place.abs_diff(self.next)), origin);
            }
            self.next = self.next.max(place);
            let end = place + bytes.len() as i64;
            if end > self.next {
                bytes.drain(..self.next.abs_diff(place) as usize);
                take(Delivery::Bytes(bytes), origin);
                self.next = end;
            }
            if missing > 0 && end + missing as i64 > self.next {
                take(Delivery::Snapped(missing), origin);
                self.next = end + missing as i64;
            }
        }
    }
}
