//! Every write that a call made to one area, as the statements that made them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One instruction's write, as a child has noted it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Write<'b, Stack = Vec<u64>> {
    /// The offset at which it began.
    pub target: usize,
    /// The area's bytes from `start` on, once it was done. They include all that it has changed.
    pub start: usize,
    #[serde(with = "serde_bytes")]
    pub bytes: &'b [u8],
    /// The instruction, and then the calls that led to it.
    pub stack: Stack,
    /// How many blocks of instrumented code had begun.
    pub steps: u64,
}

/// A byte that has got another value.
#[derive(Clone, Copy, Debug)]
pub(super) struct ByteChange {
    pub offset: usize,
    pub old: u8,
    pub new: u8,
    /// The index of the write.
    pub write: usize,
}

/// The writes in a row that come from one place in the library, such as those of one `memcpy`.
#[derive(Debug, Default)]
pub(super) struct WriteGroup {
    pub changes: Vec<ByteChange>,
    /// The indexes of its writes.
    pub writes: Range<usize>,
    /// It had the C library write for it.
    pub is_a_call: bool,
}

/// `is_of_the_library` is asked of the addresses in a stack.
pub(super) fn statements(
    before: &[u8],
    writes: &[Write<'_>],
    is_of_the_library: impl Fn(u64) -> bool,
) -> Vec<WriteGroup> {
    let mut memory = before.to_vec();
    let mut all = Vec::<WriteGroup>::new();
    let mut last_place = None;
    for (index, write) in writes.iter().enumerate() {
        let outside =
            write.stack.iter().position(|&address| is_of_the_library(address)).unwrap_or(0);
        let place = Some(&write.stack[outside..]);
        if std::mem::replace(&mut last_place, place) != place {
            all.push(WriteGroup {
                writes: index..index,
                is_a_call: outside > 0,
                ..WriteGroup::default()
            });
        }
        let Some(statement) = all.last_mut() else { continue };
        statement.writes.end += 1;
        for ((offset, byte), &new) in
            memory.iter_mut().enumerate().skip(write.start).zip(write.bytes)
        {
            let old = std::mem::replace(byte, new);
            statement.changes.extend((old != new).then_some(ByteChange {
                offset,
                old,
                new,
                write: index,
            }));
        }
    }
    all
}

impl WriteGroup {
    pub fn last_change_in(&self, bytes: &Range<usize>) -> Option<&ByteChange> {
        self.changes.iter().rfind(|change| bytes.contains(&change.offset))
    }

    /// From the first byte that it changed to the last.
    pub fn span(&self) -> Range<usize> {
        let offsets = self.changes.iter().map(|change| change.offset);
        offsets.clone().min().unwrap_or(0)..offsets.max().map_or(0, |last| last + 1)
    }

    /// Whether it writes many zeros, and nothing else.
    pub fn clears(&self) -> bool {
        (self.is_a_call || self.span().len() > 4)
            && self.changes.iter().all(|change| change.new == 0)
    }

    pub fn redo(&self, memory: &mut [u8]) {
        self.changes.iter().for_each(|change| memory[change.offset] = change.new);
    }

    pub fn undo(&self, memory: &mut [u8]) {
        self.changes.iter().rev().for_each(|change| memory[change.offset] = change.old);
    }
}
