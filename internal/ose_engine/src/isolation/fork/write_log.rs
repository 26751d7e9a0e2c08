//! The writes that a child has stepped over, in memory that its parent can read.

#![cfg_attr(
    not(all(target_os = "linux", target_arch = "x86_64")),
    allow(dead_code, reason = "only there are writes seen")
)]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::Probe;
use crate::blame::{self, Write};
use crate::isolation::{Run, Trail};
use crate::{Area, Clue};

/// It takes address space, and little memory.
const MAX_LEN: usize = 64 << 20;

/// The length of a log that has run out of room. Half a history would blame the wrong line.
const OVERFLOWED: usize = usize::MAX;

pub(super) struct WriteLog<'m> {
    pub bytes: &'m mut [u8],
    pub len: &'m AtomicUsize,
}

/// The call and the area whose writes `clue` is about, if it is about any.
pub(super) fn watched_by(clue: Clue) -> Option<(usize, Area)> {
    match clue {
        Clue::Write(damage) => Some((damage.call, damage.area)),
        Clue::Dirt { call, .. } => Some((call, Area::Image)),
        Clue::Ending | Clue::Throw | Clue::Hang | Clue::Leak(_) => None,
    }
}

impl WriteLog<'_> {
    /// How many bytes a run with `clue` needs for one.
    pub fn room_for(clue: Option<Clue>) -> usize {
        if clue.and_then(watched_by).is_some() { MAX_LEN } else { 0 }
    }

    /// It is safe to call from a signal handler.
    pub fn push(&mut self, write: &Write<'_, &[u64]>) {
        let len = self.len.load(SeqCst);
        let written =
            self.bytes.get_mut(len..).and_then(|room| postcard::to_slice(write, room).ok());
        self.len.store(written.map_or(OVERFLOWED, |written| len + written.len()), SeqCst);
    }

    /// That of the write to blame for `clue`, in `run`.
    pub fn trail(&self, clue: Clue, run: &Run, probe: Option<Probe<'_>>) -> Option<Trail> {
        let (call, area) = watched_by(clue)?;
        let (mut rest, mut writes) =
            (self.bytes.get(..self.len.load(SeqCst))?, Vec::<Write<'_>>::new());
        while !rest.is_empty() {
            let (write, after) = postcard::take_from_bytes(rest).ok()?;
            writes.push(write);
            rest = after;
        }
        let is_of_the_library = |address| probe.is_none_or(|probe| probe.has_code_at(address));
        let culprit = blame::culprit(
            clue,
            run.calls.get(call)?.before.get(area)?,
            &writes,
            is_of_the_library,
        )?;
        let Write { stack, steps, .. } = writes.swap_remove(culprit.write);
        Some(Trail { stack, steps, uncertainty: culprit.uncertainty })
    }
}
