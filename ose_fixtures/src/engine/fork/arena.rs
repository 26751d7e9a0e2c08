//! The memory that parent and child share.
//!
//! ```text
//! | record, result | copies | guard | the image, flush with one end of its pages | guard |
//! ```

use std::ffi::c_void;
use std::io;
use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous, mprotect, munmap};
use nix::unistd::{SysconfVar, sysconf};

use crate::engine::stage::{COPIES, Memory, Progress};
use crate::limits::{GUARD_LEN, MAX_RESULT_LEN};
use crate::{Ending, OutOfBounds};

const RETURNED: u8 = 1;
const PANICKED: u8 = 2;
const READ: u8 = 1;
const WRITE: u8 = 2;

/// Without it Linux would count the guards against the memory that may be committed.
#[cfg(any(target_os = "linux", target_os = "android"))]
const UNRESERVED: MapFlags = MapFlags::MAP_NORESERVE;
#[cfg(not(any(target_os = "linux", target_os = "android")))]
const UNRESERVED: MapFlags = MapFlags::empty();

#[derive(Clone, Copy)]
pub(super) enum Flush {
    Start,
    End,
}

/// Every field is valid as zeros, which is what a new mapping holds.
pub(super) struct Record {
    progress: Progress,
    completion: AtomicU8,
    result_len: AtomicUsize,
    has_fault: AtomicBool,
    fault_address: AtomicUsize,
    fault_access: AtomicU8,
}

impl Record {
    /// Safe to call from a signal handler.
    pub fn note_fault(&self, address: usize, is_write: Option<bool>) {
        self.fault_address.store(address, SeqCst);
        self.fault_access
            .store(is_write.map_or(0, |is_write| if is_write { WRITE } else { READ }), SeqCst);
        self.has_fault.store(true, SeqCst);
    }
}

pub(super) struct Arena {
    base: NonNull<c_void>,
    len: usize,
    guard_start: usize,
    image_start: usize,
    image_len: usize,
}

const RESULT_START: usize = size_of::<Record>();
const COPIES_START: usize = RESULT_START + MAX_RESULT_LEN;

impl Arena {
    pub fn new(image: &[u8], flush: Flush) -> io::Result<Self> {
        let page = sysconf(SysconfVar::PAGE_SIZE)?
            .ok_or_else(|| io::Error::other("the page size is unknown"))?
            as usize;
        let guard_start = (COPIES_START + COPIES * image.len()).next_multiple_of(page);
        let pages_start = guard_start + GUARD_LEN;
        let pages_end = pages_start + image.len().next_multiple_of(page);
        let image_start = match flush {
            Flush::Start => pages_start,
            Flush::End => pages_end - image.len(),
        };

        let len = NonZeroUsize::new(pages_end + GUARD_LEN).expect("the guards have a length");
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: a new anonymous mapping at an address of the kernel's choosing aliases nothing.
        let base = unsafe { mmap_anonymous(None, len, access, MapFlags::MAP_SHARED | UNRESERVED) }?;
        let mut arena =
            Self { base, len: len.get(), guard_start, image_start, image_len: image.len() };
        for guard in [guard_start, pages_end] {
            // SAFETY: both guards lie inside the mapping, and no reference points into them.
            unsafe { mprotect(base.byte_add(guard), GUARD_LEN, ProtFlags::PROT_NONE) }?;
        }
        arena.memory().image.copy_from_slice(image);
        Ok(arena)
    }

    pub fn record(&self) -> &Record {
        // SAFETY: the mapping starts with a record: it is page-aligned, and any bytes in an atomic
        // integer are valid, while the flags are only ever stored as `bool`s.
        unsafe { self.base.cast().as_ref() }
    }

    fn at(&self, offset: usize) -> *mut u8 {
        self.base.as_ptr().cast::<u8>().wrapping_add(offset)
    }

    pub fn memory(&mut self) -> Memory<'_> {
        // SAFETY: the two ranges are accessible, and apart from each other and from the record. The
        // parent touches them only while there is no child.
        let (image, copies) = unsafe {
            (
                slice::from_raw_parts_mut(self.at(self.image_start), self.image_len),
                slice::from_raw_parts_mut(self.at(COPIES_START), COPIES * self.image_len),
            )
        };
        Memory { progress: &self.record().progress, image, copies }
    }

    fn result_area(&mut self) -> &mut [u8] {
        // SAFETY: as in `memory`.
        unsafe { slice::from_raw_parts_mut(self.at(RESULT_START), MAX_RESULT_LEN) }
    }

    /// Notes that the child got to its end, with a result or the message of a panic.
    pub fn complete(&mut self, result: &Result<Vec<u8>, String>) {
        let (completion, bytes) = match result {
            Ok(bytes) => (RETURNED, bytes.as_slice()),
            Err(message) => (PANICKED, message.as_bytes()),
        };
        let kept = bytes.len().min(MAX_RESULT_LEN);
        self.result_area()[..kept].copy_from_slice(&bytes[..kept]);
        self.record().result_len.store(bytes.len(), SeqCst);
        self.record().completion.store(completion, SeqCst);
    }

    pub fn result(&mut self) -> Option<Ending<Vec<u8>>> {
        let (completion, len) =
            (self.record().completion.load(SeqCst), self.record().result_len.load(SeqCst));
        let bytes = &self.result_area()[..len.min(MAX_RESULT_LEN)];
        match completion {
            RETURNED if len > MAX_RESULT_LEN => Some(Ending::NotRun(format!(
                "its result passes the limit of {} MiB",
                MAX_RESULT_LEN >> 20
            ))),
            RETURNED => Some(Ending::Returned(bytes.to_vec())),
            PANICKED => Some(Ending::Panicked(String::from_utf8_lossy(bytes).into_owned())),
            _ => None,
        }
    }

    pub fn fault_address(&self) -> Option<usize> {
        self.record().has_fault.load(SeqCst).then(|| self.record().fault_address.load(SeqCst))
    }

    /// The child's fault, if it was in a guard.
    pub fn out_of_bounds(&self) -> Option<OutOfBounds> {
        let offset = self.fault_address()?.checked_sub(self.base.addr().get())?;
        let is_write = Some(self.record().fault_access.load(SeqCst))
            .filter(|&access| access != 0)
            .map(|access| access == WRITE);
        let in_image = (self.image_start..self.image_start + self.image_len).contains(&offset);
        ((self.guard_start..self.len).contains(&offset) && !in_image).then(|| OutOfBounds {
            offset: offset as isize - self.image_start as isize,
            image_len: self.image_len,
            is_write,
        })
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and every reference into it borrows `self`.
        let _ = unsafe { munmap(self.base, self.len) };
    }
}
