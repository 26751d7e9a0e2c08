//! How many inputs a target has had, and what it made of them.

use ose_engine::isolation::SideEffects;
use ose_engine::screening::{Behaviour, Effect};

use crate::inputs::Input;
use crate::limits::ENOUGH_TESTED;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// How many it was called on, in every profile that they were for.
    pub inputs: usize,
    /// How many of those returned or did harm, and so put it to the test.
    pub tested: usize,
    /// How many the contract profile took with no abort, status or harm.
    pub accepted: usize,
    /// How much of a count of inputs it has used. A hang uses more than one.
    pub spent: usize,
    /// How many have ended their process, which is slow.
    pub deaths: usize,
    /// What its calls tried to do outside their process.
    pub side_effects: SideEffects,
    /// The first input that it accepted.
    pub example: Option<Input>,
}

impl Stats {
    /// Whether so few inputs put it to the test that finding nothing means nothing.
    pub fn is_hardly_explored(&self) -> bool {
        self.tested < ENOUGH_TESTED
    }

    /// Whether any target would be hardly explored with such a budget, unless it took most inputs.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.spent < 2 * ENOUGH_TESTED
    }

    /// `behaviour` is that in the contract profile.
    pub(crate) fn count(&mut self, input: &Input, behaviour: Behaviour) {
        if behaviour == Behaviour::Skipped {
            return;
        }
        self.inputs += 1;
        self.tested += usize::from(!behaviour.is_refusal());
        if let Behaviour::Returned { effect: Effect::Unchanged | Effect::Changed { .. }, .. } =
            behaviour
        {
            self.accepted += 1;
            self.example.get_or_insert_with(|| input.clone());
        }
    }

    /// Adds those of another campaign on the same target.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.inputs += other.inputs;
        self.tested += other.tested;
        self.accepted += other.accepted;
        self.spent += other.spent;
        self.deaths += other.deaths;
        self.side_effects += other.side_effects;
        self.example = self.example.take().or_else(|| other.example.clone());
    }
}
