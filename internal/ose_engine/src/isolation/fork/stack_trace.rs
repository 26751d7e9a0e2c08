//! Notes where a child is when it meets its watchpoint.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::Signal;

use super::record::Record;
use super::tracer::Steps;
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
    let _ =
        FOLLOWING.set(Following { watchpoint, note, steps: process.tracer.map(Steps::from_now) });
    let room = Vec::leak(vec![0_u8; HANDLER_STACK_LEN]);
    let room = libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: room.len() };
    // SAFETY: the stack is never freed.
    Errno::result(unsafe { libc::sigaltstack(&raw const room, std::ptr::null_mut()) })?;
    // The unwinder sets itself up on first use, which a handler must not do.
    stack::walk(&mut |_, _| {});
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

/// Makes this moment the stack trace.
fn note_here() {
    let Some(Following { note, .. }) = FOLLOWING.get() else { return };
    note.steps.store(steps_so_far(), SeqCst);
    // Each frame is noted at once, since a smashed stack may end the walk in a crash.
    let mut is_in_handler = true;
    stack::walk(&mut |address, is_interrupted| {
        if is_interrupted && std::mem::take(&mut is_in_handler) {
            note.len.store(0, SeqCst);
        }
        note.push(address);
    });
}

pub(super) fn steps_so_far() -> u64 {
    FOLLOWING.get().and_then(|following| following.steps.as_ref()).map_or(0, Steps::so_far)
}

/// Fills `frames` with the stack that a signal has interrupted just after `instruction`, and says
/// how many it has.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(super) fn interrupted_stack(instruction: usize, frames: &mut [u64; MAX_FRAMES]) -> usize {
    let mut depth = 0;
    stack::walk(&mut |address, is_interrupted| {
        if depth > 0 || is_interrupted {
            frames[depth] = if depth == 0 { instruction } else { address } as u64;
            depth += 1;
        }
    });
    depth
}

pub(super) extern "C" fn note_ending() {
    if FOLLOWING.get().is_some_and(|following| {
        matches!(following.watchpoint, Watchpoint::Ending | Watchpoint::Throw)
            && following.note.len.load(SeqCst) == 0
    }) {
        note_here();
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
        stack::walk(&mut |address, _| addresses.push(address));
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
extern "C" fn on_sample(signal: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let Some(Following { note, .. }) = FOLLOWING.get() else { return };
    let (mut sample, mut len) = ([0; MAX_FRAMES], 0);
    stack::walk(&mut |address, is_interrupted| {
        len = if is_interrupted { 0 } else { len };
        (sample[len], len) = (address, len + 1);
    });
    let sample = &mut sample[..len];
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
        child::die_of(signal, None);
    }
}
