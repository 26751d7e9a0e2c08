//! What a case's C still holds when it ends, and so has not leaked.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ops::Range;
use std::sync::OnceLock;

use ose_engine::isolation::{CallEnd, Heap, Leak, Variables, in_callback};

/// It is set only in a worker that has a sanitizer.
static HEAP: OnceLock<Heap> = OnceLock::new();

/// Whether the runs of a build with a sanitizer are searched for leaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeakSearch {
    On,
    TurnedOff,
    /// It needs a list of the process's memory, and an allocator for the worker besides the sanitizer's.
    Impossible,
}

impl LeakSearch {
    pub fn here() -> Self {
        let options =
            ["ASAN_OPTIONS", "LSAN_OPTIONS"].map(|it| std::env::var(it).unwrap_or_default());
        match () {
            () if turns_it_off(&options.join(":")) => Self::TurnedOff,
            () if cfg!(all(target_os = "linux", target_env = "gnu")) => Self::On,
            () => Self::Impossible,
        }
    }

    /// A library that could leak unseen must not pass, unless the user has said so.
    pub fn ensure_enough(self, allocates: impl FnOnce() -> bool) -> anyhow::Result<()> {
        anyhow::ensure!(
            self != Self::Impossible || !allocates(),
            "the library allocates memory, and leaks can be found only on Linux with glibc; to go on \
             without that check, set ASAN_OPTIONS=detect_leaks=0"
        );
        Ok(())
    }
}

/// As for a sanitizer, the last of its `options` counts.
fn turns_it_off(options: &str) -> bool {
    let mut settings = options.rsplit([':', ',', ' ']);
    let last = settings.find_map(|setting| setting.strip_prefix("detect_leaks="));
    matches!(last, Some("0" | "false" | "no"))
}

/// Follows the heap from now on, if leaks are searched for.
pub(super) fn follow_heap() {
    if LeakSearch::here() != LeakSearch::On {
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

#[test]
fn the_last_word_on_leaks_counts() {
    assert!(
        ["detect_leaks=0", "detect_leaks=1 detect_leaks=false:a=1"].map(turns_it_off) == [true; 2]
    );
    assert!(["", "detect_leaks=0:detect_leaks=1"].map(turns_it_off) == [false; 2]);
}

#[test]
fn a_library_that_allocates_is_refused_only_where_its_leaks_would_go_unseen() {
    use LeakSearch::*;
    let go_on =
        |allocates| [On, TurnedOff, Impossible].map(|it| it.ensure_enough(|| allocates).is_ok());
    assert_eq!([go_on(true), go_on(false)], [[true, true, false], [true; 3]]);
}
