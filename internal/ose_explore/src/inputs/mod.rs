//! Step 2: the values that a target is given.

pub(crate) mod corpus;
pub(crate) mod feedback;
pub(crate) mod hints;
pub(crate) mod source;
pub(crate) mod stretches;
#[cfg(all(test, feature = "library"))]
mod tests;

use std::sync::Arc;

use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;

use crate::limits::LONG_INPUT;

/// What a target's inputs are made of.
#[derive(Clone, Debug)]
pub struct InputShape {
    /// That of each value.
    pub domains: Vec<Domain>,
    /// Whether the values go in an image of libose's.
    pub is_for_libose: bool,
    /// Whether an input's free space can be chosen.
    pub may_cut_room: bool,
}

/// All that one call is given.
#[derive(Clone, Debug)]
pub struct Input {
    /// One of each domain.
    pub values: Vec<Arc<Item>>,
    /// The free space that they leave. `None` for plenty.
    pub spare: Option<usize>,
    /// The guard page touches the start of its memory, and not the end.
    pub guards_start: bool,
}

impl Input {
    /// With plenty of room.
    pub(crate) fn of(values: Vec<Item>) -> Self {
        Self {
            values: values.into_iter().map(Arc::new).collect(),
            spare: None,
            guards_start: false,
        }
    }

    /// The same with another value at `index`.
    fn with(&self, index: usize, value: Item) -> Self {
        let mut input = self.clone();
        input.values[index] = Arc::new(value);
        input
    }

    pub(crate) fn is_short_of_room(&self) -> bool {
        self.spare.is_some()
    }

    pub(crate) fn text(&self) -> Vec<String> {
        self.values.iter().map(|value| value.to_string()).collect()
    }

    /// The length of its values as text, to choose the simpler of two.
    pub(crate) fn size(&self) -> usize {
        self.text().iter().map(String::len).sum()
    }

    pub(crate) fn is_long(&self) -> bool {
        self.size() > LONG_INPUT
    }
}
