//! Packets that pass the usual sizes of a fixed buffer, up to what a datagram holds.

use ose_ctosc::{Bundle, Message};

use super::{Feature, SENTINEL, Vectors, alone, blob, letters};

/// The first makes a packet of 65,504 bytes, the most that UDP over IPv4 carries. It comes first,
/// so that an adapter is tried only once for how long a line it can read.
const BLOB_LENS: [usize; 7] = [65_488, 40_000, 20_000, 10_000, 5000, 2500, 1200];

pub(super) fn add(suite: &mut Vectors) {
    for len in BLOB_LENS {
        suite.add_argument(
            Feature::Large,
            &format!("large-blob-{len}"),
            &format!("a blob of {len} bytes"),
            blob(len),
        );
    }
    for len in [65_000, 5000, 1200] {
        suite.add_argument(
            Feature::Large,
            &format!("large-string-{len}"),
            &format!("a string of {len} bytes"),
            letters(len),
        );
    }
    let long_address = Message::new(format!("/{}", letters(1199))).arg(SENTINEL);
    suite.add(Feature::Large, "large-address-1200", "an address of 1200 bytes", long_address);
    for count in [2000, 300] {
        suite.add(
            Feature::Large,
            &format!("large-arguments-{count}"),
            &format!("{count} ints"),
            Message::new("/a").args(1..=count),
        );
        let bundle = Bundle::immediate().elements((1..=count).map(alone));
        suite.add(
            Feature::Large,
            &format!("large-bundle-{count}"),
            &format!("a bundle with {count} messages"),
            bundle,
        );
    }
    let around = Bundle::immediate().elements([alone(blob(40_000)), alone(SENTINEL)]);
    suite.add(
        Feature::Large,
        "large-element-40000",
        "an element whose size does not fit in a signed short",
        around,
    );
}
