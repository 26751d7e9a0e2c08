//! The validator beside `rosc`'s decoder, and beside `memcmp`.

use std::hint::black_box;

use ose_fixtures::{ImageBuilder, Layout};
use ose_validate::{Dialect, validate, validate_image};

use crate::measure::{header, race, row};
use crate::workloads;

fn against_rosc(what: &str, packets: &[Vec<u8>]) {
    let repeats = 1 + 500_000 / packets.iter().map(Vec::len).sum::<usize>();
    fn all(packets: &[Vec<u8>], repeats: usize, is_ok: impl Fn(&[u8]) -> bool) {
        for _ in 0..repeats {
            packets.iter().for_each(|packet| assert!(is_ok(black_box(packet))));
        }
    }
    let [ours, theirs] = race(
        101,
        [
            &mut || {
                all(packets, repeats, |packet| validate(packet, black_box(Dialect::Osc)).is_ok())
            },
            &mut || {
                all(packets, repeats, |packet| black_box(rosc::decoder::decode_udp(packet)).is_ok())
            },
        ],
    )
    .map(|time| time.as_secs_f64() / (repeats * packets.len()) as f64);
    row(what, ours, "`rosc::decoder::decode_udp`", theirs);
}

pub fn run() {
    header();
    let mut rng = fastrand::Rng::with_seed(0x05c);
    let mut packets = vec![
        ("one message".into(), workloads::small()),
        ("a bundle of numbers".into(), workloads::tracking(&mut rng)),
        ("a bundle of strings and blobs".into(), workloads::strings(&mut rng)),
        ("nested bundles".into(), workloads::nested()),
    ];
    for entry in std::env::var_os("PACKETS")
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap())
        .flatten()
    {
        packets
            .push((entry.file_name().display().to_string(), std::fs::read(entry.path()).unwrap()));
    }
    for (what, packet) in packets {
        against_rosc(&format!("{what}, {} bytes", packet.len()), &[packet]);
    }
    against_rosc("each of 10,000 varied packets", &workloads::pool(&mut rng));

    let layout = Layout::builtin("libose-2023").unwrap();
    let image = ImageBuilder::vm(&layout).size(8 << 20).register_size(1 << 20).build().unwrap();
    let copy = image.clone();
    let [ours, theirs] = race(
        101,
        [&mut || assert!(validate_image(black_box(&image), &layout).is_ok()), &mut || {
            assert!(black_box(&image) == black_box(&copy))
        }],
    );
    row("an 8 MiB VM, mostly free space", ours.as_secs_f64(), "`memcmp`", theirs.as_secs_f64());
}
