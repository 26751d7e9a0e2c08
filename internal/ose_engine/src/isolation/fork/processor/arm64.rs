//! arm64, where a program cannot step itself. So a store is run in a page of ours, with a trap after it.

use std::arch::asm;
use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::ptr;

use nix::libc;
use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous};

use super::a64_instructions::Access;
use super::{Interruption, Step, Store};

/// Whether a failure has the same kind and the same line here as on other systems.
pub const IS_KNOWN: bool = true;

const INSTRUCTION_LEN: usize = 4;
/// `brk #0`.
const TRAP: u32 = 0xd420_0000;

/// The most that a plain store writes: four of SVE's longest vectors.
const WIDEST_WRITE: usize = 1024;

impl Interruption {
    /// The interrupted code goes on at the address that is stored there.
    fn program_counter(self) -> *mut u64 {
        // SAFETY: by the contract of `new`.
        #[cfg(target_os = "linux")]
        return unsafe { &raw mut (*self.context).uc_mcontext.pc };
        // SAFETY: by the contract of `new`.
        #[cfg(target_os = "macos")]
        return unsafe { &raw mut (*(*self.context).uc_mcontext).__ss.__pc };
    }

    fn register(self, number: usize) -> u64 {
        // SAFETY: by the contract of `new`.
        #[cfg(target_os = "linux")]
        let all = unsafe { &(*self.context).uc_mcontext.regs };
        // SAFETY: by the contract of `new`.
        #[cfg(target_os = "macos")]
        let all = unsafe { &(*(*self.context).uc_mcontext).__ss.__x };
        all.get(number).copied().unwrap_or(0)
    }

    fn instruction(self) -> usize {
        // SAFETY: it points into the handler's context.
        unsafe { *self.program_counter() as usize }
    }

    fn go_on_at(self, instruction: usize) {
        // SAFETY: it points into the handler's context.
        unsafe { *self.program_counter() = instruction as u64 };
    }

    #[cfg(target_os = "macos")]
    pub(in super::super) fn frame(self) -> super::Frame {
        // SAFETY: by the contract of `new`.
        let all = unsafe { &(*(*self.context).uc_mcontext).__ss };
        let link = Some(all.__lr as usize);
        super::Frame { instruction: all.__pc as usize, link, pointer: all.__fp as usize }
    }

    pub(super) fn only_writes(self, address: usize) -> Option<bool> {
        // After a wild jump it is the instruction itself that cannot be read.
        let is_a_fetch = (address ^ self.instruction()) << 16 == 0;
        // SAFETY: the processor has just read it.
        let access = || Access::of(unsafe { code_at(self.instruction()) });
        Some(!is_a_fetch && access().is_a_write_at(address as u64, |it| self.register(it)))
    }
}

/// # Safety
///
/// There is an instruction at `address`.
unsafe fn code_at(address: usize) -> u32 {
    // SAFETY: by this function's contract.
    unsafe { *ptr::with_exposed_provenance(address) }
}

/// Runs one instruction that has faulted, and then traps. No store depends on where it stands.
pub(in super::super) struct Stepper {
    /// The address of the page in which it runs.
    page: usize,
}

impl Stepper {
    pub fn new() -> nix::Result<Option<Self>> {
        let len = NonZeroUsize::new(2 * INSTRUCTION_LEN).expect("instructions have a length");
        // SAFETY: a new anonymous mapping at an address of the kernel's choosing aliases nothing.
        let page =
            unsafe { mmap_anonymous(None, len, ProtFlags::PROT_READ, MapFlags::MAP_PRIVATE) }?;
        let page = page.as_ptr().expose_provenance();
        Ok(Some(Self { page }))
    }

    /// It returns the address of the instruction.
    pub fn begin(&self, fault: Interruption) -> usize {
        let instruction = fault.instruction();
        // SAFETY: the processor has just read it.
        self.load([unsafe { code_at(instruction) }, TRAP]);
        fault.go_on_at(self.page);
        instruction
    }

    /// macOS lets no page be writable and executable at once.
    fn load(&self, code: [u32; 2]) {
        let page = ptr::with_exposed_provenance_mut::<c_void>(self.page);
        // SAFETY: the page is ours, and nothing runs in it. The assembly only brings the cache of
        // instructions up to date.
        unsafe {
            libc::mprotect(page, size_of_val(&code), libc::PROT_READ | libc::PROT_WRITE);
            page.cast::<[u32; 2]>().write_volatile(code);
            libc::mprotect(page, size_of_val(&code), libc::PROT_READ | libc::PROT_EXEC);
            asm!("dc cvau, {0}", "dsb ish", "ic ivau, {0}", "dsb ish", "isb", in(reg) page);
        }
    }

    pub fn finish(&self, trap: Interruption, store: Store) -> Step {
        if trap.instruction() != self.page + INSTRUCTION_LEN {
            return Step::Foreign;
        }
        trap.go_on_at(store.instruction + INSTRUCTION_LEN);
        let address = store.address;
        // SAFETY: it has just run there.
        Step::Done(match Access::of(unsafe { code_at(self.page) }) {
            Access::Fills | Access::Copies { .. } => 0..usize::MAX,
            Access::Reads | Access::Writes => {
                address.saturating_sub(WIDEST_WRITE)..address.saturating_add(WIDEST_WRITE)
            }
        })
    }
}
