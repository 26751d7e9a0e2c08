//! The header of an 802.11 frame (IEEE 802.11-2020, 9.2.4 and 9.3.2).

use ose_validate::stream::Obstacle;

use super::link::{NoPayload, field};

const TYPE_MASK: u8 = 0x0c;
const DATA: u8 = 0x08;
const HAS_NO_BODY: u8 = 0x40;
const HAS_QOS: u8 = 0x80;

const BETWEEN_STATIONS: u8 = 0x03;
const PROTECTED: u8 = 0x40;
const HAS_HT_CONTROL: u8 = 0x80;

/// In the QoS field.
const IS_AGGREGATE: u8 = 0x80;

/// What comes before an EtherType (RFC 1042).
const SNAP: [u8; 6] = [0xaa, 0xaa, 3, 0, 0, 0];

/// Where the EtherType lies.
pub(super) fn type_offset(frame: &[u8]) -> Result<usize, NoPayload> {
    let [kind, flags] = field(frame, 0)?;
    if kind & TYPE_MASK != DATA || kind & HAS_NO_BODY != 0 {
        return Err(NoPayload::NotIp);
    }
    if flags & PROTECTED != 0 {
        return Err(NoPayload::Behind(Obstacle::Encryption));
    }
    let mut len = if flags & BETWEEN_STATIONS == BETWEEN_STATIONS { 30 } else { 24 };
    if kind & HAS_QOS != 0 {
        if field::<1>(frame, len)?[0] & IS_AGGREGATE != 0 {
            return Err(NoPayload::Behind(Obstacle::Aggregation));
        }
        len += if flags & HAS_HT_CONTROL == 0 { 2 } else { 6 };
    }
    // Some drivers pad the header to a whole word.
    for start in [len, len.next_multiple_of(4)] {
        if field(frame, start)? == SNAP {
            return Ok(start + SNAP.len());
        }
    }
    Err(NoPayload::NotIp)
}
