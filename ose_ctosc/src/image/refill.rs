//! Other contents for one context of an image that exists already.

use std::ops::Range;

use ose_layout::Layout;

use super::writer::ImageWriter;
use crate::Message;
use crate::limits::MAX_DEPTH;

const MARKER: &[u8] = b"#bundle\0";

/// The marker and the time tag.
const HEADER_LEN: usize = 16;

/// Why a context was left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefillError {
    /// The new contents are not a bundle.
    NotABundle,
    /// The context has room for a bundle of only this length.
    TooLong(usize),
}

/// The end of one context in an image: its bundle and its free space, each after its length.
#[derive(Clone, Debug)]
pub struct Refill {
    layout: Layout,
    range: Range<usize>,
}

impl Refill {
    /// The first context that has `address`, if it holds a bundle.
    pub fn find(image: &[u8], layout: &Layout, address: &[u8]) -> Option<Self> {
        // The image's own size word comes first.
        let range = ContextFinder::new(image, layout, address)?.in_bundle(4..image.len(), 0)?;
        Some(Self { layout: layout.clone(), range })
    }

    /// Puts `bundle` in the context, and moves the border of its free space to match.
    ///
    /// # Errors
    ///
    /// `bundle` is not one, or does not fit.
    pub fn put(&self, image: &mut [u8], bundle: &[u8]) -> Result<(), RefillError> {
        if !bundle.starts_with(MARKER) {
            return Err(RefillError::NotABundle);
        }
        let room = self.range.len() - 8;
        let free = room.checked_sub(bundle.len()).ok_or(RefillError::TooLong(room))?;
        let mut new =
            ImageWriter { layout: &self.layout, bytes: Vec::with_capacity(self.range.len()) };
        new.bundle_and_free_space(|new| new.put(bundle).map(|_| free))
            .map_err(|_| RefillError::TooLong(room))?;
        image[self.range.clone()].copy_from_slice(&new.bytes);
        Ok(())
    }
}

struct ContextFinder<'a> {
    image: &'a [u8],
    address: &'a [u8],
    /// A context's type tags, with their padding.
    tags: Vec<u8>,
    /// From a context's size word to its bundle.
    to_bundle: usize,
}

impl<'a> ContextFinder<'a> {
    /// Learns the shape of a context by writing one.
    fn new(image: &'a [u8], layout: &Layout, address: &'a [u8]) -> Option<Self> {
        let mut sample = ImageWriter { layout, bytes: Vec::new() };
        let to_bundle = sample.context("/cx", 0, |sample| sample.empty_bundle().map(|_| 0)).ok()?;
        let tags = Message::new(layout.type_tags()).no_tags().encode().ok()?;
        Some(Self { image, address, tags, to_bundle })
    }

    /// The wanted context, from its bundle's size word to its end.
    fn in_bundle(&self, bundle: Range<usize>, depth: u8) -> Option<Range<usize>> {
        let mut start = bundle.start + HEADER_LEN;
        while start < bundle.end && depth < MAX_DEPTH {
            let element = self.sized(start).filter(|element| element.end <= bundle.end)?;
            if let Some(inner) = self.bundle_of(element.clone(), depth) {
                if self.image[element.start..].starts_with(self.address) {
                    return Some(inner - 4..element.end);
                }
                let found =
                    self.sized(inner - 4).and_then(|inner| self.in_bundle(inner, depth + 1));
                if found.is_some() {
                    return found;
                }
            }
            start = element.end;
        }
        None
    }

    /// What the size word at `start` covers.
    fn sized(&self, start: usize) -> Option<Range<usize>> {
        let size = u32::from_be_bytes(*self.image.get(start..)?.first_chunk()?);
        Some(start + 4..(start + 4).checked_add(size as usize)?)
            .filter(|range| range.end <= self.image.len())
    }

    /// Where the bundle in `element` starts, if `element` is a context.
    fn bundle_of(&self, element: Range<usize>, depth: u8) -> Option<usize> {
        let is_bundle = |&start: &usize| {
            start + HEADER_LEN + 4 <= element.end && self.image[start..].starts_with(MARKER)
        };
        let ([_, _, _, 0], rest) = self.image[element.clone()].split_first_chunk()? else {
            return None;
        };
        let usual = Some(element.start - 4 + self.to_bundle).filter(is_bundle);
        match usual {
            Some(_) if rest.starts_with(&self.tags) => usual,
            // A test may allow a fixture of another layout. Its contexts are still the outermost
            // elements, and the registers in those.
            _ if depth == 0 || (depth == 1 && !self.has_usual_roots()) => {
                usual.or_else(|| element.clone().skip(4).step_by(4).find(is_bundle))
            }
            _ => None,
        }
    }

    fn has_usual_roots(&self) -> bool {
        let first = 4 + HEADER_LEN;
        let has = |offset: usize, bytes: &[u8]| {
            self.image.get(first + offset..).is_some_and(|rest| rest.starts_with(bytes))
        };
        has(8, &self.tags) && has(self.to_bundle, MARKER)
    }
}
