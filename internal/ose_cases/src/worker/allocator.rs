//! Keeps a worker's own memory out of a sanitizer's heap.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_int, c_void};

/// What `malloc` promises.
const USUAL_ALIGNMENT: usize = 2 * size_of::<usize>();

unsafe extern "C" {
    fn __libc_malloc(len: usize) -> *mut c_void;
    fn __libc_calloc(count: usize, len: usize) -> *mut c_void;
    fn __libc_realloc(block: *mut c_void, len: usize) -> *mut c_void;
    fn __libc_free(block: *mut c_void);
    safe fn malloc_trim(kept_len: usize) -> c_int;
}

/// Gives the pages of freed blocks back, so that no later fork has to copy them.
pub(super) fn trim() {
    malloc_trim(0);
}

/// glibc's allocator, by the names that no sanitizer replaces. A program that calls
/// [`serve`](crate::serve) must have it as its global one.
///
/// So the sanitizer's heap has only the library's blocks, and none of ours is taken for a leak. It
/// also stays small, and a fork is slow by the pages that it has to copy.
#[derive(Debug)]
pub struct Unsanitized;

// SAFETY: each block goes back to the allocator that it came from, which its alignment decides.
unsafe impl GlobalAlloc for Unsanitized {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: by this function's contract.
        unsafe {
            if is_usual(layout) {
                __libc_malloc(layout.size()).cast()
            } else {
                System.alloc(layout)
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: by this function's contract.
        unsafe {
            if is_usual(layout) {
                __libc_calloc(layout.size(), 1).cast()
            } else {
                System.alloc_zeroed(layout)
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, len: usize) -> *mut u8 {
        // SAFETY: by this function's contract.
        unsafe {
            if is_usual(layout) {
                __libc_realloc(block.cast(), len).cast()
            } else {
                System.realloc(block, layout, len)
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: by this function's contract.
        unsafe {
            if is_usual(layout) { __libc_free(block.cast()) } else { System.dealloc(block, layout) }
        }
    }
}

fn is_usual(layout: Layout) -> bool {
    layout.align() <= USUAL_ALIGNMENT
}
