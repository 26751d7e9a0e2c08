//! The one rule, on generated pastes: each is read exactly, or refused.

mod forms;
mod surroundings;

use fastrand::Rng;
use ose_ctosc::generate::Generator;
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;

use self::forms::{FORMS, Form};
use self::surroundings::Surroundings;
use super::{Extent, decode};

/// Half are valid. The others are cut short, or have a byte more, less or changed.
fn packet(rng: &mut Rng) -> Vec<u8> {
    let kind = if rng.u8(..4) == 0 { Kind::Bundle } else { Kind::Message };
    let Item::Packet(packet) = Generator::new(rng.u64(..), false).items(&[kind]).remove(0) else {
        unreachable!()
    };
    let mut bytes = packet.encode().unwrap();
    let at = rng.usize(4..bytes.len());
    match rng.u8(..8) {
        0 => bytes.truncate(at + 1),
        1 => bytes.insert(at, rng.u8(..)),
        2 => drop(bytes.remove(at)),
        3 => bytes[at] = rng.u8(..),
        _ => {}
    }
    bytes
}

/// The share of `count` pastes that is read.
fn share_read(form: &Form, count: u64) -> f64 {
    let is_read = |&seed: &u64| {
        let mut rng = Rng::with_seed(seed);
        let packets: Vec<_> = (0..[1, 1, 2, 3][rng.usize(..4)]).map(|_| packet(&mut rng)).collect();
        let text = Surroundings::draw(&mut rng, form).around(&packets, &mut rng);
        let Ok(paste) = decode(&text, Extent::AnyPackets) else { return false };
        let read: Vec<_> = paste.packets.iter().map(|packet| hex::encode(&packet.bytes)).collect();
        assert!(
            read.is_empty() || read == Vec::from_iter(packets.iter().map(hex::encode)),
            "{}, seed {seed}: {read:?}\n{text}",
            form.name
        );
        !read.is_empty()
    };
    (0..count).filter(is_read).count() as f64 / count as f64
}

#[test]
fn a_paste_is_read_exactly_or_refused() {
    for form in &FORMS {
        let share = share_read(form, 100);
        println!("{:5.1}% of {}", 100.0 * share, form.name);
        // With no code around them, those could mostly be octal too.
        assert!(share > 0.5 || form.name == "decimal escapes", "{}", form.name);
    }
}
