//! The memory of this process in which a pointer may be kept: globals, each thread's variables,
//! older blocks, and whatever the library has mapped for itself.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// In `/proc/self/pagemap`, the bits of a page that is in memory or swapped out.
const IN_USE: u64 = 0b11 << 62;

/// The smallest come first, and globals are among them.
pub(super) fn writable() -> io::Result<Vec<Range<usize>>> {
    let maps = fs::read("/proc/self/maps")?;
    let mut all =
        Vec::from_iter(String::from_utf8_lossy(&maps).lines().filter_map(may_hold_pointers));
    all.sort_by_key(Range::len);
    Ok(all)
}

/// The stack has only what is left of calls that have returned, and `[heap]` is the worker's own.
fn may_hold_pointers(line: &str) -> Option<Range<usize>> {
    let mut fields = line.split(' ');
    let (start, end) = fields.next()?.split_once('-')?;
    let is_private_data = fields.next()? == "rw-p";
    if !is_private_data || line.ends_with("[stack]") || line.ends_with("[heap]") {
        return None;
    }
    Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
}

/// Says which pages have ever been touched. Most of a sanitizer's have not, and reading one is slow.
pub(super) struct PageMap {
    file: File,
    page_len: usize,
}

impl PageMap {
    pub fn open(page_len: usize) -> io::Result<Self> {
        Ok(Self { file: File::open("/proc/self/pagemap")?, page_len })
    }

    pub fn pages_in_use(&self, mapping: Range<usize>) -> io::Result<Vec<Range<usize>>> {
        let mut entries = vec![0; mapping.len() / self.page_len * 8];
        self.file.read_exact_at(&mut entries, (mapping.start / self.page_len * 8) as u64)?;
        let pages = mapping.step_by(self.page_len).zip(entries.as_chunks().0);
        let used = pages.filter(|(_, entry)| u64::from_ne_bytes(**entry) & IN_USE != 0);
        Ok(used.map(|(start, _)| start..start + self.page_len).collect())
    }
}

#[test]
fn only_private_data_may_hold_pointers() {
    assert_eq!(may_hold_pointers("1000-3000 rw-p 0 08:01 7  /a b/lib.so"), Some(0x1000..0x3000));
    assert_eq!(may_hold_pointers("1000-3000 rw-p 0 00:00 0 "), Some(0x1000..0x3000));
    for rest in ["r-xp 0 08:01 7  /lib.so", "rw-s 0 00:01 7", "rw-p 0 00:00 0  [stack]"] {
        assert_eq!(may_hold_pointers(&format!("1000-3000 {rest}")), None);
    }
}
