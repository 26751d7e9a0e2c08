//! What the code under way writes down, in memory that outlives its crash.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

use super::run::{Call, Checkpoint, Leak, Run, Stepping};
use crate::ending::Ending;
use crate::limits::{MAX_CALLS, MAX_RESULT_LEN, MAX_WATCHED};
use crate::memory::Memory;

const LEN_PREFIX: usize = size_of::<usize>();

/// Atomic, so that each note is in memory before the code that may crash. All zeros is a new one.
pub(super) struct Notes {
    pub calls_begun: AtomicUsize,
    /// It may pass the limit, and then the results are not kept.
    results_len: AtomicUsize,
    pub has_conditions: AtomicBool,
    /// The last result is the exception that ended the run.
    pub has_thrown: AtomicBool,
    leaked_blocks: AtomicUsize,
    leaked_len: AtomicUsize,
    pub calls: [CallNotes; MAX_CALLS],
}

#[derive(Default)]
pub(super) struct CallNotes {
    pub has_ended: AtomicBool,
    pub has_tear_down: AtomicBool,
    stepping: AtomicU8,
    pub last_good: CheckpointNote,
    pub broken: CheckpointNote,
    steps: AtomicUsize,
    returns: [AtomicUsize; MAX_WATCHED],
}

#[derive(Default)]
pub(super) struct CheckpointNote(AtomicUsize);

impl Notes {
    pub fn new() -> Self {
        let calls = std::array::from_fn(|_| CallNotes::default());
        Self {
            calls_begun: AtomicUsize::new(0),
            results_len: AtomicUsize::new(0),
            has_conditions: AtomicBool::new(false),
            has_thrown: AtomicBool::new(false),
            leaked_blocks: AtomicUsize::new(0),
            leaked_len: AtomicUsize::new(0),
            calls,
        }
    }

    pub fn set_leak(&self, leak: Leak) {
        self.leaked_len.store(leak.len, SeqCst);
        self.leaked_blocks.store(leak.blocks, SeqCst);
    }

    fn leak(&self) -> Option<Leak> {
        let blocks = self.leaked_blocks.load(SeqCst);
        (blocks > 0).then(|| Leak { blocks, len: self.leaked_len.load(SeqCst) })
    }
}

impl CheckpointNote {
    pub fn set(&self, checkpoint: Checkpoint) {
        let code = match checkpoint {
            Checkpoint::Step => 1,
            Checkpoint::Return(index) => 2 + index,
        };
        self.0.store(code, SeqCst);
    }

    pub fn get(&self) -> Option<Checkpoint> {
        match self.0.load(SeqCst) {
            0 => None,
            1 => Some(Checkpoint::Step),
            code => Some(Checkpoint::Return((code - 2).min(MAX_WATCHED - 1))),
        }
    }
}

impl CallNotes {
    pub fn count(&self, checkpoint: Checkpoint) -> &AtomicUsize {
        match checkpoint {
            Checkpoint::Step => &self.steps,
            Checkpoint::Return(index) => &self.returns[index],
        }
    }

    pub fn stepping(&self) -> Stepping {
        use Stepping::*;
        [No, Running, Finished, AtLimit]
            .get(usize::from(self.stepping.load(SeqCst)))
            .copied()
            .unwrap_or(No)
    }

    pub fn set_stepping(&self, stepping: Stepping) {
        self.stepping.store(stepping as u8, SeqCst);
    }
}

/// A copy of all the call's memory.
#[derive(Clone, Copy)]
pub(super) enum Snapshot {
    LastGood,
    AfterConditions,
    Before(usize),
    After(usize),
}

/// The notes, and bytes for the snapshots and the results.
pub(super) struct Journal<'j> {
    pub notes: &'j Notes,
    snapshots: &'j mut [u8],
    results: &'j mut [u8],
    /// Gives the areas and their lengths.
    start: &'j Memory,
}

impl<'j> Journal<'j> {
    /// How many bytes it needs. Few of them are ever touched.
    pub fn len(start: &Memory, calls: usize) -> usize {
        (2 + 2 * calls) * start.len() + MAX_RESULT_LEN
    }

    pub fn new(notes: &'j Notes, bytes: &'j mut [u8], start: &'j Memory) -> Self {
        let (snapshots, results) = bytes.split_at_mut(bytes.len() - MAX_RESULT_LEN);
        Self { notes, snapshots, results, start }
    }

    fn offset(&self, snapshot: Snapshot) -> usize {
        let index = match snapshot {
            Snapshot::LastGood => 0,
            Snapshot::AfterConditions => 1,
            Snapshot::Before(call) => 2 + 2 * call,
            Snapshot::After(call) => 3 + 2 * call,
        };
        index * self.start.len()
    }

    pub fn keep<'a>(&mut self, snapshot: Snapshot, areas: impl Iterator<Item = &'a [u8]>) {
        let mut offset = self.offset(snapshot);
        for area in areas {
            self.snapshots[offset..][..area.len()].copy_from_slice(area);
            offset += area.len();
        }
    }

    fn kept(&self, snapshot: Snapshot) -> Memory {
        let mut memory = Memory::default();
        let mut offset = self.offset(snapshot);
        for (area, bytes) in self.start.areas() {
            memory.set(area, self.snapshots[offset..][..bytes.len()].to_vec());
            offset += bytes.len();
        }
        memory
    }

    pub fn add_result(&mut self, result: &[u8]) {
        let start = self.notes.results_len.load(SeqCst);
        let end = start + LEN_PREFIX + result.len();
        if let Some(room) = self.results.get_mut(start..end) {
            room[..LEN_PREFIX].copy_from_slice(&result.len().to_ne_bytes());
            room[LEN_PREFIX..].copy_from_slice(result);
        }
        self.notes.results_len.store(end, SeqCst);
    }

    fn results(&self) -> Option<Vec<serde_bytes::ByteBuf>> {
        let mut rest = self.results.get(..self.notes.results_len.load(SeqCst))?;
        let mut results = Vec::new();
        while let Some((len, after)) = rest.split_first_chunk() {
            let (result, after) = after.split_at_checked(usize::from_ne_bytes(*len))?;
            results.push(result.to_vec().into());
            rest = after;
        }
        Some(results)
    }

    /// The run that it tells of, which left the memory as `last`.
    pub fn read(&self, ending: Ending<()>, last: Memory, most_calls: usize) -> Run {
        let Some(mut results) = self.results() else {
            return Run::not_made(format!(
                "its result passes the limit of {} MiB",
                MAX_RESULT_LEN >> 20
            ));
        };
        let thrown = results
            .pop_if(|_| ending == Ending::Returned(()) && self.notes.has_thrown.load(SeqCst));
        let ending = thrown
            .and_then(|thrown| postcard::from_bytes(&thrown).ok())
            .map_or(ending, Ending::Threw);
        let call = |(index, notes): (usize, &CallNotes)| {
            let has_ended = notes.has_ended.load(SeqCst);
            let broken = notes.broken.get();
            Call {
                before: self.kept(Snapshot::Before(index)),
                after: if has_ended || broken.is_some() {
                    self.kept(Snapshot::After(index))
                } else {
                    last.clone()
                },
                steps: notes.steps.load(SeqCst),
                returns: notes.returns.each_ref().map(|count| count.load(SeqCst)),
                has_ended,
                has_tear_down: notes.has_tear_down.load(SeqCst),
                stepping: notes.stepping(),
                last_good: notes.last_good.get(),
                broken,
            }
        };
        let begun = self.notes.calls_begun.load(SeqCst).min(most_calls);
        let calls: Vec<_> = self.notes.calls.iter().take(begun).enumerate().map(call).collect();
        let has_good = calls.iter().any(|call| call.last_good.is_some());
        let last_good = has_good.then(|| self.kept(Snapshot::LastGood).image().to_vec().into());
        let after_conditions =
            self.notes.has_conditions.load(SeqCst).then(|| self.kept(Snapshot::AfterConditions));
        let leak = self.notes.leak();
        Run { calls, results, last, leak, last_good, after_conditions, ..Run::empty(ending) }
    }
}
