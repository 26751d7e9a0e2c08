//! Stops a debugger at the instruction that a stack trace starts with.
//!
//! That instruction may run often before it does harm. So the blocks are counted down, and only
//! then is it replaced by one that faults. The handler puts it back, and the run can go on.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use nix::libc;
use nix::sys::signal::{SigHandler, Signal, signal};

use super::{TracerHandle, child};
use crate::isolation::StackTrace;

/// x86's `hlt`, which only the kernel may run.
const FAULTS: u8 = 0xf4;
const PAGE_LEN: usize = 4096;

static INSTRUCTION: AtomicUsize = AtomicUsize::new(0);
static REPLACED: AtomicU8 = AtomicU8::new(0);

/// The next run in this process must be the one that left `stack_trace` in a child of it.
pub fn stop_debugger_at(stack_trace: &StackTrace, tracer: TracerHandle<'_>) {
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        INSTRUCTION.store(stack_trace.stack[0] as usize, SeqCst);
        tracer.after_steps(stack_trace.steps, arm);
    }
}

extern "C" fn arm() {
    if child::handle(Signal::SIGSEGV, disarm).is_ok() {
        REPLACED.store(patch(FAULTS), SeqCst);
    }
}

extern "C" fn disarm(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    patch(REPLACED.load(SeqCst));
    // SAFETY: the default action is no handler.
    let _ = unsafe { signal(Signal::SIGSEGV, SigHandler::SigDfl) };
}

/// Returns the byte that the instruction started with.
fn patch(byte: u8) -> u8 {
    let (address, all) =
        (INSTRUCTION.load(SeqCst), libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC);
    // SAFETY: a child of this process ran an instruction there, and no other thread runs.
    unsafe {
        let is_writable = libc::mprotect(
            ptr::with_exposed_provenance_mut(address / PAGE_LEN * PAGE_LEN),
            PAGE_LEN,
            all,
        ) == 0;
        if is_writable {
            ptr::with_exposed_provenance_mut::<u8>(address).replace(byte)
        } else {
            byte
        }
    }
}
