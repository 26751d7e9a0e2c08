//! What lies at an address that the code under test has left, which may be any number.

use std::ops::Range;

use nix::libc;

use super::sanitizer_runtime::RUNTIME;

/// No page is smaller.
const PAGE_LEN: usize = 4096;

/// Nothing is mapped outside these, on any processor that we run on.
const MAPPED: Range<usize> = PAGE_LEN..1 << 48;

/// Memory that can be read for as long as the code under test does not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pointee {
    /// A block of the heap or a variable, by the sanitizer's account. It may end at the address.
    Object(Range<usize>),
    /// Nothing says where it starts or ends.
    Unfenced,
}

impl Pointee {
    /// `None` if there is nothing, or only what has been freed.
    pub fn at(address: usize) -> Option<Self> {
        if readable_len(address, 1) == 1 {
            return Some(object_at(address).map_or(Self::Unfenced, Self::Object));
        }
        let last = address.checked_sub(1).filter(|&last| readable_len(last, 1) == 1)?;
        object_at(last).map(Self::Object)
    }

    /// Whether the objects of the heap are known.
    pub fn has_fences() -> bool {
        RUNTIME.address.is_some()
    }
}

fn object_at(address: usize) -> Option<Range<usize>> {
    Some(RUNTIME.address.as_ref()?.object_near(address)).filter(|it| it.contains(&address))
}

/// A copy of what can be read at `address`, up to `most` bytes.
pub fn read_memory(address: usize, most: usize) -> Vec<u8> {
    let len = readable_len(address, most);
    if len == 0 {
        return Vec::new();
    }
    // SAFETY: each of these bytes is mapped, and no sanitizer objects to it.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), len) }.to_vec()
}

fn readable_len(address: usize, most: usize) -> usize {
    if !MAPPED.contains(&address) {
        return 0;
    }
    let end = address.saturating_add(most).min(MAPPED.end);
    let mut pages = (address - address % PAGE_LEN..end).step_by(PAGE_LEN);
    let end = pages.find(|&page| !is_mapped(page)).unwrap_or(end).max(address);
    let poisoned = RUNTIME.address.as_ref().and_then(|it| it.first_poisoned(address..end));
    poisoned.unwrap_or(end).clamp(address, end) - address
}

/// The kernel reads the mask before it sees that the request is senseless, and so changes nothing.
/// Unlike other ways to ask, this needs no descriptor, and confinement lets it through.
#[cfg(target_os = "linux")]
fn is_mapped(page: usize) -> bool {
    // SAFETY: the kernel checks the address, and there is no such request as -1.
    unsafe { libc::syscall(libc::SYS_rt_sigprocmask, -1, page, 0, 8) };
    nix::Error::last() != nix::Error::EFAULT
}

#[cfg(not(target_os = "linux"))]
fn is_mapped(page: usize) -> bool {
    // SAFETY: the kernel checks the address of the name, and only looks the file up.
    unsafe { libc::access(std::ptr::with_exposed_provenance(page), libc::F_OK) };
    nix::Error::last() != nix::Error::EFAULT
}

#[test]
fn only_what_is_mapped_is_read() {
    let bytes = [1_u8, 2, 3];
    assert_eq!(read_memory(bytes.as_ptr().expose_provenance(), 3), bytes);
    for wild in [0, 1, PAGE_LEN, 0xfefe_fefe_fefe_fefe, usize::MAX] {
        assert_eq!((Pointee::at(wild), read_memory(wild, 8)), (None, Vec::new()));
    }
}
