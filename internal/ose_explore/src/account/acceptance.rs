//! Which changes the author has said are meant.

use std::collections::BTreeSet;

use super::entry::{Entry, EntryId};
use super::marks::ChangeMarks;
use crate::inputs::stretches::Stretches;

/// The entries of a comparison, as the search needs them.
pub(crate) struct Account {
    pub entries: Vec<Entry>,
    pub marks: ChangeMarks,
    /// Where the functions that have changed lie in the old builds.
    pub old_code: Stretches,
    accepted: BTreeSet<EntryId>,
}

impl Account {
    /// To name a header or a flag is to name what it has changed, unless another may have done that.
    pub fn new(entries: Vec<Entry>, is_named: &dyn Fn(&str) -> bool) -> Self {
        let is_accepted = |Entry { name, causes, .. }: &Entry| {
            is_named(name)
                || !causes.is_empty() && causes.iter().all(|it| is_named(&entries[it.0].name))
        };
        let accepted =
            (0..entries.len()).filter(|&index| is_accepted(&entries[index])).map(EntryId).collect();
        Self { marks: ChangeMarks::of(&entries), entries, old_code: Stretches::default(), accepted }
    }

    pub fn ids(&self) -> impl Iterator<Item = EntryId> + use<> {
        (0..self.entries.len()).map(EntryId)
    }

    pub fn is_accepted(&self, entry: EntryId) -> bool {
        self.accepted.contains(&entry)
    }

    /// Whether the author has named all the changes that a difference has `reached`. Any of them may
    /// be its cause, so one that is meant excuses no other.
    pub fn accepts(&self, reached: &BTreeSet<EntryId>) -> bool {
        reached.iter().any(|&it| self.is_accepted(it))
            && reached.iter().all(|&it| self.is_accepted(it) || self[it].is_behind_another())
    }
}

impl std::ops::Index<EntryId> for Account {
    type Output = Entry;

    fn index(&self, EntryId(index): EntryId) -> &Entry {
        &self.entries[index]
    }
}
