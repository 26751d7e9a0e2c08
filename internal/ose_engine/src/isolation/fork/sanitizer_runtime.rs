//! The functions of a sanitizer's runtime, if this process has one.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::sync::LazyLock;

use nix::libc;

use super::record::BadAccess;

/// The most bytes that the sanitizer checks as one load or store.
const WIDEST_ACCESS: usize = 16;

type MallocHook = extern "C" fn(*const c_void, usize);
type FreeHook = extern "C" fn(*const c_void);

/// It is looked up before a fork, since a signal handler may not do that.
pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(Runtime::find);

pub(super) struct Runtime {
    pub set_death_callback: Option<extern "C" fn(extern "C" fn())>,
    pub install_heap_hooks: Option<extern "C" fn(MallocHook, FreeHook) -> c_int>,
    pub address: Option<AddressSanitizer>,
}

/// None of these follows a pointer that it is given, but for its results.
pub(super) struct AddressSanitizer {
    poison: extern "C" fn(*const u8, usize),
    unpoison: extern "C" fn(*const u8, usize),
    is_poisoned: extern "C" fn(usize) -> c_int,
    first_poisoned: extern "C" fn(usize, usize) -> usize,
    locate: extern "C" fn(usize, usize, usize, &mut usize, &mut usize) -> usize,
    shadow_mapping: extern "C" fn(&mut usize, &mut usize),
    is_reporting: extern "C" fn() -> c_int,
    report_address: extern "C" fn() -> usize,
    report_is_write: extern "C" fn() -> c_int,
    fake_stack: extern "C" fn() -> usize,
    fake_frame: extern "C" fn(usize, usize, &mut usize, &mut usize) -> usize,
}

/// # Safety
///
/// `F` is the type of the function `name`.
unsafe fn function<F>(name: &CStr) -> Option<F> {
    // SAFETY: the name is a C string, and the address is null or that of an `F`.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

impl Runtime {
    fn find() -> Self {
        // SAFETY: each has this type in the sanitizers' public headers.
        unsafe {
            Self {
                set_death_callback: function(c"__sanitizer_set_death_callback"),
                install_heap_hooks: function(c"__sanitizer_install_malloc_and_free_hooks"),
                address: AddressSanitizer::find(),
            }
        }
    }
}

impl AddressSanitizer {
    fn find() -> Option<Self> {
        // SAFETY: each has this type in `sanitizer/asan_interface.h`.
        unsafe {
            Some(Self {
                poison: function(c"__asan_poison_memory_region")?,
                unpoison: function(c"__asan_unpoison_memory_region")?,
                is_poisoned: function(c"__asan_address_is_poisoned")?,
                first_poisoned: function(c"__asan_region_is_poisoned")?,
                locate: function(c"__asan_locate_address")?,
                shadow_mapping: function(c"__asan_get_shadow_mapping")?,
                is_reporting: function(c"__asan_report_present")?,
                report_address: function(c"__asan_get_report_address")?,
                report_is_write: function(c"__asan_get_report_access_type")?,
                fake_stack: function(c"__asan_get_current_fake_stack")?,
                fake_frame: function(c"__asan_addr_is_in_fake_stack")?,
            })
        }
    }

    /// From now on an access to `bytes` draws a report.
    pub fn poison(&self, bytes: &[u8]) {
        (self.poison)(bytes.as_ptr(), bytes.len());
    }

    pub fn unpoison(&self, bytes: &[u8]) {
        (self.unpoison)(bytes.as_ptr(), bytes.len());
    }

    /// A freed block is, and so is a variable whose scope has ended.
    pub fn is_poisoned(&self, address: usize) -> bool {
        (self.is_poisoned)(address) != 0
    }

    /// Its own memory counts as poisoned too.
    pub fn first_poisoned(&self, range: Range<usize>) -> Option<usize> {
        Some((self.first_poisoned)(range.start, range.len())).filter(|&address| address != 0)
    }

    /// The block or the variable that it would name in a report on `address`. It may be empty.
    pub fn object_near(&self, address: usize) -> Range<usize> {
        let (mut start, mut len) = (0, 0);
        (self.locate)(address, 0, 0, &mut start, &mut len);
        start..start + len
    }

    /// Where it keeps its notes on all memory up to `highest`.
    pub fn shadow(&self, highest: usize) -> Range<usize> {
        let mut scale = 0;
        let mut offset = 0;
        (self.shadow_mapping)(&mut scale, &mut offset);
        offset..offset + (highest >> scale)
    }

    pub fn is_reporting(&self) -> bool {
        (self.is_reporting)() != 0
    }

    /// The access that it is reporting, if its report is of one.
    pub fn reported_access(&self) -> Option<BadAccess> {
        let start = Some((self.report_address)()).filter(|&start| start != 0)?;
        // A word may start inside its memory, and end outside.
        let address =
            self.first_poisoned(start..start.saturating_add(WIDEST_ACCESS)).unwrap_or(start);
        Some(BadAccess { address, is_write: Some((self.report_is_write)() != 0) })
    }

    /// It moves variables off the stack, to see their use after a return. These lie beside `variable`.
    pub fn variables_beside(&self, variable: usize) -> Range<usize> {
        let mut frame = 0..0;
        (self.fake_frame)((self.fake_stack)(), variable, &mut frame.start, &mut frame.end);
        frame
    }
}
