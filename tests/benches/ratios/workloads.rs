//! Seeded packets like those that OSC programs send.

use fastrand::Rng;
use ose_ctosc::{Arg, Bundle, Message, Packet};

fn word(rng: &mut Rng, lens: std::ops::Range<usize>) -> String {
    (0..rng.usize(lens)).map(|_| rng.lowercase()).collect()
}

fn frequency(voice: usize) -> Message {
    Message::new(format!("/synth/{voice}/freq")).arg(440.0_f32)
}

pub fn small() -> Vec<u8> {
    frequency(1).encode().unwrap()
}

/// 64 bodies, each with five to seven numbers.
pub fn tracking(rng: &mut Rng) -> Vec<u8> {
    let body = |index| {
        let address = format!("/body/{index}/{}", word(rng, 6..14));
        Message::new(address).args(
            (0..rng.usize(5..8))
                .map(|_| if rng.u8(..4) == 0 { Arg::from(rng.i32(..)) } else { rng.f32().into() }),
        )
    };
    Bundle::immediate().elements((0..64).map(body)).encode().unwrap()
}

/// 200 messages of a string and a blob.
pub fn strings(rng: &mut Rng) -> Vec<u8> {
    let entry =
        |index| {
            Message::new(format!("/library/{index}/entry"))
                .arg(word(rng, 10..45))
                .arg(vec![7_u8; rng.usize(..200)])
        };
    Bundle::immediate().elements((0..200).map(entry)).encode().unwrap()
}

/// Three branches a level, six levels deep.
pub fn nested() -> Vec<u8> {
    fn tree(depth: usize, voice: usize) -> Packet {
        if depth == 0 {
            frequency(voice).into()
        } else {
            Bundle::immediate().elements((0..3).map(|voice| tree(depth - 1, voice))).into()
        }
    }
    tree(6, 0).encode().unwrap()
}

/// Too many and too varied for the processor to learn their branches.
pub fn pool(rng: &mut Rng) -> Vec<Vec<u8>> {
    fn message(rng: &mut Rng) -> Message {
        let address: String =
            (0..rng.usize(1..5)).map(|_| format!("/{}", word(rng, 1..10))).collect();
        Message::new(address).args((0..rng.usize(..7)).map(|_| match rng.u8(..12) {
            0..4 => Arg::from(rng.f32()),
            4..7 => rng.i32(..).into(),
            7..9 => word(rng, 0..24).into(),
            9 => vec![7_u8; rng.usize(..40)].into(),
            10 => rng.f64().into(),
            _ => rng.bool().into(),
        }))
    }
    let packet = |_| match rng.bool() {
        true => message(rng).encode(),
        false => Bundle::immediate().elements((0..rng.usize(1..9)).map(|_| message(rng))).encode(),
    };
    (0..10_000).map(packet).map(Result::unwrap).collect()
}
