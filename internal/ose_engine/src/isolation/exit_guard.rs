//! Keeps an `exit(0)` in an in-process call from passing for the end of the tests.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::io::Write;
use std::sync::Once;

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(code: c_int) -> !;
    fn fflush(stream: *mut c_void) -> c_int;
}

thread_local! {
    static IS_IN_CALL: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn around<T>(call: impl FnOnce() -> T) -> T {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| _ = atexit(fail_if_in_call));
    IS_IN_CALL.set(true);
    let result = call();
    IS_IN_CALL.set(false);
    flush_c_output();
    result
}

fn flush_c_output() {
    // SAFETY: a null stream stands for all that are open.
    unsafe { fflush(std::ptr::null_mut()) };
}

extern "C" fn fail_if_in_call() {
    if IS_IN_CALL.get() {
        flush_c_output();
        let _ = std::io::stderr().write_all(b"error: the call called exit and never returned\n");
        _exit(1);
    }
}
