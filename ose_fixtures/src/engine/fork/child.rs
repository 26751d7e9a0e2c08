//! The child, from the fork to its exit.

use std::ffi::{c_int, c_void};
use std::io::PipeWriter;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use nix::libc;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::{Pid, dup2_stderr, dup2_stdout};

use super::arena::{Arena, Record};
use crate::engine::Job;

/// For the fault handler. It is only ever set in a child, so tests share nothing through it.
static RECORD: AtomicPtr<Record> = AtomicPtr::new(ptr::null_mut());

unsafe extern "C" {
    #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

pub(super) fn run(
    job: &Job<'_>,
    arena: &mut Arena,
    output: &PipeWriter,
    parent: Pid,
    timeout: Duration,
) -> ! {
    RECORD.store(ptr::from_ref(arena.record()).cast_mut(), SeqCst);
    let result = match prepare(output, parent, timeout) {
        Ok(()) => job.perform(&mut arena.memory()),
        Err(error) => Err(format!("the child could not be prepared: {error}")),
    };
    arena.complete(&result);
    // SAFETY: `_exit` is always safe. Unlike `exit`, it runs none of the parent's handlers.
    unsafe { libc::_exit(0) }
}

pub(super) fn is_this_process() -> bool {
    !RECORD.load(SeqCst).is_null()
}

fn prepare(output: &PipeWriter, parent: Pid, timeout: Duration) -> nix::Result<()> {
    never_outlive(parent, timeout)?;
    dup2_stdout(output)?;
    dup2_stderr(output)?;
    // SAFETY: `stdout` is the C library's own stream. Unbuffered, its text survives a crash.
    unsafe { libc::setvbuf(stdout, ptr::null_mut(), libc::_IONBF, 0) };
    // Aborts are routine here, and a core dump would make each one slow.
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;

    let flags = SaFlags::SA_ONSTACK | SaFlags::SA_RESETHAND;
    let action = SigAction::new(SigHandler::SigAction(on_fault), flags, SigSet::empty());
    for signal in [Signal::SIGSEGV, Signal::SIGBUS] {
        // SAFETY: the handler only stores to atomics and calls `raise`.
        unsafe { sigaction(signal, &action) }?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn never_outlive(parent: Pid, _: Duration) -> nix::Result<()> {
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    // The parent may have died before that took hold.
    if nix::unistd::getppid() == parent { Ok(()) } else { Err(nix::Error::ESRCH) }
}

#[cfg(not(target_os = "linux"))]
fn never_outlive(_: Pid, timeout: Duration) -> nix::Result<()> {
    nix::unistd::alarm::set(u32::try_from(timeout.as_secs()).unwrap_or(u32::MAX).saturating_add(2));
    Ok(())
}

extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes valid `info` and `context`, and `RECORD` was set before this
    // handler was, to memory that stays mapped until the child exits.
    unsafe {
        // A signal that was sent, not caused, has no address.
        if (*info).si_code > 0 {
            (*RECORD.load(SeqCst)).note_fault((*info).si_addr().addr(), was_write(context));
        }
        // The default action is back, so this ends the child.
        libc::raise(signal);
    }
}

/// # Safety
///
/// `context` is the third argument of a signal handler.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
unsafe fn was_write(context: *mut c_void) -> Option<bool> {
    const PAGE_FAULT_WRITE: i64 = 1 << 1;
    // SAFETY: it points to a `ucontext_t`, by this function's contract.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    Some(registers[libc::REG_ERR as usize] & PAGE_FAULT_WRITE != 0)
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
unsafe fn was_write(_: *mut c_void) -> Option<bool> {
    None
}
