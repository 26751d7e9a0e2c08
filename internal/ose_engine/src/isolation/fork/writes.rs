//! Sees each write to an area: its pages are protected, and the processor steps over each fault.
//!
//! Only x86-64 lets a program step itself, so elsewhere a damaged byte has no site.

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(super) fn watch(_: crate::Clue, _: &crate::isolation::stage::Areas<'_>) -> nix::Result<()> {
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
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicU64, AtomicUsize};

    use nix::libc;
    use nix::sys::signal::Signal;

    use super::super::{child, trail};
    use crate::isolation::stage::Areas;
    use crate::{Area, Clue};

    const PAGE_LEN: usize = 4096;
    const TRAP_FLAG: i64 = 1 << 8;

    struct Watch {
        clue: Clue,
        call: usize,
        /// The addresses of the area.
        area: Range<usize>,
        /// Of the write that is being stepped over: its instruction, its address, and the state before it.
        instruction: AtomicUsize,
        address: AtomicUsize,
        before: AtomicU64,
    }

    /// Only ever set in a child.
    static WATCH: OnceLock<Watch> = OnceLock::new();

    pub fn watch(clue: Clue, areas: &Areas<'_>) -> nix::Result<()> {
        let (call, wanted) = match clue {
            Clue::Write { call, area, .. } => (call, area),
            Clue::Dirt { call, .. } => (call, Area::Image),
            Clue::Ending | Clue::Throw | Clue::Hang | Clue::Leak => return Ok(()),
        };
        let Some((_, bytes)) = areas.iter().find(|(area, _)| *area == wanted) else {
            return Ok(());
        };
        let start = bytes.as_ptr().expose_provenance();
        let (instruction, address, before) = Default::default();
        let _ = WATCH.set(Watch {
            clue,
            call,
            area: start..start + bytes.len(),
            instruction,
            address,
            before,
        });
        child::handle(Signal::SIGSEGV, on_write)?;
        child::handle(Signal::SIGTRAP, on_step)
    }

    pub fn enter_call(call: Option<usize>) {
        WATCH.get().inspect(|watch| watch.protect(call == Some(watch.call)));
    }

    impl Watch {
        fn pages(&self) -> Range<usize> {
            self.area.start / PAGE_LEN * PAGE_LEN..self.area.end.next_multiple_of(PAGE_LEN)
        }

        fn protect(&self, is_on: bool) {
            let (pages, access) =
                (self.pages(), libc::PROT_READ | if is_on { 0 } else { libc::PROT_WRITE });
            // SAFETY: these are the area's own pages, and `on_write` lets each write go ahead.
            unsafe {
                libc::mprotect(ptr::with_exposed_provenance_mut(pages.start), pages.len(), access)
            };
        }

        fn number_at(&self, offset: usize, len: usize) -> u64 {
            let addresses = self.area.clone().skip(offset).take(len);
            // SAFETY: each address is the area's, which can always be read.
            let bytes = addresses.map(|address| unsafe {
                ptr::with_exposed_provenance::<u8>(address).read_volatile()
            });
            bytes.fold(0, |number, byte| number << 8 | u64::from(byte))
        }

        /// A number that changes when the clue is met.
        fn state(&self) -> u64 {
            match self.clue {
                Clue::Write { offset, len, .. } => self.number_at(offset, len),
                // The length of the free space follows the bundle.
                Clue::Dirt { offset, size_word, .. }
                    if offset as u64 >= size_word as u64 + self.number_at(size_word, 4) + 8 =>
                {
                    self.number_at(offset, 1)
                }
                _ => 0,
            }
        }

        /// A write of the value that was there already counts too.
        fn is_met(&self) -> bool {
            let written = self.address.load(SeqCst).wrapping_sub(self.area.start);
            let is_aimed = matches!(self.clue, Clue::Write { offset, len, .. } if (offset..offset + len).contains(&written));
            is_aimed || self.state() != self.before.load(SeqCst)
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
        watch.before.store(watch.state(), SeqCst);
        watch.protect(false);
        registers[libc::REG_EFL as usize] |= TRAP_FLAG;
    }

    extern "C" fn on_step(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel passes a valid `context`.
        let registers = unsafe { registers(context) };
        let Some(watch) =
            WATCH.get().filter(|_| registers[libc::REG_EFL as usize] & TRAP_FLAG != 0)
        else {
            return child::on_fatal_signal(signal, info, context);
        };
        let instruction = watch.instruction.load(SeqCst);
        // An instruction that repeats stops after each of its bytes.
        if registers[libc::REG_RIP as usize] as usize != instruction {
            registers[libc::REG_EFL as usize] &= !TRAP_FLAG;
            watch.protect(true);
            if watch.is_met() {
                trail::note_here(Some(instruction));
            }
        }
    }
}
