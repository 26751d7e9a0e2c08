//! Ends a series once one call has used a whole tick of processor time. The clock on the wall would
//! blame a call for a busy machine.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use nix::libc;
use nix::sys::signal::Signal;

use super::child;
use super::sanitizer_runtime::RUNTIME;
use crate::limits::HANG_TICK;

/// Set before each call, and cleared by each tick.
static HAS_MOVED_ON: AtomicBool = AtomicBool::new(false);
static IS_EXCUSED: AtomicBool = AtomicBool::new(false);

pub(super) fn start() -> nix::Result<()> {
    extern "C" fn on_tick(signal: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
        let is_reporting = RUNTIME.address.as_ref().is_some_and(|it| it.is_reporting());
        if !HAS_MOVED_ON.swap(false, SeqCst) && !IS_EXCUSED.load(SeqCst) && !is_reporting {
            child::die_of(signal);
        }
    }
    child::handle(Signal::SIGPROF, on_tick)?;
    child::set_timer(libc::ITIMER_PROF, HANG_TICK, HANG_TICK)
}

pub(super) fn begin_call() {
    HAS_MOVED_ON.store(true, SeqCst);
}

/// Does `work` of our own, whose time is not the call's.
pub fn excusing<T>(work: impl FnOnce() -> T) -> T {
    IS_EXCUSED.store(true, SeqCst);
    let result = work();
    begin_call();
    IS_EXCUSED.store(false, SeqCst);
    result
}
