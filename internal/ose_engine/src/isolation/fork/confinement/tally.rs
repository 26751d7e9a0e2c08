//! A child's side effects, counted in memory that its parent can read.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only a trap counts"))]

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::isolation::{Refusals, SideEffects};

/// What a refused system call was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resource {
    File,
    Socket,
    Program,
    Other,
}

/// All zeros is a new one. Each method is safe to call from a signal handler.
pub(in crate::isolation::fork) struct SideEffectCounts {
    refused: [AtomicU32; 4],
    in_scratch: AtomicU32,
    has_changed_scratch: AtomicBool,
}

impl SideEffectCounts {
    pub(super) fn count_refusal(&self, purpose: Resource) {
        self.refused[purpose as usize].fetch_add(1, SeqCst);
    }

    pub(super) fn count_change_in_scratch(&self) {
        self.in_scratch.fetch_add(1, SeqCst);
        self.has_changed_scratch.store(true, SeqCst);
    }

    pub(super) fn has_changed_scratch(&self) -> bool {
        self.has_changed_scratch.load(SeqCst)
    }

    /// Those since it was last asked.
    pub fn take(&self) -> SideEffects {
        let refused = |purpose: Resource| self.refused[purpose as usize].swap(0, SeqCst) as usize;
        SideEffects {
            refused: Refusals {
                files: refused(Resource::File),
                sockets: refused(Resource::Socket),
                programs: refused(Resource::Program),
                others: refused(Resource::Other),
            },
            in_scratch: self.in_scratch.swap(0, SeqCst) as usize,
        }
    }
}
