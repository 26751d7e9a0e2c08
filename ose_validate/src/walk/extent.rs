//! Where an element ends, going by its contents and not by its size word.

#![allow(clippy::arithmetic_side_effects, reason = "every offset lies within one input")]

use super::{BUNDLE_HEADER_LEN, Flaw, FlawAt, Span, Visitor, Walker, elements, is_bundle};
use crate::Dialect;

/// Whether `element`'s own structure ends exactly where its size word says.
pub(crate) fn fills_its_size(element: Span<'_>) -> bool {
    let end =
        if is_bundle(element.bytes) { boundaries(element).last() } else { message_end(element) };
    end == Some(element.end())
}

/// The element after the size word at the start of `rest`, as far as its own structure reaches,
/// if a sound element or the end of the bundle follows it.
pub(crate) fn element_by_content(rest: Span<'_>) -> Option<Span<'_>> {
    let mut after = rest.after(4);
    let end = if is_bundle(after.bytes) {
        // A bundle's siblings read like more elements of its own, so only the size can say where it ends.
        let stated = after.offset.saturating_add(rest.size()?);
        boundaries(after).min_by_key(|end| end.abs_diff(stated))?
    } else {
        message_end(after)?
    };
    let element = after.take(end - after.offset)?;
    let follows_well = after.is_empty()
        || Walker::new((), Dialect::Ose).next_element(&mut after).is_some_and(fills_its_size);
    follows_well.then_some(element)
}

/// Every offset at which `bundle` could end.
pub(crate) fn boundaries(bundle: Span<'_>) -> impl Iterator<Item = usize> {
    core::iter::once(bundle.offset + BUNDLE_HEADER_LEN).chain(elements(bundle).map(Span::end))
}

/// Where the message at the start of `bytes` ends, going by its type tags.
pub(crate) fn message_end(bytes: Span<'_>) -> Option<usize> {
    struct End(Option<usize>);
    impl Visitor<'_> for End {
        fn fault(&mut self, fault: FlawAt<'_>) {
            match fault.problem {
                Flaw::Trailing => self.0 = self.0.and(Some(fault.span.offset)),
                Flaw::Padding { .. } | Flaw::ArrayNotClosed | Flaw::ArrayNotOpen => {}
                _ => self.0 = None,
            }
        }
    }
    let mut walker = Walker::new(End(Some(bytes.end())), Dialect::Ose);
    walker.message(bytes, 0);
    walker.visitor.0
}
