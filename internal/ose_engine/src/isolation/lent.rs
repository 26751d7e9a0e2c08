//! Memory that the code under test has pointers into, while we look at it between its steps.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// Each use of a `&mut [u8]` would end the life of the pointers that were taken from it. So this
/// holds the one pointer that those, and our own brief references, are all made from.
pub(crate) struct Lent<'m> {
    bytes: *mut [u8],
    borrow: PhantomData<&'m mut [u8]>,
}

// SAFETY: it stands for a `&mut [u8]`.
unsafe impl Send for Lent<'_> {}
// SAFETY: as above.
unsafe impl Sync for Lent<'_> {}

impl<'m> Lent<'m> {
    pub fn new(bytes: &'m mut [u8]) -> Self {
        Self { bytes, borrow: PhantomData }
    }

    /// It stays valid for as long as `self` lives.
    pub fn pointer(&self) -> *mut [u8] {
        self.bytes
    }
}

impl Deref for Lent<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are borrowed for `'m`, and no pointer is used while a reference lives.
        unsafe { &*self.bytes }
    }
}

impl DerefMut for Lent<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above, and `self` is borrowed uniquely.
        unsafe { &mut *self.bytes }
    }
}
