//! x86-64, which says whether a fault was a write, and has a flag that traps after one instruction.

use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use super::x86_instructions::reads_before_it_writes;
use super::{Interruption, Step, Store};

/// Whether a failure has the same kind and the same line here as on other systems.
pub const IS_KNOWN: bool = true;

const TRAP_FLAG: u64 = 1 << 8;
const FAULT_WAS_A_WRITE: u64 = 1 << 1;

/// The most that an instruction writes without repeating.
const WIDEST_WRITE: usize = 64;

struct Registers {
    instruction: usize,
    /// Where an instruction that repeats writes next.
    destination: usize,
    fault: u64,
    /// The interrupted code goes on with what is stored there.
    flags: *mut u64,
}

impl Interruption {
    #[cfg(target_os = "linux")]
    fn registers(self) -> Registers {
        use nix::libc::{REG_EFL, REG_ERR, REG_RDI, REG_RIP};
        // SAFETY: by the contract of `new`.
        let all = unsafe { &mut (*self.context).uc_mcontext.gregs };
        Registers {
            instruction: all[REG_RIP as usize] as usize,
            destination: all[REG_RDI as usize] as usize,
            fault: all[REG_ERR as usize] as u64,
            flags: (&raw mut all[REG_EFL as usize]).cast(),
        }
    }

    #[cfg(target_os = "macos")]
    fn registers(self) -> Registers {
        // SAFETY: by the contract of `new`.
        let all = unsafe { &mut *(*self.context).uc_mcontext };
        Registers {
            instruction: all.__ss.__rip as usize,
            destination: all.__ss.__rdi as usize,
            fault: all.__es.__err.into(),
            flags: &raw mut all.__ss.__rflags,
        }
    }

    #[cfg(target_os = "macos")]
    pub(in super::super) fn frame(self) -> super::Frame {
        // SAFETY: by the contract of `new`.
        let all = unsafe { &(*(*self.context).uc_mcontext).__ss };
        super::Frame { instruction: all.__rip as usize, link: None, pointer: all.__rbp as usize }
    }

    pub(super) fn only_writes(self, _address: usize) -> Option<bool> {
        let Registers { instruction, fault, .. } = self.registers();
        // SAFETY: an instruction that has tried to write is mapped, and none is read past its end.
        let bytes = (instruction..).map(|at| unsafe { *ptr::with_exposed_provenance::<u8>(at) });
        Some(fault & FAULT_WAS_A_WRITE != 0 && !reads_before_it_writes(bytes))
    }
}

/// Runs one instruction that has faulted, and then traps.
#[derive(Default)]
pub(in super::super) struct Stepper {
    has_repeated: AtomicBool,
}

impl Stepper {
    pub fn new() -> nix::Result<Option<Self>> {
        Ok(Some(Self::default()))
    }

    /// It returns the address of the instruction.
    pub fn begin(&self, fault: Interruption) -> usize {
        let Registers { instruction, flags, .. } = fault.registers();
        // SAFETY: it points into the handler's context.
        unsafe { *flags |= TRAP_FLAG };
        instruction
    }

    pub fn finish(&self, trap: Interruption, store: Store) -> Step {
        let Registers { instruction, destination, flags, .. } = trap.registers();
        // SAFETY: it points into the handler's context.
        let flags = unsafe { &mut *flags };
        if *flags & TRAP_FLAG == 0 {
            return Step::Foreign;
        }
        if instruction == store.instruction {
            self.has_repeated.store(true, SeqCst);
            return Step::Partial;
        }
        *flags &= !TRAP_FLAG;
        let first = store.address;
        let last = if self.has_repeated.swap(false, SeqCst) { destination } else { first };
        let start = first.min(last).saturating_sub(WIDEST_WRITE);
        Step::Done(start..first.max(last).saturating_add(WIDEST_WRITE))
    }
}
