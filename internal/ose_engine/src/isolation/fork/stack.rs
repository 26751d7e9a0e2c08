//! The call stack, from within a signal handler.

use std::ffi::{c_int, c_void};
use std::ops::Range;

use super::processor::Interruption;
use crate::limits::MAX_FRAMES;

type Visit = extern "C" fn(*mut c_void, *mut c_void) -> c_int;

// The unwinder that Rust's own panics use.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, state: *mut c_void) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_exact: *mut c_int) -> usize;
}

/// Gives `take` an address within the instruction that each frame is at, the innermost first, and
/// `MAX_FRAMES` at most. On a stack that is smashed it may crash.
pub(super) fn walk(take: &mut dyn FnMut(usize)) {
    unwind(&mut |address, _| take(address));
}

/// The same from where a signal has interrupted. `_code` has the addresses of the library's code.
#[cfg(not(target_os = "macos"))]
pub(super) fn walk_from(_: Interruption, _code: Range<usize>, take: &mut dyn FnMut(usize)) {
    let mut has_left_the_handler = false;
    unwind(&mut |address, is_interrupted| {
        has_left_the_handler |= is_interrupted;
        if has_left_the_handler {
            take(address);
        }
    });
}

/// Apple's unwinder need not show the frame that was interrupted, but all code there keeps its frame
/// pointers. Only a function that calls nothing may not, and the library's all call the tracer.
#[cfg(target_os = "macos")]
pub(super) fn walk_from(at: Interruption, code: Range<usize>, take: &mut dyn FnMut(usize)) {
    let frame = at.frame();
    let link = frame.link.filter(|_| !code.contains(&frame.instruction));
    // SAFETY: a pointer that is wrong ends the walk in a crash, as it would the unwinder's.
    let returns = link.into_iter().chain(unsafe { returns_from(frame.pointer) });
    // The system's libraries sign an address in its highest bits.
    let calls = returns.map(|address| (address % (1 << 47)).saturating_sub(1));
    [frame.instruction].into_iter().chain(calls).take(MAX_FRAMES).for_each(take);
}

/// Where each frame returns to, along the chain of frame pointers.
///
/// # Safety
///
/// `pointer` is null, or leads to its caller's and then the address to return to. So does that one.
#[cfg(any(test, target_os = "macos"))]
unsafe fn returns_from(mut pointer: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let record = Some(std::ptr::with_exposed_provenance::<[usize; 2]>(pointer));
        // SAFETY: by this function's contract.
        let [callers, address] = *unsafe { record.filter(|it| it.is_aligned())?.as_ref() }?;
        pointer = if callers > pointer { callers } else { 0 };
        Some(address)
    })
}

/// `take` is also told whether a signal has interrupted the frame.
fn unwind(take: &mut dyn FnMut(usize, bool)) {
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

#[test]
fn frame_pointers_are_followed_only_up_the_stack() {
    let mut stack = [[0, 10], [0, 20], [0, 30]];
    let [inner, middle, outer] = [0, 1, 2].map(|it| (&raw const stack[it]).expose_provenance());
    [stack[0][0], stack[1][0], stack[2][0]] = [middle, outer, inner];
    std::hint::black_box(&stack);
    // SAFETY: each pointer leads to one of those records, or is not aligned.
    let returns = |pointer| Vec::from_iter(unsafe { returns_from(pointer) });
    assert_eq!(
        [returns(inner), returns(inner + 1), returns(0)],
        [vec![10, 20, 30], vec![], vec![]]
    );
}
