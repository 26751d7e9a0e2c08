//! The marks by which the tracers tell which changed statements an input has run.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use ose_c::debug::Block;
use ose_engine::isolation::Mark;

use super::Age;
use super::entry::{Entry, EntryId, Statement};
use crate::observation::NEAR_CHANGE;

/// Every input counts as having reached it.
pub(crate) const EVERYWHERE: Mark = Mark(NEAR_CHANGE.end().0 + 1);

/// One block of one build.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BlockId {
    age: Age,
    profile: usize,
    address: u64,
}

/// Each block with a changed statement has a mark of its own. If they run out, the rest have none,
/// and so are never seen to run.
#[derive(Default)]
pub(crate) struct ChangeMarks {
    of_blocks: HashMap<BlockId, Mark>,
    entries: HashMap<Mark, BTreeSet<EntryId>>,
    /// The functions that have changed.
    near: BTreeSet<String>,
}

impl ChangeMarks {
    pub fn of(entries: &[Entry]) -> Self {
        let mut marks = Self::default();
        let mut unused = (EVERYWHERE.0 + 1..=Mark::LAST.0).map(Mark);
        for (id, entry) in (0..).map(EntryId).zip(entries).filter(|(_, it)| it.can_show()) {
            marks.near.extend(entry.symbols.iter().cloned());
            if entry.is_everywhere {
                marks.entries.entry(EVERYWHERE).or_default().insert(id);
            }
            for Statement { age, profile, blocks, .. } in &entry.statements {
                for block in blocks {
                    let block = BlockId { age: *age, profile: *profile, address: block.address };
                    let mark = *marks
                        .of_blocks
                        .entry(block)
                        .or_insert_with(|| unused.next().unwrap_or(Mark::NONE));
                    marks.entries.entry(mark).or_default().insert(id);
                }
            }
        }
        marks
    }

    pub fn of_block(&self, age: Age, profile: usize, address: u64) -> Mark {
        self.of_blocks.get(&BlockId { age, profile, address }).copied().unwrap_or(Mark::NONE)
    }

    /// The address of each of a build's `blocks`, with the mark that its tracer is to report.
    pub fn for_build(&self, age: Age, profile: usize, blocks: &[Block]) -> Vec<(u64, Mark)> {
        // Each build starts elsewhere among them.
        let first = 512 * (2 * profile + age as usize);
        let mut near = (NEAR_CHANGE.start().0..=NEAR_CHANGE.end().0).cycle().skip(first).map(Mark);
        let mut mark = |block: &Block| match self.of_block(age, profile, block.address) {
            Mark::NONE if self.near.contains(&block.function) => near.next().unwrap_or(Mark::NONE),
            mark => mark,
        };
        blocks.iter().map(|block| (block.address, mark(block))).collect()
    }

    /// The addresses of the functions that have changed, among the `blocks` of one build.
    pub fn code_in(&self, age: Age, profile: usize, blocks: &[Block]) -> Vec<Range<u64>> {
        let mut marked = self.for_build(age, profile, blocks);
        marked.sort_unstable();
        let ends = marked.iter().skip(1).map(|&(next, _)| next).chain([u64::MAX]);
        let each = marked.iter().zip(ends).filter(|((_, mark), _)| *mark != Mark::NONE);
        each.map(|(&(start, _), end)| start..end).collect()
    }

    /// Those that an input has run, by the `marks` that it has reached.
    pub fn entries<'m>(&self, marks: impl IntoIterator<Item = &'m Mark>) -> BTreeSet<EntryId> {
        let all = marks.into_iter().chain([&EVERYWHERE]).filter_map(|mark| self.entries.get(mark));
        all.flatten().copied().collect()
    }
}
