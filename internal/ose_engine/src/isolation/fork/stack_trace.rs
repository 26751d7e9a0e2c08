//! Notes where a child is when it meets its watchpoint.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::Signal;

use super::processor::Interruption;
use super::record::Record;
use super::tracer::{Steps, TracerHandle};
use super::write_log::WriteLog;
use super::{child, stack, writes};
use crate::Watchpoint;
use crate::isolation::stage::Areas;
use crate::isolation::{Process, StackTrace};
use crate::limits::MAX_FRAMES;

/// A hang is sampled this often, with this long between, once it has lasted a while.
const SAMPLES: usize = 64;
const SAMPLE_TICK: Duration = Duration::from_micros(300);
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// The unwinder needs more than a handler usually gets.
const HANDLER_STACK_LEN: usize = 256 << 10;

/// All zeros is a new one.
pub(super) struct SharedStackTrace {
    len: AtomicUsize,
    stack: [AtomicUsize; MAX_FRAMES],
    steps: AtomicU64,
    pub write_log_len: AtomicUsize,
}

struct Following {
    watchpoint: Watchpoint,
    note: &'static SharedStackTrace,
    steps: Option<Steps>,
    /// The addresses of the library's code, if they are known.
    code: Range<usize>,
}

/// Only ever set in a child.
static FOLLOWING: OnceLock<Following> = OnceLock::new();

impl SharedStackTrace {
    pub fn read(&self) -> Option<StackTrace> {
        let stack = self
            .stack
            .iter()
            .take(self.len.load(SeqCst))
            .map(|address| address.load(SeqCst) as u64);
        Some(StackTrace {
            stack: stack.collect(),
            steps: self.steps.load(SeqCst),
            uncertainty: None,
        })
        .filter(|stack_trace| !stack_trace.stack.is_empty())
    }

    fn push(&self, address: usize) {
        self.stack[self.len.fetch_add(1, SeqCst).min(MAX_FRAMES - 1)].store(address, SeqCst);
    }
}

/// `record`, `areas` and `log` must stay mapped until the child exits.
pub(super) fn follow(
    watchpoint: Watchpoint,
    record: &Record,
    areas: &Areas<'_>,
    log: WriteLog<'_>,
    timeout: Duration,
    process: Process<'_>,
) -> nix::Result<()> {
    // SAFETY: a child never returns from the function that forked it, which holds the mapping.
    let note = unsafe { &*std::ptr::from_ref(&record.stack_trace) };
    let steps = process.tracer.map(Steps::from_now);
    let code = process.tracer.map_or(0..0, TracerHandle::code);
    let _ = FOLLOWING.set(Following { watchpoint, note, steps, code });
    let room = Vec::leak(vec![0_u8; HANDLER_STACK_LEN]);
    let room = libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: room.len() };
    // SAFETY: the stack is never freed.
    Errno::result(unsafe { libc::sigaltstack(&raw const room, std::ptr::null_mut()) })?;
    // The unwinder sets itself up on first use, which a handler must not do.
    stack::walk(&mut |_| {});
    match watchpoint {
        Watchpoint::Ending | Watchpoint::Throw => watch_exits(),
        Watchpoint::Leak(_) => {}
        Watchpoint::Hang => {
            child::handle(Signal::SIGALRM, on_sample)?;
            child::set_timer(libc::ITIMER_REAL, LONGEST_WAIT.min(timeout / 2), SAMPLE_TICK)?;
        }
        Watchpoint::Write(_) | Watchpoint::Dirt { .. } => writes::watch(watchpoint, areas, log)?,
    }
    Ok(())
}

pub(super) fn steps_so_far() -> u64 {
    FOLLOWING.get().and_then(|following| following.steps.as_ref()).map_or(0, Steps::so_far)
}

/// The stack that a signal has interrupted, in `frames`.
pub(super) fn stack_at(interruption: Interruption, frames: &mut [usize]) -> &mut [usize] {
    let code = FOLLOWING.get().map_or(0..0, |following| following.code.clone());
    let mut depth = 0;
    stack::walk_from(interruption, code, &mut |address| {
        frames[depth] = address;
        depth += 1;
    });
    &mut frames[..depth]
}

/// This run, if it is to say where it ends and has not yet. Each frame must be noted at once, since
/// a smashed stack may end the walk in a crash.
fn ending_wanted() -> Option<&'static Following> {
    let following = FOLLOWING.get().filter(|following| {
        matches!(following.watchpoint, Watchpoint::Ending | Watchpoint::Throw)
            && following.note.len.load(SeqCst) == 0
    })?;
    following.note.steps.store(steps_so_far(), SeqCst);
    Some(following)
}

pub(super) extern "C" fn note_ending() {
    if let Some(Following { note, .. }) = ending_wanted() {
        stack::walk(&mut |address| note.push(address));
    }
}

pub(super) fn note_ending_at(interruption: Interruption) {
    if let Some(Following { note, code, .. }) = ending_wanted() {
        stack::walk_from(interruption, code.clone(), &mut |address| note.push(address));
    }
}

/// The index of the leak whose place this run is to find.
pub(super) fn leak_wanted() -> Option<usize> {
    if let Watchpoint::Leak(index) = FOLLOWING.get()?.watchpoint { Some(index) } else { None }
}

/// The calls that are under way, if this run may have to say where a block was allocated.
pub(super) fn stack_if_wanted() -> Vec<usize> {
    let mut addresses = Vec::new();
    if leak_wanted().is_some() {
        stack::walk(&mut |address| addresses.push(address));
    }
    addresses
}

/// Makes such a stack the stack trace.
pub(super) fn note_stack(stack: &[usize]) {
    if let Some(Following { note, .. }) = FOLLOWING.get() {
        stack.iter().for_each(|&address| note.push(address));
    }
}

/// A signal is not the only way out.
fn watch_exits() {
    // SAFETY: the function stays loaded.
    unsafe { libc::atexit(note_ending) };
}

/// Keeps the frames that every sample has, and the one that they call: that is where the loop is.
extern "C" fn on_sample(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let Some(Following { note, .. }) = FOLLOWING.get() else { return };
    let mut frames = [0; MAX_FRAMES];
    // SAFETY: these are a handler's arguments.
    let sample = stack_at(unsafe { Interruption::new(signal, info, context) }, &mut frames);
    let len = sample.len();
    let kept = &note.stack[..note.len.swap(0, SeqCst)];
    let mut pairs = sample.iter().rev().zip(kept.iter().rev().map(|address| address.load(SeqCst)));
    let start = match pairs.position(|(&new, old)| new != old) {
        // The first of the loop's lines is the same on every run.
        Some(shared) => {
            sample[len - 1 - shared] =
                sample[len - 1 - shared].min(kept[kept.len() - 1 - shared].load(SeqCst));
            len - 1 - shared
        }
        None if kept.is_empty() => 0,
        None => len.saturating_sub(kept.len()),
    };
    sample[start..].iter().for_each(|&address| note.push(address));
    if TAKEN.fetch_add(1, SeqCst) == SAMPLES {
        child::die_of(signal);
    }
}
