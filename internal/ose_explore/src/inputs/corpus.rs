//! The inputs that are worth changing into new ones.

use ose_ctosc::generate::Generator;
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Packet, Value};
use ose_engine::screening::{Behaviour, Effect};

use super::Input;
use super::feedback::Feedback;
use crate::observation::NEAR_CHANGE;

/// How many shapes each shelf keeps.
const SLOTS: usize = 251;

#[derive(Debug, Default)]
pub(crate) struct Corpus {
    /// Each ran code as none before it had, and returned.
    novel: Vec<Input>,
    /// The same, but it was refused. It may be a step on the way to one that is not.
    refused: Vec<Input>,
    /// The same, but it took long.
    slow: Vec<Input>,
    changed: Shelf,
    /// Many functions do nothing with an input of the wrong type, so these tell less.
    unchanged: Shelf,
    /// They ran code that has changed since another revision.
    on_target: Shelf,
}

/// The last input of each shape.
#[derive(Debug, Default)]
struct Shelf {
    inputs: Vec<Input>,
    /// For each shape, its index in `inputs`.
    slots: Vec<Option<usize>>,
}

impl Shelf {
    fn keep(&mut self, input: &Input) {
        let shape = if let Some(Item::Packet(stack)) = input.values.first().map(|first| &**first) {
            shape(stack)
        } else {
            0
        };
        self.slots.resize(SLOTS, None);
        let index = *self.slots[shape % SLOTS].get_or_insert(self.inputs.len());
        match self.inputs.get_mut(index) {
            Some(old) => old.values.clone_from(&input.values),
            None => self.inputs.push(input.clone()),
        }
    }
}

impl Corpus {
    pub fn learn(&mut self, input: &Input, feedback: &Feedback) {
        let behaviour = feedback.behaviour;
        if !behaviour.has_returned() && !behaviour.is_refusal() {
            return;
        }
        if feedback.is_novel {
            let shelf = match behaviour {
                _ if feedback.is_slow => &mut self.slow,
                Behaviour::Returned { .. } => &mut self.novel,
                _ => &mut self.refused,
            };
            shelf.push(input.clone());
        }
        if feedback.is_slow {
            return;
        }
        match behaviour {
            Behaviour::Returned { effect: Effect::Changed { .. }, .. } => self.changed.keep(input),
            Behaviour::Returned { effect: Effect::Unchanged, .. } => self.unchanged.keep(input),
            _ => {}
        }
        if feedback.reached.iter().any(|mark| !NEAR_CHANGE.contains(mark)) {
            self.on_target.keep(input);
        }
    }

    pub fn pick(&self, generator: &mut Generator) -> Option<&Input> {
        let shelves = [
            (&self.novel, 16),
            (&self.refused, 2),
            (&self.slow, 1),
            (&self.changed.inputs, 8),
            (&self.unchanged.inputs, 2),
            (&self.on_target.inputs, 24),
        ];
        let mut shelves = shelves.into_iter().filter(|(inputs, _)| !inputs.is_empty());
        let mut lot =
            generator.below(shelves.clone().map(|(_, weight)| weight).sum::<usize>().max(1));
        let (inputs, _) = shelves
            .find(|(_, weight)| lot.checked_sub(*weight).map(|rest| lot = rest).is_none())?;
        // The later ones have had fewer turns.
        inputs.get(generator.below(inputs.len()).max(generator.below(inputs.len())))
    }
}

/// A number for the count of the elements, and the types of the top three.
fn shape(stack: &Packet) -> usize {
    let elements = stack.as_bundle().map_or(&[][..], |bundle| bundle.contents());
    let of_argument = |arg: &Arg| match arg.value() {
        Value::Int(_) => 1,
        Value::Float(_) => 2,
        Value::String(_) => 3,
        _ => 4,
    };
    let of_element = |element: &Packet| match (element.as_message(), element.as_bundle()) {
        (Some(message), _) => {
            message.arguments().last().map_or(0, of_argument) + 5 * message.arguments().len().min(2)
        }
        (_, bundle) => 15 + bundle.map_or(0, |bundle| bundle.contents().len().min(2)),
    };
    elements
        .iter()
        .rev()
        .take(3)
        .fold(elements.len().min(5), |shape, element| shape * 18 + of_element(element))
}
