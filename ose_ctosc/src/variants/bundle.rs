//! Faults in a bundle's header and in its size words.

use super::{Variant, Variants, of, wrong_sizes};
use crate::{Bundle, Packet};

/// The marker and the time tag.
const HEADER_LEN: usize = 16;

pub(super) fn variants(bundle: &Bundle) -> Variants<'_> {
    let bytes = bundle.clone().encode().unwrap_or_default();
    let ends_with = |tail: &[u8]| bundle.clone().element(Packet::raw(tail));
    let own = [
        Variant::new(Packet::raw([b"#bundlx", &bytes[7..]].concat()), "the marker is misspelt"),
        Variant::new(Packet::raw([b"#bundle", &bytes[8..]].concat()), "the marker has no NUL"),
        Variant::new(Packet::raw(&bytes[..8]), "the bundle has no time tag"),
        Variant::new(Packet::raw(&bytes[..12]), "the time tag is cut short"),
        Variant::new(ends_with(&[0, 0, 0, 8]), "the bundle ends after a size word"),
        Variant::new(ends_with(&[0, 1]), "the bundle ends within a size word"),
    ];

    let mut left = bytes.len() - HEADER_LEN;
    let in_elements = bundle.elements.iter().enumerate().flat_map(move |(index, element)| {
        let len = element.encode().map_or(0, |bytes| bytes.len());
        let room = left - 4;
        left = room - len;

        let mut sizes = wrong_sizes(len, room);
        sizes.extend([
            (0, "is 0"),
            (len as i32 - 4, "is a word short"),
            (len as i32 - 1, "is not a multiple of 4"),
        ]);
        let by_size = sizes.into_iter().map(move |(size, how)| {
            Variant::new(element.clone().size(size), format!("the size of element {index} {how}"))
        });
        let inside = of(element).map(move |Variant { packet, fault }| {
            Variant::new(packet.sized(), format!("in element {index}, {fault}"))
        });
        by_size.chain(inside).map(move |Variant { packet, fault }| {
            let (before, after) = (&bundle.elements[..index], &bundle.elements[index + 1..]);
            let elements = before.iter().cloned().chain([packet]).chain(after.iter().cloned());
            Variant::new(Bundle::with(bundle.time.clone()).elements(elements), fault)
        })
    });
    Box::new(own.into_iter().chain(in_elements))
}
