//! Files that were mapped for writing before a child was confined. A store to one needs no system call.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::libc;

#[derive(Debug)]
pub(super) struct SharedFile {
    file: File,
    offset: libc::off_t,
    memory: Range<usize>,
}

impl SharedFile {
    /// Those of this process.
    pub fn all() -> io::Result<Vec<Self>> {
        let maps = fs::read("/proc/self/maps")?;
        let shared = maps.split(|&byte| byte == b'\n').filter_map(shared_file_in);
        shared
            .map(|(memory, offset, path)| Ok(Self { file: File::open(path)?, offset, memory }))
            .collect()
    }

    /// The memory keeps its contents, and later stores go to a copy.
    pub fn make_private(&self) -> io::Result<()> {
        let start = std::ptr::with_exposed_provenance_mut(self.memory.start);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED;
        // SAFETY: it replaces a mapping with one of the same bytes, in a child with one thread.
        let mapped = unsafe {
            libc::mmap(start, self.memory.len(), access, flags, self.file.as_raw_fd(), self.offset)
        };
        if mapped == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

/// Memory that is only shared with a child, as ours is, is listed as a file that has been deleted.
fn shared_file_in(line: &[u8]) -> Option<(Range<usize>, libc::off_t, &Path)> {
    let (fields, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
    let mut fields = str::from_utf8(fields).ok()?.split([' ', '-']);
    let number = |field: Option<&str>| usize::from_str_radix(field?, 16).ok();
    let memory = number(fields.next())?..number(fields.next())?;
    if (fields.next()?, fields.next()?) != ("rw", "s") || path.ends_with(b" (deleted)") {
        return None;
    }
    Some((memory, number(fields.next())?.try_into().ok()?, Path::new(OsStr::from_bytes(path))))
}

#[test]
fn only_a_file_that_is_shared_for_writing_counts() {
    let found = shared_file_in(b"1000-3000 rw-s 00002000 08:01 7  /a b/state-1");
    assert_eq!(found, Some((0x1000..0x3000, 0x2000, Path::new("/a b/state-1"))));
    for rest in ["rw-p 0 08:01 7  /a", "r--s 0 08:01 7  /a", "rw-s 0 00:01 7  /dev/zero (deleted)"]
    {
        assert_eq!(shared_file_in(format!("1000-3000 {rest}").as_bytes()), None);
    }
}
