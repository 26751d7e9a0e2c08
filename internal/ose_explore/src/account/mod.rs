//! Step 6 of a comparison: which code has changed, and which differences each change accounts for.

pub(crate) mod changes;
pub(crate) mod groups;
pub(crate) mod phases;
pub(crate) mod sources;
#[cfg(test)]
mod tests;

/// Something of each of the two revisions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OldAndNew<T> {
    pub old: T,
    pub new: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
