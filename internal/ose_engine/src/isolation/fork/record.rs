//! How a child ended, in its own words. Its exit code proves nothing, since any code can call `exit`.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU8, AtomicU64, AtomicUsize};

use nix::libc;

use super::confinement::SideEffectCounts;
use super::stack_trace::SharedStackTrace;

const READ: u8 = 1;
const WRITE: u8 = 2;

/// A wild write may land in the record, and must not pass for a fault of ours.
const FAILED_SET_UP: u64 = 0x6e6f_7420 << 32;

/// All zeros is a new one. Each method is safe to call from a signal handler.
pub(super) struct Record {
    pub stack_trace: SharedStackTrace,
    pub side_effects: SideEffectCounts,
    /// The error that kept the child from being set up, beside `FAILED_SET_UP`.
    set_up_errno: AtomicU64,
    has_finished: AtomicBool,
    has_panicked: AtomicBool,
    pub is_out_of_memory: AtomicBool,
    /// How much memory it had taken when it last looked.
    pub taken_len: AtomicUsize,
    signal: AtomicI32,
    alarm_len: AtomicUsize,
    has_fault: AtomicBool,
    fault_address: AtomicUsize,
    fault_access: AtomicU8,
}

/// A bad access to memory.
#[derive(Clone, Copy)]
pub(super) struct BadAccess {
    pub address: usize,
    pub is_write: Option<bool>,
}

impl Record {
    /// For the next child.
    pub fn clear(&self) {
        self.has_finished.store(false, SeqCst);
        self.is_out_of_memory.store(false, SeqCst);
        self.signal.store(0, SeqCst);
        self.alarm_len.store(0, SeqCst);
        self.has_fault.store(false, SeqCst);
    }

    pub fn note_failed_set_up(&self, error: &io::Error) {
        let errno = error.raw_os_error().unwrap_or(libc::EPERM);
        self.set_up_errno.store(FAILED_SET_UP | u64::from(errno.unsigned_abs()), SeqCst);
    }

    /// A child that could not be set up has run nothing, and says nothing of the code under test.
    pub fn ensure_set_up(&self) -> io::Result<()> {
        match i32::try_from(self.set_up_errno.load(SeqCst) ^ FAILED_SET_UP) {
            Ok(errno) => Err(io::Error::from_raw_os_error(errno)),
            Err(_) => Ok(()),
        }
    }

    pub fn finish(&self, has_panicked: bool) {
        self.has_panicked.store(has_panicked, SeqCst);
        self.has_finished.store(true, SeqCst);
    }

    /// Whether it panicked, if it got to its end.
    pub fn finished(&self) -> Option<bool> {
        self.has_finished.load(SeqCst).then(|| self.has_panicked.load(SeqCst))
    }

    /// Only the first counts: what runs after an abort may crash.
    pub fn note_signal(&self, signal: i32, fault: Option<BadAccess>) {
        let is_first = self.signal.compare_exchange(0, signal, SeqCst, SeqCst).is_ok();
        if let (true, Some(fault)) = (is_first, fault) {
            self.note_fault(fault);
        }
    }

    pub fn note_fault(&self, BadAccess { address, is_write }: BadAccess) {
        self.fault_address.store(address, SeqCst);
        self.fault_access
            .store(is_write.map_or(0, |is_write| if is_write { WRITE } else { READ }), SeqCst);
        self.has_fault.store(true, SeqCst);
    }

    /// glibc has found memory corrupt, and printed `len` bytes to say so.
    pub fn note_alarm(&self, len: usize) {
        self.alarm_len.store(len, SeqCst);
    }

    pub fn alarm_len(&self) -> Option<usize> {
        Some(self.alarm_len.load(SeqCst)).filter(|&len| len != 0)
    }

    pub fn signal(&self) -> Option<i32> {
        Some(self.signal.load(SeqCst)).filter(|&signal| signal != 0)
    }

    pub fn fault(&self) -> Option<BadAccess> {
        let access = Some(self.fault_access.load(SeqCst)).filter(|&access| access != 0);
        let fault = BadAccess {
            address: self.fault_address.load(SeqCst),
            is_write: access.map(|access| access == WRITE),
        };
        self.has_fault.load(SeqCst).then_some(fault)
    }
}
