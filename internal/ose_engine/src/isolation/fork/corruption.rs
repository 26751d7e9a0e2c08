//! Whether an abort is the C library's alarm at corrupt memory or an ended thread, which is no assertion's doing.

use std::ffi::{CStr, c_char, c_uint};
use std::ptr;
use std::sync::LazyLock;

use nix::libc;

use crate::isolation::THREAD_ENDED;

const STARTS: [&str; 14] = [
    "*** stack smashing",
    "*** buffer overflow",
    "double free or corruption",
    "corrupted ",
    "free(): ",
    "malloc(): ",
    "realloc(): ",
    "munmap_chunk(): ",
    "mremap_chunk(): ",
    "malloc_consolidate(): ",
    "tcache_thread_shutdown(): ",
    "invalid fastbin entry",
    "Fatal glibc error: malloc",
    THREAD_ENDED,
];

#[repr(C)]
struct AbortMessage {
    size: c_uint,
    text: c_char,
}

/// Where glibc keeps the message with which it last aborted, for debuggers. Elsewhere it is 0.
static VARIABLE: LazyLock<usize> = LazyLock::new(|| {
    // SAFETY: the name is a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"__abort_msg".as_ptr()) }.expose_provenance()
});

/// Does before a fork what a signal handler may not.
pub(super) fn prepare() {
    LazyLock::force(&VARIABLE);
}

/// The length of the alarm that glibc has printed in this process, if it has.
pub(super) fn glibc_alarm_len() -> Option<usize> {
    // SAFETY: glibc's variable is null, or points to a size that a string follows.
    let message = unsafe {
        let message = *ptr::with_exposed_provenance::<*const AbortMessage>(*VARIABLE).as_ref()?;
        CStr::from_ptr(message.as_ref().map(|_| &raw const (*message).text)?).to_bytes()
    };
    STARTS.iter().any(|start| message.starts_with(start.as_bytes())).then_some(message.len())
}

/// How much of the end of `output` is such an alarm by macOS's allocator, which keeps no copy. Each
/// of its lines is `PROGRAM(PID,THREAD) malloc: …`.
pub(super) fn printed_alarm_len(output: &str) -> Option<usize> {
    let is_its_own = |line: &&str| line.contains(") malloc: ") || line.contains("malloc: *** ");
    let lines = output.split_inclusive('\n').rev().take_while(is_its_own);
    // It also says such things as "nano zone abandoned", and goes on.
    let is_alarm = lines.clone().next()?.contains("malloc: *** ");
    is_alarm.then(|| lines.map(str::len).sum())
}
