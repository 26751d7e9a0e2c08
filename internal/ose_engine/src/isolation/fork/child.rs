//! The child, from the fork to its exit.

use std::ffi::{c_int, c_void};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use nix::libc;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::{Pid, dup2_stderr, dup2_stdout, getpid, setpgid};

use super::corruption::glibc_alarm_len;
use super::processor::Interruption;
use super::record::Record;
use super::sanitizer_runtime::RUNTIME;
use super::stack_trace;
use crate::isolation::Process;

/// The signals that would dump core. That is slow, and where a crash reporter takes the dumps, no
/// limit stops it. So the child notes the signal and exits.
const FATAL: [Signal; 10] = {
    use Signal::*;
    [SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGQUIT, SIGXCPU, SIGXFSZ]
};

/// For the signal handlers. It is only ever set in a child, so tests share nothing through it.
static CHILD: OnceLock<ThisChild> = OnceLock::new();

struct ThisChild {
    pid: Pid,
    record: &'static Record,
    before_exit: Option<extern "C" fn()>,
}

unsafe extern "C" {
    #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

pub(super) fn is_this_process() -> bool {
    CHILD.get().is_some()
}

/// Sets the child up. `record` must stay mapped until it exits.
pub(super) fn prepare(
    record: &Record,
    process: Process<'_>,
    parent: Pid,
    timeout: Duration,
) -> nix::Result<()> {
    // SAFETY: a child never returns from the function that forked it, which holds the mapping.
    let record = unsafe { &*ptr::from_ref(record) };
    let _ = CHILD.set(ThisChild { pid: getpid(), record, before_exit: process.before_exit });
    // In a group of its own, so that whatever it starts can be ended with it.
    setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
    never_outlive(parent, timeout)?;
    // SAFETY: `stdout` is the C library's own stream. Unbuffered, its text survives a crash.
    unsafe { libc::setvbuf(stdout, ptr::null_mut(), libc::_IONBF, 0) };
    // For a crash that no handler sees, as when the code under test has replaced ours.
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    RUNTIME.set_death_callback.inspect(|set| set(on_sanitizer_report));
    FATAL.into_iter().try_for_each(|signal| handle(signal, on_fatal_signal))
}

pub(super) fn handle(
    signal: Signal,
    handler: extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void),
) -> nix::Result<()> {
    let flags = SaFlags::SA_ONSTACK | SaFlags::SA_RESTART;
    // SAFETY: most of our handlers touch only atomics and pages. Two things that they may do are not
    // safe in a handler: walking the stack, whose unwinder is set up beforehand, and writing coverage
    // data after an abort. Both come once the ending has been noted or in a run that only looks for a
    // site, so the worst is a child that deadlocks, and is killed at its time limit.
    unsafe {
        sigaction(signal, &SigAction::new(SigHandler::SigAction(handler), flags, SigSet::empty()))
    }
    .map(drop)
}

/// Both times are less than a second.
pub(super) fn set_timer(which: c_int, first: Duration, every: Duration) -> nix::Result<()> {
    let time = |time: Duration| libc::timeval {
        tv_sec: 0,
        tv_usec: time.subsec_micros() as libc::suseconds_t,
    };
    let timer = libc::itimerval { it_interval: time(every), it_value: time(first) };
    // SAFETY: `timer` is valid to read, and the old value is not asked for.
    nix::Error::result(unsafe { libc::setitimer(which, &raw const timer, ptr::null_mut()) })
        .map(drop)
}

/// The last step before the code under test runs. It may still write to the pipe `output`.
pub(super) fn confine(process: Process<'_>, output: BorrowedFd<'_>) -> io::Result<()> {
    match (process.confinement, CHILD.get()) {
        (Some(confinement), Some(child)) => {
            confinement.enter(&child.record.side_effects, output.as_raw_fd())
        }
        _ => Ok(()),
    }
}

/// Sends all that is printed from now on to `output`.
pub(super) fn print_to(output: BorrowedFd<'_>) -> nix::Result<()> {
    dup2_stdout(output).and_then(|()| dup2_stderr(output))
}

/// If it fails, only some output is lost.
pub(super) fn flush(runs_rust: bool) {
    if runs_rust {
        let _ = io::stdout().flush();
    }
    // SAFETY: `stdout` is the C library's own stream.
    unsafe { libc::fflush(stdout) };
}

/// Whether the code under test has forked, and this is its child.
pub(super) fn is_a_copy() -> bool {
    CHILD.get().is_some_and(|child| child.pid != getpid())
}

/// Notes that the child got to its end, and exits.
pub(super) fn finish(has_panicked: bool) -> ! {
    if let Some(child) = CHILD.get()
        && !is_a_copy()
    {
        child.record.finish(has_panicked);
        child.before_exit.inspect(|before_exit| before_exit());
    }
    exit()
}

pub(super) fn exit() -> ! {
    // SAFETY: `_exit` is always safe. Unlike `exit`, it runs none of the parent's handlers.
    unsafe { libc::_exit(0) }
}

/// Notes that `signal` has ended the child, and exits.
pub(super) fn die_of(signal: c_int) -> ! {
    CHILD.get().inspect(|child| child.record.note_signal(signal, None));
    stack_trace::note_ending();
    exit()
}

/// The same for one that has been caught.
fn die_at(interruption: Interruption) -> ! {
    if let Some(child) = CHILD.get() {
        let is_first = child.record.signal().is_none();
        child.record.note_signal(interruption.signal, interruption.bad_access());
        stack_trace::note_ending_at(interruption);
        if is_first && interruption.signal == libc::SIGABRT {
            glibc_alarm_len().inspect(|&len| child.record.note_alarm(len));
            child.before_exit.inspect(|before_exit| before_exit());
        }
    }
    exit()
}

extern "C" fn on_sanitizer_report() {
    let fault = RUNTIME.address.as_ref().and_then(|sanitizer| sanitizer.reported_access());
    if let (Some(child), Some(fault)) = (CHILD.get(), fault)
        && !is_a_copy()
    {
        child.record.note_fault(fault);
    }
    stack_trace::note_ending();
}

/// Notes that the child holds too much memory, and exits. It does nothing outside a child.
pub(super) fn die_out_of_memory() {
    if let Some(child) = CHILD.get() {
        child.record.is_out_of_memory.store(true, SeqCst);
        stack_trace::note_ending();
        exit();
    }
}

pub(super) fn note_memory(taken_len: usize) {
    CHILD.get().inspect(|child| child.record.taken_len.store(taken_len, SeqCst));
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

pub(super) extern "C" fn on_fatal_signal(
    signal: c_int,
    info: *mut libc::siginfo_t,
    context: *mut c_void,
) {
    if is_a_copy() {
        // SAFETY: both are safe in a handler. The process dies as its own parent expects it to.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        return;
    }
    // SAFETY: these are a handler's arguments.
    die_at(unsafe { Interruption::new(signal, info, context) })
}
