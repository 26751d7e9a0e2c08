//! Sees each write to an area: its pages are protected, and the processor steps over each fault.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, OnceLock};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::Signal;

use super::processor::{Interruption, Step, Stepper, Store};
use super::write_log::{WriteLog, watched_by};
use super::{arena, child, stack_trace};
use crate::Watchpoint;
use crate::blame::Write;
use crate::isolation::stage::Areas;
use crate::limits::MAX_FRAMES;

struct WatchedPages {
    call: usize,
    /// The addresses of the area, and those of its pages.
    area: Range<usize>,
    pages: Range<usize>,
    log: Mutex<WriteLog<'static>>,
    stepper: Stepper,
    /// Of the write that is being stepped over.
    instruction: AtomicUsize,
    address: AtomicUsize,
}

/// Only ever set in a child.
static WATCH: OnceLock<WatchedPages> = OnceLock::new();

/// `areas` and `log` must stay mapped until the child exits.
pub(super) fn watch(
    watchpoint: Watchpoint,
    areas: &Areas<'_>,
    log: WriteLog<'_>,
) -> nix::Result<()> {
    let Some((call, wanted)) = watched_by(watchpoint) else { return Ok(()) };
    let Some((_, bytes)) = areas.iter().find(|(area, _)| *area == wanted) else { return Ok(()) };
    let Some(stepper) = Stepper::new()? else { return Ok(()) };
    let page_len = arena::page_len().map_err(|_| Errno::EINVAL)?;
    let start = bytes.as_ptr().expose_provenance();
    let end = start + bytes.len();
    // SAFETY: a child never returns from the function that forked it, which holds the mapping.
    let log = unsafe { std::mem::transmute::<WriteLog<'_>, WriteLog<'static>>(log) };
    let _ = WATCH.set(WatchedPages {
        call,
        area: start..end,
        pages: start / page_len * page_len..end.next_multiple_of(page_len),
        log: Mutex::new(log),
        stepper,
        instruction: AtomicUsize::new(0),
        address: AtomicUsize::new(0),
    });
    // On macOS a write to a protected page is a bus error.
    child::handle(Signal::SIGBUS, on_write)?;
    child::handle(Signal::SIGSEGV, on_write)?;
    child::handle(Signal::SIGTRAP, on_step)
}

pub(super) fn enter_call(call: Option<usize>) {
    WATCH.get().inspect(|watch| watch.protect(call == Some(watch.call)));
}

impl WatchedPages {
    fn store(&self) -> Store {
        Store { instruction: self.instruction.load(SeqCst), address: self.address.load(SeqCst) }
    }

    fn protect(&self, is_on: bool) {
        let start = ptr::with_exposed_provenance_mut(self.pages.start);
        let access = libc::PROT_READ | if is_on { 0 } else { libc::PROT_WRITE };
        // SAFETY: these are the area's own pages, and `on_write` lets each write go ahead.
        unsafe { libc::mprotect(start, self.pages.len(), access) };
    }

    /// Notes the write that has just been made before `trap`, to no address outside `reach`.
    fn note(&self, trap: Interruption, reach: Range<usize>) {
        let [start, end] =
            [reach.start, reach.end].map(|it| it.clamp(self.area.start, self.area.end));
        let mut frames = [0; MAX_FRAMES];
        let depth = stack_trace::stack_at(trap, &mut frames).len();
        let store = self.store();
        frames[0] = store.instruction;
        let write = Write {
            target: store.address.wrapping_sub(self.area.start),
            start: start - self.area.start,
            // SAFETY: these are the area's bytes, which can always be read.
            bytes: unsafe {
                std::slice::from_raw_parts(ptr::with_exposed_provenance(start), end - start)
            },
            stack: &frames.map(|address| address as u64)[..depth],
            steps: stack_trace::steps_so_far(),
        };
        if let Ok(mut log) = self.log.lock() {
            log.push(&write);
        }
    }
}

extern "C" fn on_write(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: these are a handler's arguments.
    let fault = unsafe { Interruption::new(signal, info, context) };
    let watched = WATCH.get().zip(fault.bad_address());
    let Some((watch, address)) = watched.filter(|(watch, at)| watch.pages.contains(at)) else {
        return child::on_fatal_signal(signal, info, context);
    };
    watch.instruction.store(watch.stepper.begin(fault), SeqCst);
    watch.address.store(address, SeqCst);
    watch.protect(false);
}

extern "C" fn on_step(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: these are a handler's arguments.
    let trap = unsafe { Interruption::new(signal, info, context) };
    match WATCH.get().map(|watch| (watch, watch.stepper.finish(trap, watch.store()))) {
        None | Some((_, Step::Foreign)) => child::on_fatal_signal(signal, info, context),
        Some((_, Step::Partial)) => {}
        Some((watch, Step::Done(reach))) => {
            watch.protect(true);
            watch.note(trap, reach);
        }
    }
}
