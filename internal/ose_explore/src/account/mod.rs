//! What a comparison begins with: the account of all that has changed, and the evidence that each
//! entry needs.
//!
//! `changes` lists the entries, and `marks` lets the tracers tell which an input runs.

pub(crate) mod acceptance;
pub(crate) mod changes;
pub(crate) mod entry;
pub(crate) mod marks;
pub(crate) mod trees;

/// Something of each of the two revisions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OldAndNew<T> {
    pub old: T,
    pub new: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Age {
    Old,
    New,
}

impl Age {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];
}

impl<T> OldAndNew<T> {
    pub fn get(&self, age: Age) -> &T {
        match age {
            Age::Old => &self.old,
            Age::New => &self.new,
        }
    }

    pub fn get_mut(&mut self, age: Age) -> &mut T {
        match age {
            Age::Old => &mut self.old,
            Age::New => &mut self.new,
        }
    }

    pub fn map<'t, U>(&'t self, convert: impl Fn(&'t T) -> U) -> OldAndNew<U> {
        OldAndNew { old: convert(&self.old), new: convert(&self.new) }
    }
}
