//! The writes that a child has stepped over, in memory that its parent can read.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::TracerHandle;
use crate::blame::{self, Write};
use crate::isolation::{Run, StackTrace};
use crate::{Area, Watchpoint};

/// It takes address space, and little memory.
const MAX_LEN: usize = 64 << 20;

/// The length of a log that has run out of room. Half a history would blame the wrong line.
const OVERFLOWED: usize = usize::MAX;

pub(super) struct WriteLog<'m> {
    pub bytes: &'m mut [u8],
    pub len: &'m AtomicUsize,
}

/// The call and the area whose writes `watchpoint` is about, if it is about any.
pub(super) fn watched_by(watchpoint: Watchpoint) -> Option<(usize, Area)> {
    match watchpoint {
        Watchpoint::Write(damage) => Some((damage.call, damage.area)),
        Watchpoint::Dirt { call, .. } => Some((call, Area::Image)),
        Watchpoint::Ending | Watchpoint::Throw | Watchpoint::Hang | Watchpoint::Leak(_) => None,
    }
}

impl WriteLog<'_> {
    /// How many bytes a run with `watchpoint` needs for one.
    pub fn room_for(watchpoint: Option<Watchpoint>) -> usize {
        if watchpoint.and_then(watched_by).is_some() { MAX_LEN } else { 0 }
    }

    /// It is safe to call from a signal handler.
    pub fn push(&mut self, write: &Write<'_, &[u64]>) {
        let len = self.len.load(SeqCst);
        let written =
            self.bytes.get_mut(len..).and_then(|room| postcard::to_slice(write, room).ok());
        self.len.store(written.map_or(OVERFLOWED, |written| len + written.len()), SeqCst);
    }

    /// That of the write to blame for `watchpoint`, in `run`.
    pub fn stack_trace(
        &self,
        watchpoint: Watchpoint,
        run: &Run,
        tracer: Option<TracerHandle<'_>>,
    ) -> Option<StackTrace> {
        let (call, area) = watched_by(watchpoint)?;
        let mut rest = self.bytes.get(..self.len.load(SeqCst))?;
        let mut writes = Vec::<Write<'_>>::new();
        while !rest.is_empty() {
            let (write, after) = postcard::take_from_bytes(rest).ok()?;
            writes.push(write);
            rest = after;
        }
        let is_of_the_library =
            |address| tracer.is_none_or(|it| it.code().contains(&(address as usize)));
        let culprit = blame::culprit(
            watchpoint,
            run.calls.get(call)?.before.get(area)?,
            &writes,
            is_of_the_library,
        )?;
        let Write { stack, steps, .. } = writes.swap_remove(culprit.write);
        Some(StackTrace { stack, steps, uncertainty: culprit.uncertainty })
    }
}
