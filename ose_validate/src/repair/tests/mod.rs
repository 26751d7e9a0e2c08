//! Each packet here is written by hand from OSC 1.0, so that no encoder vouches for the reader.

mod bundle;
mod edit;
mod message;
mod numbers;
mod padding;
mod search;
mod survey;
mod tags;
mod text;
mod typed;
mod whole;

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Repair, edits, find};
use crate::walk::Flaws;
use crate::{Dialect, Mistake};

/// `"/a"(1)`, of 12 bytes.
const A: &[u8] = b"/a\0\0,i\0\0\0\0\0\x01";

/// `"/b"()`, of 8 bytes.
const B: &[u8] = b"/b\0\0,\0\0\0";

/// The marker, and the time tag that means "immediately".
const HEADER: &[u8] = b"#bundle\0\0\0\0\0\0\0\0\x01";

/// A bundle's header and then `parts`, with no size word but those among them.
fn bundle_of(parts: &[&[u8]]) -> Vec<u8> {
    [HEADER, &parts.concat()].concat()
}

fn size(size: i32) -> [u8; 4] {
    size.to_be_bytes()
}

/// Bytes as a literal has them, so that a failure can be read.
fn escaped(bytes: &[u8]) -> String {
    bytes.escape_ascii().to_string()
}

fn cause(packet: &[u8]) -> Option<Mistake> {
    find(packet, Dialect::Osc).map(|repair| repair.mistake)
}

/// Whether an edit for `mistake` is tried at all, whatever comes of it.
fn is_suspected(mistake: Mistake, packet: &[u8]) -> bool {
    edits(packet, Dialect::Osc).iter().any(|edit| edit.mistake == mistake)
}

#[track_caller]
#[expect(clippy::panic, reason = "a test fails by it")]
fn repair_of(mistake: Mistake, packet: &[u8], last_words: &str) -> Repair {
    let shown = escaped(packet);
    assert!(Flaws::of(packet, Dialect::Osc).has_error, "{shown} needs no repair");
    let Some(repair) = find(packet, Dialect::Osc) else { panic!("{shown} has no repair") };
    assert_eq!(repair.mistake, mistake, "{shown}: {}", repair.message);
    assert!(repair.message.ends_with(last_words), "{shown}: {}", repair.message);
    assert!(!Flaws::of(&repair.bytes, Dialect::Osc).has_error, "{shown} stays broken");
    repair
}

/// Each row has a packet, what its sender meant, and how the cause ends.
#[track_caller]
fn assert_mended(mistake: Mistake, rows: &[(&[u8], &[u8], &str)]) {
    for &(packet, meant, last_words) in rows {
        let repair = repair_of(mistake, packet, last_words);
        assert_eq!(escaped(&repair.bytes), escaped(meant));
        assert!(repair.is_meant, "{}", escaped(packet));
    }
}

/// Each row has a packet whose meaning is lost, and how the cause ends.
#[track_caller]
fn assert_explained(mistake: Mistake, rows: &[(&[u8], &str)]) {
    for &(packet, last_words) in rows {
        assert!(!repair_of(mistake, packet, last_words).is_meant, "{}", escaped(packet));
    }
}

#[track_caller]
fn assert_not_blamed(mistake: Mistake, packets: &[&[u8]]) {
    for packet in packets {
        assert_ne!(cause(packet), Some(mistake), "{}", escaped(packet));
    }
}

#[track_caller]
fn assert_not_suspected(mistake: Mistake, packets: &[&[u8]]) {
    for packet in packets {
        assert!(!is_suspected(mistake, packet), "{}", escaped(packet));
    }
}
