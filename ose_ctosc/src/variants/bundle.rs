//! Faults in a bundle's header and in its size words.

use std::sync::Arc;

use super::{Fault, Recipe, Variant, Variants, WrongSize, of, wrong_sizes};
use crate::{Bundle, Packet};

/// The marker and the time tag.
const HEADER_LEN: usize = 16;

pub(super) fn variants(bundle: &Bundle) -> Variants<'_> {
    let bytes = bundle.clone().encode().unwrap_or_default();
    let ends_with = |tail: &[u8]| bundle.clone().element(Packet::raw(tail));
    let marked = |marker: &[u8]| Packet::raw([marker, &bytes[8..]].concat());
    let own = [
        Variant::new(Fault::MarkerMisspelt, marked(b"#bundlx\0")),
        Variant::new(Fault::MarkerInCapitals, marked(b"#BUNDLE\0")),
        Variant::new(Fault::MarkerRunsOn, marked(b"#bundles")),
        Variant::new(Fault::MarkerNoNul, marked(b"#bundle")),
        Variant::new(Fault::NoTimeTag, Packet::raw(&bytes[..8])),
        Variant::new(Fault::TimeTagCut, Packet::raw(&bytes[..12])),
        Variant::new(Fault::EndsAfterSize, ends_with(&[0, 0, 0, 8])),
        Variant::new(Fault::EndsWithinSize, ends_with(&[0, 1])),
        Variant::new(Fault::ZeroWord, ends_with(&[0; 4])),
    ];

    let (mut left, shared) = (bytes.len() - HEADER_LEN, Arc::new(bundle.clone()));
    let in_elements = bundle.elements.iter().enumerate().flat_map(move |(index, element)| {
        let len = element.encode().map_or(0, |bytes| bytes.len());
        let room = left - 4;
        left = room - len;

        let mut sizes = wrong_sizes(len, room);
        sizes.extend([
            (WrongSize::Zero, 0),
            (WrongSize::WordShort, len as i32 - 4),
            (WrongSize::Unaligned, len as i32 - 1),
        ]);
        sizes.extend((room > len).then_some((WrongSize::WordLong, len as i32 + 4)));
        let by_size = sizes.into_iter().map(move |(how, size)| {
            Variant::new(Fault::ElementSize(how), element.clone().size(size))
        });
        let sized =
            |variant: Variant| Variant { recipe: Recipe::Sized(variant.recipe.into()), ..variant };
        let bundle = shared.clone();
        by_size.chain(of(element).map(sized)).map(move |mut variant| {
            variant.recipe =
                Recipe::Element { bundle: bundle.clone(), index, new: variant.recipe.into() };
            variant.elements.insert(0, index);
            variant
        })
    });
    Box::new(own.into_iter().chain(in_elements))
}
