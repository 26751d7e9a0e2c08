//! Ends a child that has taken too much memory, however it has come by it.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use nix::libc;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::Signal;

use super::child;
use super::sanitizer_runtime::RUNTIME;
use crate::limits::MAX_HELD_LEN;

/// Of processor time, so that it wakes no call that sleeps.
const TICK: Duration = Duration::from_millis(50);

/// What the child had from its parent.
static INHERITED_LEN: AtomicUsize = AtomicUsize::new(0);

/// A series needs none: it ends a call that is busy for as long as one tick.
pub(super) fn start() -> nix::Result<()> {
    extern "C" fn on_tick(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
        check();
    }
    INHERITED_LEN.store(peak_len(), SeqCst);
    child::handle(Signal::SIGPROF, on_tick)?;
    child::set_timer(libc::ITIMER_PROF, TICK, TICK)
}

pub(super) fn check() {
    let taken = peak_len().saturating_sub(INHERITED_LEN.load(SeqCst));
    // AddressSanitizer takes one byte more for every eight.
    let overhead = if RUNTIME.address.is_some() { MAX_HELD_LEN / 8 } else { 0 };
    if taken > MAX_HELD_LEN + overhead {
        child::die_out_of_memory();
    }
    child::note_memory(taken);
}

fn peak_len() -> usize {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss() as usize * unit)
}
