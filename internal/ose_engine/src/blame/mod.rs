//! Which of a call's writes did the damage. It need not be the last one to the damaged byte: that
//! may only have moved it there, or have cleared the place for a write that never came.

mod history;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

pub(crate) use self::history::Write;
use self::history::WriteGroup;
use crate::Area;
use crate::site::{DamagedBytes, Uncertainty, Watchpoint};

/// The write to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Culprit {
    pub write: usize,
    pub uncertainty: Option<Uncertainty>,
}

struct Replay<'a> {
    before: &'a [u8],
    writes: &'a [Write<'a>],
    statements: Vec<WriteGroup>,
}

/// Where the damage lies once the first `time` statements have run.
#[derive(Clone)]
struct Sighting {
    time: usize,
    bytes: Range<usize>,
    /// The message or the bundle that the bytes are part of.
    element: Option<Range<usize>>,
}

/// `None` if none of `writes`, which began with the area as it was `before`, has met `watchpoint`.
pub(crate) fn culprit(
    watchpoint: Watchpoint,
    before: &[u8],
    writes: &[Write<'_>],
    is_of_the_library: impl Fn(u64) -> bool,
) -> Option<Culprit> {
    let replay = Replay {
        before,
        writes,
        statements: history::statements(before, writes, is_of_the_library),
    };
    match watchpoint {
        Watchpoint::Write(damage) => replay.origin_of(damage),
        Watchpoint::Dirt { offset, size_word, .. } => replay.last_to_leave_dirt(offset, size_word),
        Watchpoint::Ending | Watchpoint::Throw | Watchpoint::Hang | Watchpoint::Leak(_) => None,
    }
}

impl Replay<'_> {
    fn origin_of(&self, damage: DamagedBytes) -> Option<Culprit> {
        let mut sighting = Sighting {
            time: self.statements.len(),
            bytes: damage.offset..damage.offset + damage.len,
            element: damage.element.map(|(start, end)| start..end.min(self.before.len())),
        };
        let mut mover = None;
        // Each step goes back in time, so this ends.
        let mut culprit = loop {
            let Some((index, write)) = self.last_writer(&sighting) else {
                break Culprit { write: mover?, uncertainty: Some(Uncertainty::Moved) };
            };
            match self.earlier_sighting(&sighting, index) {
                Some(earlier) => (sighting, mover) = (earlier, Some(write)),
                None => break self.judge(damage.area, &sighting, index, write),
            }
        };
        culprit.uncertainty =
            culprit.uncertainty.or(damage.is_a_guess.then_some(Uncertainty::Guessed));
        Some(culprit)
    }

    /// The statement and the write that last changed the bytes. A later one that stores a zero where
    /// there is one already counts in place of a statement that has only cleared them.
    fn last_writer(&self, Sighting { time, bytes, .. }: &Sighting) -> Option<(usize, usize)> {
        let latest_first = || self.statements[..*time].iter().enumerate().rev();
        let changer =
            latest_first().find_map(|(index, it)| Some((index, it.last_change_in(bytes)?.write)));
        if changer.is_some_and(|(index, _)| !self.statements[index].clears()) {
            return changer;
        }
        let is_aimed = |&write: &usize| {
            let target = self.writes[write].target;
            bytes.contains(&target) || target == bytes.start / 4 * 4
        };
        let aimer = latest_first()
            .find_map(|(index, it)| Some((index, it.writes.clone().rfind(is_aimed)?)));
        // Of two writes by one statement, the change says more.
        [aimer, changer].into_iter().flatten().max_by_key(|&(index, _)| index)
    }

    fn memory_at(&self, time: usize) -> Vec<u8> {
        let mut memory = self.before.to_vec();
        self.statements[..time].iter().for_each(|statement| statement.redo(&mut memory));
        memory
    }

    /// Where the whole element, with its damage, had been before statement `writer` put it here.
    fn earlier_sighting(&self, sighting: &Sighting, writer: usize) -> Option<Sighting> {
        let element = sighting.element.clone()?;
        let forms =
            [sighting.time, writer + 1].map(|time| self.memory_at(time)[element.clone()].to_vec());
        let mut memory = self.memory_at(writer);
        let mut places = 0..memory.len();
        for time in (0..=writer).rev() {
            let is_there = |&start: &usize| {
                forms.iter().any(|form| {
                    form.iter().any(|&byte| byte != 0) && memory[start..].starts_with(form)
                })
            };
            if let Some(start) =
                places.filter(|start| start % 4 == element.start % 4).find(is_there)
            {
                let moved = |offset: usize| offset + start - element.start;
                let bytes = moved(sighting.bytes.start)..moved(sighting.bytes.end);
                return Some(Sighting { time, bytes, element: Some(start..moved(element.end)) });
            }
            let statement = &self.statements[time.checked_sub(1)?];
            statement.undo(&mut memory);
            // Only there can it have been a moment earlier.
            places = statement.span().start.saturating_sub(element.len())..statement.span().end;
        }
        None
    }

    /// Of statement `index`, whose `write` is the first to have put the damage anywhere in the area.
    fn judge(&self, area: Area, sighting: &Sighting, index: usize, write: usize) -> Culprit {
        let statement = &self.statements[index];
        if self.only_prepares(area, sighting, index) {
            let later = self.statements[index + 1..sighting.time].iter().flat_map(|it| &it.changes);
            let nearest = later.min_by_key(|change| change.offset.abs_diff(sighting.bytes.start));
            let write = nearest.map_or(write, |change| change.write);
            return Culprit { write, uncertainty: Some(Uncertainty::Unwritten) };
        }
        let span = statement.span();
        let memory = self.memory_at(index + 1);
        let is_a_whole_copy = sighting.element.clone().is_some_and(|element| {
            let mut set = element.filter(|&offset| memory[offset] != 0);
            let is_several_fields = set.clone().any(|offset| memory[offset] == b',');
            is_several_fields && set.all(|offset| span.contains(&offset))
        });
        Culprit { write, uncertainty: is_a_whole_copy.then_some(Uncertainty::Moved) }
    }

    /// Whether statement `index` has only cleared the bytes, for others to fill in.
    fn only_prepares(&self, area: Area, sighting: &Sighting, index: usize) -> bool {
        let statement = &self.statements[index];
        let later = self.statements[index + 1..sighting.time].iter().flat_map(|it| &it.changes);
        let refilled = HashSet::<_>::from_iter(later.map(|change| change.offset));
        let count =
            statement.changes.iter().filter(|change| refilled.contains(&change.offset)).count();
        statement.clears()
            && (area == Area::Buffer
                || statement.last_change_in(&sighting.bytes).is_none()
                || 2 * count > statement.changes.len())
    }

    /// The last write that left the byte at `offset` both dirty and free.
    fn last_to_leave_dirt(&self, offset: usize, size_word: usize) -> Option<Culprit> {
        let dirt = |memory: &[u8]| {
            let size = u32::from_be_bytes(*memory.get(size_word..)?.first_chunk()?) as usize;
            // The length of the free space follows the bundle.
            memory.get(offset).copied().filter(|&byte| byte != 0 && offset >= size_word + size + 8)
        };
        let mut memory = self.before.to_vec();
        let mut culprit = None;
        for statement in &self.statements {
            for changes in statement.changes.chunk_by(|one, next| one.write == next.write) {
                let earlier = dirt(&memory);
                changes.iter().for_each(|change| memory[change.offset] = change.new);
                if dirt(&memory) != earlier {
                    culprit = Some(Culprit { write: changes[0].write, uncertainty: None });
                }
            }
        }
        culprit
    }
}
