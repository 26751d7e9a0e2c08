//! Whether C has called back into Rust on this thread.
//!
//! The runtime catches an abort with `siglongjmp`, which must not cross a frame of Rust's. So it
//! jumps only while this count is zero, and lets any other abort end the process.

use std::cell::Cell;
use std::ffi::c_int;

thread_local! {
    static DEPTH: Cell<c_int> = const { Cell::new(0) };
}

/// Does the `work` of a function that C calls.
pub fn in_callback<T>(work: impl FnOnce() -> T) -> T {
    DEPTH.set(DEPTH.get() + 1);
    let result = work();
    DEPTH.set(DEPTH.get() - 1);
    result
}

/// Where C can read the count, for as long as this thread lives.
pub fn callback_depth() -> *const c_int {
    DEPTH.with(|depth| depth.as_ptr().cast_const())
}

#[test]
fn the_count_is_zero_only_outside_all_callbacks() {
    // SAFETY: this thread is alive.
    let depth = || unsafe { callback_depth().read() };
    assert_eq!(
        [depth(), in_callback(|| in_callback(depth)), in_callback(depth), depth()],
        [0, 2, 1, 0]
    );
}
