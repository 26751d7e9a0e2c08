//! The variables in which a library can keep state from one call to the next.

use std::ops::Range;
use std::ptr;

/// To read more than this would take longer than to make a new child.
const MAX_LEN: u64 = 64 << 10;

#[derive(Debug)]
pub struct LibraryVariables(Vec<Range<usize>>);

impl LibraryVariables {
    /// Those at these `addresses` in a library's file, to which the loader has added `slide`. `None`
    /// if they are too long to watch.
    ///
    /// # Safety
    ///
    /// The library is loaded, and stays so.
    pub unsafe fn at(addresses: &[Range<u64>], slide: u64) -> Option<Self> {
        let len: u64 = addresses.iter().map(|it| it.end - it.start).sum();
        let moved = |address: u64| address.wrapping_add(slide) as usize;
        (len <= MAX_LEN)
            .then(|| Self(addresses.iter().map(|it| moved(it.start)..moved(it.end)).collect()))
    }

    /// A sanitizer's red zones are among them, so they are read in a way that it does not check.
    pub(super) fn bytes(&self) -> impl Iterator<Item = u8> {
        // SAFETY: by the contract of `at`.
        let read = |address| unsafe { ptr::with_exposed_provenance::<u8>(address).read_volatile() };
        self.0.iter().cloned().flatten().map(read)
    }
}
