//! Follows the blocks that a run allocates, to find a leak and to cap what it holds.
//!
//! LeakSanitizer would stop and scan the whole process after every input, needs `ptrace` for that,
//! and knows nothing of a case's variables. Here a run that frees all it takes costs nothing.

mod ledger;
mod mappings;

use std::ffi::c_void;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use self::ledger::Ledger;
use self::mappings::PageMap;
use super::sanitizer_runtime::RUNTIME;
use super::{arena, child, hang_timer, stack_trace};
use crate::isolation::Leak;
use crate::limits::MAX_HELD_LEN;

const WORD_LEN: usize = size_of::<usize>();

/// A longer block or frame is searched only for pointers that are aligned, which is quicker.
const MAX_PACKED_LEN: usize = 64 << 10;

/// `None` between runs.
static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);

/// The heap of a sanitizer in this process.
#[derive(Clone, Copy, Debug)]
pub struct Heap(());

/// Where the variables of a C function lie.
#[derive(Debug)]
pub struct Variables {
    /// Its part of the stack.
    pub frame: Range<usize>,
    /// The address of one of them, which a sanitizer may have moved elsewhere.
    pub sample: usize,
    /// Those whose scope has ended no longer count, since their destructors have run.
    pub has_destructors: bool,
}

impl Heap {
    /// `None` with no sanitizer, or on a system that does not list a process's memory.
    ///
    /// # Safety
    ///
    /// It is called once, and Rust's allocator is not the sanitizer's.
    pub unsafe fn follow() -> Option<Self> {
        let install = RUNTIME.install_heap_hooks?;
        (cfg!(target_os = "linux") && install(on_malloc, on_free) != 0).then_some(Self(()))
    }

    /// A run begins. It does not answer for older blocks.
    pub fn begin(self) {
        *ledger() = Some(Ledger::default());
    }

    /// A block that `bytes` point to is no leak, wherever in them the pointer lies.
    ///
    /// # Safety
    ///
    /// `bytes` can be read.
    pub unsafe fn hold(self, bytes: Range<usize>) {
        if let Some(ledger) = ledger().as_mut().filter(|ledger| ledger.has_unreached()) {
            for address in addresses(bytes, 1) {
                ledger.reach(word_at(address), words_of);
            }
        }
    }

    /// Nor is one that `variables` point to.
    ///
    /// # Safety
    ///
    /// Their function has not returned.
    pub unsafe fn hold_variables(self, variables: &Variables) {
        let mut ledger = ledger();
        let Some(ledger) = ledger.as_mut().filter(|ledger| ledger.has_unreached()) else { return };
        let moved = RUNTIME.address.as_ref().map(|it| it.variables_beside(variables.sample));
        for address in places(variables.frame.clone()).chain(places(moved.unwrap_or(0..0))) {
            if !(variables.has_destructors && is_poisoned(address)) {
                ledger.reach(word_at(address), words_of);
            }
        }
    }

    /// Ends a run that got to its end, and says what it has lost.
    pub fn end(self) -> io::Result<Option<Leak>> {
        let Some(mut ledger) = ledger().take().filter(Ledger::has_unreached) else {
            return Ok(None);
        };
        hang_timer::excusing(|| search_all_memory(&mut ledger))?;
        if let Some(index) = stack_trace::leak_wanted() {
            stack_trace::note_stack(
                ledger.stacks_of_leaks(words_of).get(index).copied().unwrap_or(&[]),
            );
        }
        Ok(ledger.leak())
    }
}

fn search_all_memory(ledger: &mut Ledger) -> io::Result<()> {
    let page_map = PageMap::open(arena::page_len()?)?;
    let stack = std::ptr::from_ref(&page_map).addr();
    let shadow = RUNTIME.address.as_ref().map_or(0..0, |sanitizer| sanitizer.shadow(stack));
    let span = ledger.span();
    for mapping in mappings::writable()?.into_iter().filter(|it| !shadow.contains(&it.start)) {
        let pages = page_map.pages_in_use(mapping)?;
        for address in pages.into_iter().flat_map(|page| addresses(page, WORD_LEN)) {
            let pointer = word_at(address);
            if span.contains(&pointer)
                && ledger.block_at(pointer).is_some()
                && is_live(ledger, address)
            {
                ledger.reach(pointer, words_of);
            }
        }
        if !ledger.has_unreached() {
            break;
        }
    }
    Ok(())
}

/// A block that is freed or lost holds nothing. Nor does a frame that an exception has left behind.
fn is_live(ledger: &Ledger, address: usize) -> bool {
    let is_in_a_frame =
        RUNTIME.address.as_ref().is_some_and(|it| !it.variables_beside(address).is_empty());
    ledger.block_at(address).is_none() && !is_poisoned(address) && !is_in_a_frame
}

fn ledger() -> MutexGuard<'static, Option<Ledger>> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

extern "C" fn on_malloc(block: *const c_void, len: usize) {
    super::in_callback(|| {
        if let Some(ledger) = ledger().as_mut() {
            ledger.add(block.expose_provenance(), len, stack_trace::stack_if_wanted());
            if ledger.held_len() > MAX_HELD_LEN {
                child::die_out_of_memory();
            }
        }
    })
}

extern "C" fn on_free(block: *const c_void) {
    super::in_callback(|| {
        if let Some(ledger) = ledger().as_mut() {
            ledger.remove(block.addr());
        }
    })
}

fn is_poisoned(address: usize) -> bool {
    RUNTIME.address.as_ref().is_some_and(|sanitizer| sanitizer.is_poisoned(address))
}

/// Those of each whole word in `range` that has this `alignment`.
fn addresses(range: Range<usize>, alignment: usize) -> impl Iterator<Item = usize> {
    (range.start.next_multiple_of(alignment)..range.end.saturating_sub(WORD_LEN - 1))
        .step_by(alignment)
}

/// Where a pointer may lie in `range`. In a packed struct that is anywhere.
fn places(range: Range<usize>) -> impl Iterator<Item = usize> {
    let alignment = if range.len() <= MAX_PACKED_LEN { 1 } else { WORD_LEN };
    addresses(range, alignment)
}

fn words_of(block: Range<usize>) -> impl Iterator<Item = usize> {
    places(block).map(word_at)
}

fn word_at(address: usize) -> usize {
    /// Reading it needs no `memcpy`, which a sanitizer would check.
    #[repr(C, packed)]
    struct Unaligned(usize);
    // SAFETY: each address is in a live block, in a mapping, or in what the caller has vouched for.
    unsafe { (*std::ptr::with_exposed_provenance::<Unaligned>(address)).0 }
}
