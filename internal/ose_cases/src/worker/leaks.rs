//! What a case's C still holds when it ends, and so has not leaked.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ops::Range;
use std::sync::OnceLock;

use ose_engine::isolation::{CallEnd, Heap, Leak, Variables, in_callback};

/// It is set only in a worker that has a sanitizer.
static HEAP: OnceLock<Heap> = OnceLock::new();

/// Follows the heap from now on, if it can be and the user has not turned leaks off.
pub(super) fn follow_heap() {
    let options =
        ["ASAN_OPTIONS", "LSAN_OPTIONS"].map(|name| std::env::var(name).unwrap_or_default());
    let is_wanted = !options.iter().any(|options| options.contains("detect_leaks=0"));
    let has_own_allocator = cfg!(all(target_os = "linux", target_env = "gnu"));
    if !is_wanted || !has_own_allocator {
        return;
    }
    // SAFETY: a worker calls this once, and its allocator is `Unsanitized`.
    if let Some(heap) = unsafe { Heap::follow() } {
        let _ = HEAP.set(heap);
    }
}

/// Makes `call`, and says what it has lost. A pointer in one of `areas` holds its block.
pub(super) fn checking(
    areas: &[Range<usize>],
    call: impl FnOnce() -> CallEnd,
) -> (CallEnd, Option<Leak>) {
    let Some(heap) = HEAP.get() else { return (call(), None) };
    heap.begin();
    let end = call();
    if matches!(end, CallEnd::Aborted | CallEnd::OutOfSteps) {
        return (end, None);
    }
    // SAFETY: the areas are the call's own memory.
    areas.iter().for_each(|area| unsafe { heap.hold(area.clone()) });
    (end, heap.end().unwrap_or_else(|error| panic!("cannot look for leaks: {error}")))
}

/// # Safety
///
/// `value` has `len` bytes.
pub(super) unsafe extern "C" fn hold(value: *const u8, len: usize) {
    let start = value.expose_provenance();
    // SAFETY: by this function's contract.
    in_callback(|| HEAP.get().inspect(|heap| unsafe { heap.hold(start..start + len) }));
}

/// # Safety
///
/// The case's function is running, its frame lies from `low` to `high`, and `sample` is the address
/// of one of its variables.
pub(super) unsafe extern "C" fn hold_variables(
    low: *const u8,
    high: *const u8,
    sample: *const u8,
    is_cpp: c_int,
) {
    let variables = Variables {
        frame: low.expose_provenance()..high.expose_provenance(),
        sample: sample.expose_provenance(),
        has_destructors: is_cpp != 0,
    };
    // SAFETY: by this function's contract.
    in_callback(|| HEAP.get().inspect(|heap| unsafe { heap.hold_variables(&variables) }));
}
