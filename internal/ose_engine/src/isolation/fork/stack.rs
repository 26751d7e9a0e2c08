//! The call stack, from within a signal handler.

use std::ffi::{c_int, c_void};

use crate::limits::MAX_FRAMES;

type Visit = extern "C" fn(*mut c_void, *mut c_void) -> c_int;

// The unwinder that Rust's own panics use.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, state: *mut c_void) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_exact: *mut c_int) -> usize;
}

/// Gives `take` an address within the instruction that each frame is at, the innermost first, and
/// whether a signal interrupted that frame. On a stack that is smashed it may crash.
pub(super) fn walk(take: &mut dyn FnMut(usize, bool)) {
    struct Walk<'t>(&'t mut dyn FnMut(usize, bool), usize);

    extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
        let mut is_exact = 0;
        // SAFETY: `frame` is the unwinder's own, and `walk` is the one below.
        let (address, Walk(take, count)) =
            unsafe { (_Unwind_GetIPInfo(frame, &raw mut is_exact), &mut *walk.cast::<Walk<'_>>()) };
        // A return address lies after its call, and may be on the next line.
        take(address.saturating_sub(usize::from(is_exact == 0)), is_exact != 0);
        *count += 1;
        c_int::from(*count == MAX_FRAMES)
    }

    let mut walk = Walk(take, 0);
    // SAFETY: `visit` takes `walk` for what it is, and only until this returns.
    unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
}
