//! 802.11 frames (IEEE 802.11-2020, 9.2.4 and 9.3.2), and the radiotap header before them.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use ose_validate::stream::Obstacle;

use super::link::{NoPayload, field};
use crate::limits::MAX_RECENT_WIFI_FRAMES;

const TYPE_MASK: u8 = 0x0c;
const DATA: u8 = 0x08;
const HAS_NO_BODY: u8 = 0x40;
const HAS_QOS: u8 = 0x80;

const BETWEEN_STATIONS: u8 = 0x03;
const MORE_FRAGMENTS: u8 = 0x04;
const RETRY: u8 = 0x08;
const PROTECTED: u8 = 0x40;
const HAS_HT_CONTROL: u8 = 0x80;

/// In the sequence control, and in the QoS field.
const FRAGMENT_NUMBER: u8 = 0x0f;
const IS_AGGREGATE: u8 = 0x80;

/// What comes before an EtherType (RFC 1042). A driver's padding and the longest mesh control
/// together put `MAX_BEFORE_SNAP` bytes before it.
const SNAP: [u8; 6] = [0xaa, 0xaa, 3, 0, 0, 0];
const MAX_BEFORE_SNAP: usize = 20;

/// Radiotap's bits for the fields that are present, and one of its flags.
const HAS_TIME: u32 = 1;
const HAS_FLAGS: u32 = 2;
const HAS_MORE_BITS: u32 = 1 << 31;
const BAD_FCS: u8 = 0x40;

fn has_data([kind]: [u8; 1]) -> bool {
    kind & TYPE_MASK == DATA && kind & HAS_NO_BODY == 0
}

/// The frame that follows a radiotap header, unless it is data that the radio misheard.
pub(super) fn after_radiotap(radiotap: &[u8]) -> Result<&[u8], NoPayload> {
    let len = u16::from_le_bytes(field(radiotap, 2)?).into();
    let (header, frame) = radiotap.split_at_checked(len).ok_or(NoPayload::Short)?;
    if flags_of(header).is_some_and(|flags| flags & BAD_FCS != 0) && has_data(field(frame, 0)?) {
        return Err(NoPayload::Behind(Obstacle::Corruption));
    }
    Ok(frame)
}

/// They follow the words of presence bits, and a time that is aligned to its 8 bytes.
fn flags_of(radiotap: &[u8]) -> Option<u8> {
    let mut words = radiotap.as_chunks().0.iter().skip(1).map(|word| u32::from_le_bytes(*word));
    let present = words.clone().next().filter(|present| present & HAS_FLAGS != 0)?;
    let end = 8 + 4 * words.position(|word| word & HAS_MORE_BITS == 0)?;
    radiotap.get(if present & HAS_TIME == 0 { end } else { end.next_multiple_of(8) + 8 }).copied()
}

/// Where the EtherType lies.
pub(super) fn type_offset(frame: &[u8]) -> Result<usize, NoPayload> {
    let [kind, flags] = field(frame, 0)?;
    if !has_data([kind]) {
        return Err(NoPayload::NotIp);
    }
    if flags & PROTECTED != 0 {
        return Err(NoPayload::Behind(Obstacle::Encryption));
    }
    if flags & MORE_FRAGMENTS != 0 || field::<1>(frame, 22)?[0] & FRAGMENT_NUMBER != 0 {
        return Err(NoPayload::Behind(Obstacle::Fragmentation));
    }
    let mut len = if flags & BETWEEN_STATIONS == BETWEEN_STATIONS { 30 } else { 24 };
    if kind & HAS_QOS != 0 {
        if field::<1>(frame, len)?[0] & IS_AGGREGATE != 0 {
            return Err(NoPayload::Behind(Obstacle::Aggregation));
        }
        len += if flags & HAS_HT_CONTROL == 0 { 2 } else { 6 };
    }
    // No bit says for certain that a mesh control is there: outside a mesh, its bit has other uses.
    for start in (len..=len + MAX_BEFORE_SNAP).step_by(2) {
        if field(frame, start)? == SNAP {
            return Ok(start + SNAP.len());
        }
    }
    Err(NoPayload::NotIp)
}

/// The hashes of the last frames that carried IP, the newest first.
#[derive(Default)]
pub(super) struct RecentFrames(VecDeque<u64>);

impl RecentFrames {
    /// Whether `frame` sends one of them again, which its receiver would drop.
    pub fn is_repeated_by(&mut self, frame: &[u8], payload: &[u8]) -> bool {
        let [_, flags, _, _, ends_and_sequence @ ..] = field::<24>(frame, 0).unwrap_or_default();
        let hash =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((ends_and_sequence, payload));
        let is_repeat = flags & RETRY != 0 && self.0.contains(&hash);
        self.0.truncate(MAX_RECENT_WIFI_FRAMES - 1);
        self.0.push_front(hash);
        is_repeat
    }
}
