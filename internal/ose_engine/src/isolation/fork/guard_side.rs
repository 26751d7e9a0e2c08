//! Where an area's bytes lie in its pages.
//!
//! A packet of any length cannot both start where `malloc` would put it and end at a guard page.
//! So it is aligned, and AddressSanitizer guards the rest of its pages.

use std::ops::Range;

use super::sanitizer_runtime::RUNTIME;
use crate::{Area, Memory};

/// The end of its pages that an area lies at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GuardSide {
    Start,
    /// As near to the end as leaves its start a multiple of this, or of the area's own alignment.
    End {
        alignment: usize,
    },
}

impl GuardSide {
    pub const EXACT_END: Self = Self::End { alignment: 1 };
    const ALIGNED_END: Self = Self::End { alignment: usize::MAX };

    /// For a series, in which each input runs once.
    pub fn of_input(guards_start: bool) -> Self {
        match (guards_start, &RUNTIME.address) {
            (true, _) => Self::Start,
            (false, Some(_)) => Self::ALIGNED_END,
            (false, None) => Self::EXACT_END,
        }
    }

    /// For the run after one at the start. A guard page sees what the sanitizer cannot: code that it
    /// has not instrumented, and a wide read that only begins in bounds.
    pub(super) fn of_second_run() -> Self {
        if RUNTIME.address.is_some() { Self::End { alignment: 4 } } else { Self::EXACT_END }
    }

    /// Where `len` bytes of `area` lie in pages of `pages_len`.
    pub(super) fn place(self, area: Area, len: usize, pages_len: usize) -> Range<usize> {
        let start = match self {
            Self::Start => 0,
            Self::End { alignment } => {
                pages_len - len.next_multiple_of(alignment.min(area.alignment()))
            }
        };
        start..start + len
    }

    /// Whether code that counts on the usual alignment could fail for no fault of its own.
    pub fn misaligns(self, memory: &Memory) -> bool {
        memory.areas().any(|(area, bytes)| {
            let pages_len = bytes.len().next_multiple_of(area.alignment());
            self.place(area, bytes.len(), pages_len).start != 0
        })
    }
}

/// Has the sanitizer, if there is one, report an access to `pages` that is past their `own` part.
pub(super) fn fence(area: Area, pages: &[u8], own: Range<usize>) {
    if let Some(sanitizer) = &RUNTIME.address
        && needs_a_fence(area, &own)
    {
        sanitizer.poison(&pages[own.end..]);
    }
}

/// Undoes that.
pub(super) fn remove_fence(pages: &[u8]) {
    if let Some(sanitizer) = &RUNTIME.address {
        sanitizer.unpoison(pages);
    }
}

/// An image of whole words can end at the guard page.
fn needs_a_fence(area: Area, own: &Range<usize>) -> bool {
    area != Area::Image || !own.len().is_multiple_of(area.alignment())
}

#[test]
fn an_area_is_aligned_unless_its_end_is_to_be_exact() {
    assert_eq!(GuardSide::ALIGNED_END.place(Area::Packet, 5, 4096), 4080..4085);
    assert_eq!(GuardSide::ALIGNED_END.place(Area::Image, 20, 4096), 4076..4096);
    assert_eq!(GuardSide::EXACT_END.place(Area::Packet, 5, 4096), 4091..4096);
    let misaligns = |side: GuardSide, len| {
        let mut memory = Memory::default();
        memory.set(Area::Buffer, vec![0; len]);
        side.misaligns(&memory)
    };
    assert!(misaligns(GuardSide::EXACT_END, 20) && !misaligns(GuardSide::EXACT_END, 32));
    assert!(!misaligns(GuardSide::ALIGNED_END, 5) && !misaligns(GuardSide::Start, 5));
}
