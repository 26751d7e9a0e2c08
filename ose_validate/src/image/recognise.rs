//! What can be told of an image when no layout is named.

use alloc::vec::Vec;

use ose_layout::Layout;

use super::shape::Head;
use super::{ContextPart, Image, vm};
use crate::walk::{BUNDLE_HEADER_LEN, MARKER, Span, elements};

/// Whether `bytes` are plainly an image: a size word, and a bundle that starts with `/sx`.
pub fn is_image(bytes: &[u8]) -> bool {
    let bundle = Span::new(bytes).after(4);
    bundle.bytes.starts_with(MARKER)
        && bundle.after(BUNDLE_HEADER_LEN + 4).bytes.starts_with(b"/sx\0")
}

/// The built-in layout with the image's type tags, and with the registers that the image has.
pub fn layout_of(bytes: &[u8]) -> Option<Layout> {
    let bundle = Span::new(bytes).after(4);
    // The first is read without its size word, and `/cx` answers if `/sx` is damaged.
    let candidates =
        core::iter::once(bundle.after(BUNDLE_HEADER_LEN + 4)).chain(elements(bundle).take(2));
    let layout = candidates.filter_map(Head::of).find_map(|head| {
        Layout::builtins().iter().find(|layout| layout.type_tags().as_bytes() == head.tags.bytes)
    })?;

    let image = super::Reader::read(bytes, layout, None, false);
    let Some(working) = working_bundle(&image).filter(|_| image.kind == super::ImageKind::Vm)
    else {
        return Some(layout.clone());
    };
    let addresses: Vec<_> = elements(working)
        .take(1 + layout.declaration().vm.registers.len())
        .filter_map(vm::address_of)
        .collect();
    Some(
        layout.with_registers(|register| addresses.contains(&register.address.as_str().as_bytes())),
    )
}

fn working_bundle<'a>(image: &Image<'a>) -> Option<Span<'a>> {
    image.bundle_of(image.part(&ContextPart::Working)?).map(Span::new)
}
