//! The memory that parent and child share.
//!
//! ```text
//! | record | header | spare bytes | guard | an area's pages | guard | guard | the next area's | guard | …
//! ```

use std::ffi::c_void;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, ptr, slice};

use nix::libc;
use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous, mprotect, munmap};
use nix::unistd::{ForkResult, SysconfVar, fork, sysconf};

use super::record::{BadAccess, Record};
use crate::ending::OutOfBounds;
use crate::isolation::stage::Areas;
use crate::limits::GUARD_LEN;
use crate::memory::Area;

/// Without it Linux would count the guards against the memory that may be committed.
#[cfg(any(target_os = "linux", target_os = "android"))]
const UNRESERVED: MapFlags = MapFlags::MAP_NORESERVE;
#[cfg(not(any(target_os = "linux", target_os = "android")))]
const UNRESERVED: MapFlags = MapFlags::empty();

/// The addresses of the arenas that this process has mapped. Tests run on several threads.
static MAPPED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

fn mapped() -> MutexGuard<'static, Vec<Range<usize>>> {
    MAPPED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A type that can start as zeros and be written by another process.
///
/// # Safety
///
/// It is made only of atomics and cells, for each of which zero is valid, and is aligned to less than
/// a page.
pub(super) unsafe trait Shared {}

#[repr(C)]
struct Front<H> {
    record: Record,
    header: H,
}

pub(super) struct Arena<H> {
    base: NonNull<c_void>,
    len: usize,
    spare_len: usize,
    pages: Vec<(Area, Range<usize>)>,
    header: PhantomData<H>,
}

/// All of an arena that may be touched.
pub(super) struct Regions<'a, H> {
    pub record: &'a Record,
    pub header: &'a H,
    pub spare: &'a mut [u8],
    pub pages: Areas<'a>,
}

impl<H: Shared> Arena<H> {
    /// `lens` are the most bytes that each area will have.
    pub fn new(
        spare_len: usize,
        lens: impl IntoIterator<Item = (Area, usize)>,
    ) -> io::Result<Self> {
        let page = page_len()?;
        let mut len = (size_of::<Front<H>>() + spare_len).next_multiple_of(page);
        let place = |(area, area_len): (Area, usize)| {
            let pages = len + GUARD_LEN..len + GUARD_LEN + area_len.next_multiple_of(page);
            len = pages.end + GUARD_LEN;
            (area, pages)
        };
        let pages = lens.into_iter().map(place).collect();

        let size = NonZeroUsize::new(len).expect("the record has a length");
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        let mut mapped = mapped();
        // SAFETY: a new anonymous mapping at an address of the kernel's choosing aliases nothing.
        let base =
            unsafe { mmap_anonymous(None, size, access, MapFlags::MAP_SHARED | UNRESERVED) }?;
        let arena = Self { base, len, spare_len, pages, header: PhantomData };
        mapped.push(arena.addresses());
        drop(mapped);
        for guard in arena.pages.iter().flat_map(|(_, pages)| [pages.start - GUARD_LEN, pages.end])
        {
            // SAFETY: each guard lies inside the mapping, and no reference points into it.
            unsafe { mprotect(base.byte_add(guard), GUARD_LEN, ProtFlags::PROT_NONE) }?;
        }
        Ok(arena)
    }

    /// Forks a child that has this arena and no other, so that its stray writes cannot spoil another
    /// thread's run.
    ///
    /// # Safety
    ///
    /// As for `fork`.
    pub unsafe fn fork(&self) -> nix::Result<ForkResult> {
        let mut mapped = mapped();
        // SAFETY: by this function's contract.
        let forked = unsafe { fork() }?;
        if forked.is_child() {
            for other in mapped.drain(..).filter(|other| *other != self.addresses()) {
                // SAFETY: it is a whole mapping, whose thread does not exist in the child.
                unsafe {
                    libc::mprotect(
                        ptr::with_exposed_provenance_mut(other.start),
                        other.len(),
                        libc::PROT_NONE,
                    )
                };
            }
        }
        Ok(forked)
    }

    pub fn parts(&mut self) -> Regions<'_, H> {
        let bytes = |range: Range<usize>| {
            // SAFETY: the ranges are accessible and apart from each other and from the front. The
            // parent touches them only while it has no child, and no other arena's child has them.
            unsafe {
                slice::from_raw_parts_mut(
                    self.base.as_ptr().cast::<u8>().add(range.start),
                    range.len(),
                )
            }
        };
        // SAFETY: the mapping starts on a page, and both parts of the front are `Shared`.
        let Front { record, header } = unsafe { self.base.cast::<Front<H>>().as_ref() };
        let spare = bytes(size_of::<Front<H>>()..size_of::<Front<H>>() + self.spare_len);
        Regions {
            record,
            header,
            spare,
            pages: self.pages.iter().map(|(area, pages)| (*area, bytes(pages.clone()))).collect(),
        }
    }

    /// The addresses of all its areas, with their guards.
    pub fn guarded(&self) -> Range<usize> {
        let whole = self.addresses();
        let first_guard = self.pages.first().map_or(self.len, |(_, it)| it.start - GUARD_LEN);
        whole.start + first_guard..whole.end
    }

    /// `fault` as an access near one of the areas, whose bytes lie at `place` in its pages.
    pub fn out_of_bounds(
        &self,
        fault: BadAccess,
        place: impl Fn(Area, usize) -> Range<usize>,
    ) -> Option<OutOfBounds> {
        let offset = fault.address.checked_sub(self.base.addr().get())?;
        let is_near = |(_, pages): &&(Area, Range<usize>)| {
            (pages.start - GUARD_LEN..pages.end + GUARD_LEN).contains(&offset)
        };
        let &(area, ref pages) = self.pages.iter().find(is_near)?;
        let own = place(area, pages.len());
        let offset = offset as isize - (pages.start + own.start) as isize;
        let access = OutOfBounds { offset, area, area_len: own.len(), is_write: fault.is_write };
        (!(0..own.len() as isize).contains(&offset)).then_some(access)
    }
}

pub(super) fn page_len() -> io::Result<usize> {
    let len = sysconf(SysconfVar::PAGE_SIZE)?;
    len.map(|len| len as usize).ok_or_else(|| io::Error::other("the page size is unknown"))
}

impl<H> Arena<H> {
    fn addresses(&self) -> Range<usize> {
        let start = self.base.as_ptr().expose_provenance();
        start..start + self.len
    }
}

impl<H> Drop for Arena<H> {
    fn drop(&mut self) {
        let mut mapped = mapped();
        mapped.retain(|other| *other != self.addresses());
        // SAFETY: this is the whole mapping, and every reference into it borrows `self`.
        let _ = unsafe { munmap(self.base, self.len) };
    }
}

#[test]
fn a_child_cannot_write_to_the_arena_of_another_run() {
    use crate::isolation::journal::Notes;
    use crate::isolation::{Process, Settings, run};

    let mut other = Arena::<Notes>::new(1, []).unwrap();
    let byte = other.parts().spare.as_mut_ptr();
    // SAFETY: if the byte is not there, only the child crashes.
    let scribble = || unsafe { byte.write_volatile(7) };
    let runs = run(&Default::default(), &Settings::default(), Process::default(), &|_| scribble());
    assert_eq!(other.parts().spare, [0]);
    let signal = if cfg!(target_os = "macos") { libc::SIGBUS } else { libc::SIGSEGV };
    assert_eq!(runs[0].ending, crate::Ending::Signalled(signal));
}
