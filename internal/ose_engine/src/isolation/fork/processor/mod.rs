//! All that depends on the processor: what a faulting instruction does, and how to step over one.
//!
//! Each processor must give the same answers, or a saved case would mean something else on another.

#[cfg(any(test, target_arch = "aarch64"))]
mod a64_instructions;
#[cfg(any(test, target_arch = "x86_64"))]
mod x86_instructions;

#[cfg_attr(
    all(any(target_os = "linux", target_os = "macos"), target_arch = "x86_64"),
    path = "x86_64.rs"
)]
#[cfg_attr(
    all(any(target_os = "linux", target_os = "macos"), target_arch = "aarch64"),
    path = "arm64.rs"
)]
mod native;

use std::ffi::{c_int, c_void};

use nix::libc;

pub use self::native::IS_KNOWN;
pub(super) use self::native::Stepper;
use super::record::BadAccess;

/// What a signal's handler is told.
#[derive(Clone, Copy)]
pub(super) struct Interruption {
    pub signal: c_int,
    info: *mut libc::siginfo_t,
    context: *mut libc::ucontext_t,
}

/// A write that has faulted.
#[derive(Clone, Copy)]
pub(super) struct Store {
    pub instruction: usize,
    pub address: usize,
}

/// How far a [`Stepper`] has got when the processor traps.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only x86 repeats"))]
pub(super) enum Step {
    /// The trap is the library's own.
    Foreign,
    /// The instruction repeats, and has more to write.
    Partial,
    /// It has written nothing outside these addresses.
    Done(std::ops::Range<usize>),
}

/// Where a walk along the frame pointers starts.
#[cfg(target_os = "macos")]
pub(super) struct Frame {
    pub instruction: usize,
    /// Where a function that has no frame of its own returns to, if a register holds that.
    pub link: Option<usize>,
    pub pointer: usize,
}

impl Interruption {
    /// # Safety
    ///
    /// These are the arguments of a signal's handler, and the result is used only until that returns.
    pub unsafe fn new(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) -> Self {
        Self { signal, info, context: context.cast() }
    }

    /// The address that could not be used, if the signal is about one.
    pub fn bad_address(self) -> Option<usize> {
        // SAFETY: by the contract of `new`.
        let (code, address) = unsafe { ((*self.info).si_code, (*self.info).si_addr().addr()) };
        let is_a_fault = [libc::SIGSEGV, libc::SIGBUS].contains(&self.signal);
        (is_a_fault && was_caused(code)).then_some(address)
    }

    /// An update such as `+=` counts as a read, unless it is atomic. One compiler or processor makes
    /// it a single instruction and another makes it two, of which the read faults.
    pub fn bad_access(self) -> Option<BadAccess> {
        let address = self.bad_address()?;
        Some(BadAccess { address, is_write: self.only_writes(address) })
    }
}

/// Whether a signal's code names a bad access. One that was sent has `SI_USER` or a neighbour: 0 or
/// less on Linux, and 0x10001 or more on macOS. Linux's 0x80 is a fault with no known address.
fn was_caused(code: c_int) -> bool {
    (1..0x80).contains(&code)
}

#[test]
fn a_signal_that_was_sent_has_no_address_on_any_platform() {
    assert!([1, 2].into_iter().all(was_caused));
    assert!(![0, -1, -6, 0x80, 0x10001, 0x10002].into_iter().any(was_caused));
}
