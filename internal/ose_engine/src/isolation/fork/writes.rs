//! Sees each write to an area: its pages are protected, and the processor steps over each fault.
//!
//! Only x86-64 lets a program step itself, so elsewhere a damaged byte has no site.

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(super) fn watch(
    _: crate::Watchpoint,
    _: &crate::isolation::stage::Areas<'_>,
    _: super::write_log::WriteLog<'_>,
) -> nix::Result<()> {
    Ok(())
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(super) fn enter_call(_: Option<usize>) {}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(super) use stepping::{enter_call, watch};

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod stepping {
    use std::ffi::{c_int, c_void};
    use std::ops::Range;
    use std::ptr;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};
    use std::sync::{Mutex, OnceLock};

    use nix::libc;
    use nix::sys::signal::Signal;

    use super::super::write_log::{WriteLog, watched_by};
    use super::super::{child, stack_trace};
    use crate::Watchpoint;
    use crate::blame::Write;
    use crate::isolation::stage::Areas;
    use crate::limits::MAX_FRAMES;

    const PAGE_LEN: usize = 4096;
    const TRAP_FLAG: i64 = 1 << 8;

    /// The most that an instruction writes without repeating.
    const WIDEST_WRITE: usize = 64;

    struct WatchedPages {
        call: usize,
        /// The addresses of the area.
        area: Range<usize>,
        log: Mutex<WriteLog<'static>>,
        /// Of the write that is being stepped over.
        instruction: AtomicUsize,
        address: AtomicUsize,
        has_repeated: AtomicBool,
    }

    /// Only ever set in a child.
    static WATCH: OnceLock<WatchedPages> = OnceLock::new();

    /// `areas` and `log` must stay mapped until the child exits.
    pub fn watch(watchpoint: Watchpoint, areas: &Areas<'_>, log: WriteLog<'_>) -> nix::Result<()> {
        let Some((call, wanted)) = watched_by(watchpoint) else { return Ok(()) };
        let Some((_, bytes)) = areas.iter().find(|(area, _)| *area == wanted) else {
            return Ok(());
        };
        let start = bytes.as_ptr().expose_provenance();
        // SAFETY: a child never returns from the function that forked it, which holds the mapping.
        let log = unsafe { std::mem::transmute::<WriteLog<'_>, WriteLog<'static>>(log) };
        let _ = WATCH.set(WatchedPages {
            call,
            area: start..start + bytes.len(),
            log: Mutex::new(log),
            instruction: AtomicUsize::new(0),
            address: AtomicUsize::new(0),
            has_repeated: AtomicBool::new(false),
        });
        child::handle(Signal::SIGSEGV, on_write)?;
        child::handle(Signal::SIGTRAP, on_step)
    }

    pub fn enter_call(call: Option<usize>) {
        WATCH.get().inspect(|watch| watch.protect(call == Some(watch.call)));
    }

    impl WatchedPages {
        fn pages(&self) -> Range<usize> {
            self.area.start / PAGE_LEN * PAGE_LEN..self.area.end.next_multiple_of(PAGE_LEN)
        }

        fn protect(&self, is_on: bool) {
            let pages = self.pages();
            let access = libc::PROT_READ | if is_on { 0 } else { libc::PROT_WRITE };
            // SAFETY: these are the area's own pages, and `on_write` lets each write go ahead.
            unsafe {
                libc::mprotect(ptr::with_exposed_provenance_mut(pages.start), pages.len(), access)
            };
        }

        /// Notes the write that has just been made. One that repeats has got as far as `reached`.
        fn note(&self, reached: usize) {
            let address = self.address.load(SeqCst);
            let reached = if self.has_repeated.swap(false, SeqCst) { reached } else { address };
            let within = |address: usize| address.clamp(self.area.start, self.area.end);
            let start = within(address.min(reached).saturating_sub(WIDEST_WRITE));
            let end = within(address.max(reached).saturating_add(WIDEST_WRITE));
            let mut stack = [0; MAX_FRAMES];
            let depth = stack_trace::interrupted_stack(self.instruction.load(SeqCst), &mut stack);
            let write = Write {
                target: address.wrapping_sub(self.area.start),
                start: start - self.area.start,
                // SAFETY: these are the area's bytes, which can always be read.
                bytes: unsafe {
                    std::slice::from_raw_parts(ptr::with_exposed_provenance(start), end - start)
                },
                stack: &stack[..depth],
                steps: stack_trace::steps_so_far(),
            };
            if let Ok(mut log) = self.log.lock() {
                log.push(&write);
            }
        }
    }

    /// # Safety
    ///
    /// `context` is the third argument of a signal handler.
    unsafe fn registers<'c>(context: *mut c_void) -> &'c mut [i64] {
        // SAFETY: it points to a `ucontext_t`, by this function's contract.
        unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs }
    }

    extern "C" fn on_write(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel passes valid `info` and `context`.
        let (address, registers) = unsafe { ((*info).si_addr().addr(), registers(context)) };
        let Some(watch) = WATCH.get().filter(|watch| watch.pages().contains(&address)) else {
            return child::on_fatal_signal(signal, info, context);
        };
        watch.instruction.store(registers[libc::REG_RIP as usize] as usize, SeqCst);
        watch.address.store(address, SeqCst);
        watch.protect(false);
        registers[libc::REG_EFL as usize] |= TRAP_FLAG;
    }

    extern "C" fn on_step(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel passes a valid `context`.
        let registers = unsafe { registers(context) };
        let is_our_step = registers[libc::REG_EFL as usize] & TRAP_FLAG != 0;
        let (true, Some(watch)) = (is_our_step, WATCH.get()) else {
            return child::on_fatal_signal(signal, info, context);
        };
        // An instruction that repeats stops after each of its bytes.
        if registers[libc::REG_RIP as usize] as usize == watch.instruction.load(SeqCst) {
            return watch.has_repeated.store(true, SeqCst);
        }
        registers[libc::REG_EFL as usize] &= !TRAP_FLAG;
        watch.protect(true);
        watch.note(registers[libc::REG_RDI as usize] as usize);
    }
}
