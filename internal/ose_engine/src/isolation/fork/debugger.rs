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

/// # Safety
///
/// `stack_trace` comes unchanged from a child of this process, so that it starts at an instruction
/// that is mapped here too. No other thread runs that code, and the next run here is the child's own.
pub unsafe fn stop_debugger_at(stack_trace: &StackTrace, tracer: TracerHandle<'_>) {
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        INSTRUCTION.store(stack_trace.stack[0] as usize, SeqCst);
        tracer.after_steps(stack_trace.steps, arm);
    }
}

extern "C" fn arm() {
    if child::handle(Signal::SIGSEGV, disarm).is_ok() {
        // SAFETY: only `stop_debugger_at` leads here.
        REPLACED.store(unsafe { patch(FAULTS) }, SeqCst);
    }
}

extern "C" fn disarm(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: only `arm` leads here, and the default action is no handler.
    unsafe {
        patch(REPLACED.load(SeqCst));
        let _ = signal(Signal::SIGSEGV, SigHandler::SigDfl);
    }
}

/// Returns the byte that the instruction started with.
///
/// # Safety
///
/// `INSTRUCTION` is as `stop_debugger_at` has left it.
unsafe fn patch(byte: u8) -> u8 {
    let address = INSTRUCTION.load(SeqCst);
    let all = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    // SAFETY: by this function's contract.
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
