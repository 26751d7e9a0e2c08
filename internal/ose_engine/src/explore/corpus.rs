//! Inputs that a function has accepted, kept so that they differ in shape.

use std::sync::Arc;

use ose_ctosc::generate::Generator;
use ose_ctosc::{Arg, Packet, Value};

/// How many shapes are kept of the inputs that the function changed, and how many of the others.
const SLOTS: usize = 251;

#[derive(Default)]
pub(super) struct Corpus {
    changed: Shelf,
    /// Many functions do nothing with an input of the wrong type, so these tell less.
    unchanged: Shelf,
}

#[derive(Default)]
struct Shelf {
    stacks: Vec<Arc<Packet>>,
    /// For each shape, its index in `stacks`.
    slots: Vec<Option<usize>>,
}

impl Corpus {
    /// Keeps `stack` in place of the last of its shape.
    pub fn learn(&mut self, stack: &Arc<Packet>, has_changed: bool) {
        let shelf = if has_changed { &mut self.changed } else { &mut self.unchanged };
        shelf.slots.resize(SLOTS, None);
        let index = *shelf.slots[shape(stack) % SLOTS].get_or_insert(shelf.stacks.len());
        match shelf.stacks.get_mut(index) {
            Some(old) => old.clone_from(stack),
            None => shelf.stacks.push(stack.clone()),
        }
    }

    pub fn pick(&self, generator: &mut Generator) -> Option<&Packet> {
        let takes_changed = !self.changed.stacks.is_empty()
            && (self.unchanged.stacks.is_empty() || generator.below(4) > 0);
        let stacks = if takes_changed { &self.changed.stacks } else { &self.unchanged.stacks };
        stacks.get(generator.below(stacks.len().max(1))).map(|stack| &**stack)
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
