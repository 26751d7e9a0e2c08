//! The blocks that a run has allocated and not freed, and which of them are still pointed to.

use std::collections::{BTreeMap, HashSet};
use std::ops::{Range, RangeInclusive};

use crate::isolation::Leak;

#[derive(Default)]
pub(super) struct Ledger {
    /// By their negated address, so that the ledger itself points to none of them.
    blocks: BTreeMap<usize, Allocation>,
    allocations: usize,
    held_len: usize,
    /// How many of the blocks nothing is yet known to point to.
    unreached: usize,
}

struct Allocation {
    len: usize,
    /// How many were allocated before it.
    serial: usize,
    is_reached: bool,
    /// The calls that allocated it, if they were noted.
    stack: Vec<usize>,
}

impl Ledger {
    pub fn add(&mut self, start: usize, len: usize, stack: Vec<usize>) {
        self.blocks
            .insert(!start, Allocation { len, serial: self.allocations, is_reached: false, stack });
        self.allocations += 1;
        self.held_len += len;
        self.unreached += 1;
    }

    /// A block from before the run is not in the ledger.
    pub fn remove(&mut self, start: usize) {
        if let Some(block) = self.blocks.remove(&!start) {
            self.held_len -= block.len;
            self.unreached -= usize::from(!block.is_reached);
        }
    }

    pub fn held_len(&self) -> usize {
        self.held_len
    }

    pub fn has_unreached(&self) -> bool {
        self.unreached > 0
    }

    /// All its blocks lie within this.
    pub fn span(&self) -> RangeInclusive<usize> {
        let lowest = self.blocks.last_key_value().map_or(1, |(key, _)| !key);
        lowest..=self.blocks.first_key_value().map_or(0, |(key, block)| !key + block.len)
    }

    /// The block that `pointer` points into. A pointer just past its end counts too.
    pub fn block_at(&self, pointer: usize) -> Option<Range<usize>> {
        let (key, block) = self.blocks.range(!pointer..).next()?;
        (pointer <= !key + block.len).then(|| !key..!key + block.len)
    }

    /// Notes that something holds `pointer`, and so all that this leads to. `words_of` reads a block.
    pub fn reach<Words: Iterator<Item = usize>>(
        &mut self,
        pointer: usize,
        words_of: impl Fn(Range<usize>) -> Words,
    ) {
        let mut unread = Vec::from_iter(self.mark(pointer));
        while let Some(block) = unread.pop() {
            unread.extend(words_of(block).filter_map(|word| self.mark(word)));
        }
    }

    /// The block that `pointer` leads to, if nothing else has led there.
    fn mark(&mut self, pointer: usize) -> Option<Range<usize>> {
        let range = self.block_at(pointer)?;
        let block = self.blocks.get_mut(&!range.start).filter(|block| !block.is_reached)?;
        block.is_reached = true;
        self.unreached -= 1;
        Some(range)
    }

    fn lost(&self) -> impl Iterator<Item = (Range<usize>, &Allocation)> {
        let lost = self.blocks.iter().filter(|(_, block)| !block.is_reached);
        lost.map(|(key, block)| (!key..!key + block.len, block))
    }

    pub fn leak(&self) -> Option<Leak> {
        let len = self.lost().map(|(_, block)| block.len).sum();
        self.has_unreached().then_some(Leak { blocks: self.unreached, len })
    }

    /// Each stack that has allocated a lost block, the oldest first. A block that only hangs from
    /// another lost one does not count, unless they all do.
    pub fn stacks_of_leaks<Words: Iterator<Item = usize>>(
        &self,
        words_of: impl Fn(Range<usize>) -> Words,
    ) -> Vec<&[usize]> {
        let mut lost = Vec::from_iter(self.lost());
        lost.sort_by_key(|(_, block)| block.serial);
        let mut hanging = HashSet::new();
        for (range, _) in &lost {
            let pointed_to = words_of(range.clone()).filter_map(|word| self.block_at(word));
            hanging.extend(pointed_to.filter(|other| other != range));
        }
        if lost.iter().all(|(range, _)| hanging.contains(range)) {
            lost.truncate(1);
        } else {
            lost.retain(|(range, _)| !hanging.contains(range));
        }
        let mut seen = HashSet::new();
        lost.iter().map(|(_, block)| &*block.stack).filter(|stack| seen.insert(*stack)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Blocks of 16 bytes at 100, 200 and 300. The first two point to each other.
    fn leak_after(roots: &[usize], freed: &[usize]) -> Option<(usize, usize, Vec<usize>)> {
        let mut ledger = Ledger::default();
        [100, 200, 300].into_iter().for_each(|start| ledger.add(start, 16, vec![start]));
        freed.iter().for_each(|&start| ledger.remove(start));
        let words_of = |block: Range<usize>| match block.start {
            100 => [7, 200].into_iter(),
            200 => [100, 0].into_iter(),
            _ => [0, 0].into_iter(),
        };
        roots.iter().for_each(|&root| ledger.reach(root, words_of));
        ledger.leak().map(|leak| (leak.blocks, leak.len, ledger.stacks_of_leaks(words_of).concat()))
    }

    #[test]
    fn a_block_is_lost_unless_it_is_freed_or_reached() {
        assert_eq!(leak_after(&[], &[]), Some((3, 48, vec![300])));
        assert_eq!(leak_after(&[200], &[]), Some((1, 16, vec![300])));
        assert_eq!(leak_after(&[200], &[300, 400]), None);
        assert_eq!(leak_after(&[100, 300], &[100]), Some((1, 16, vec![200])));
    }

    #[test]
    fn a_pointer_into_a_block_or_to_its_end_holds_it() {
        assert_eq!(leak_after(&[105, 316], &[]), None);
        assert_eq!(leak_after(&[99, 117, 317], &[]), Some((3, 48, vec![300])));
    }

    #[test]
    fn each_lost_block_has_its_stack_unless_it_hangs_from_another() {
        assert_eq!(leak_after(&[], &[100]), Some((2, 32, vec![200, 300])));
        assert_eq!(leak_after(&[300], &[]), Some((2, 32, vec![100])));
    }
}
