//! A stack that is much like another. Most functions take few shapes of stack, so one that a
//! function took is the best start for the next.

use super::random::{Generator, string};
use crate::tree::{Body, Bytes, Text, Value};
use crate::{Arg, Bundle, Message, Packet};

/// Stacks and bundles grow no longer by mutation, nor messages.
const MAX_COUNT: usize = 12;

impl Generator {
    /// A bundle as libose's functions take it: any elements, and on top a few plain operands.
    pub fn stack(&mut self) -> Packet {
        self.recent.clear();
        let mut stack = Bundle::new();
        for _ in 0..self.pick(&[0, 0, 1, 1, 1, 2, 2, 3]) {
            stack = stack.element(self.element(1, 0));
        }
        let mut last: Option<Arg> = None;
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2, 2, 3]) {
            let operand = match last.filter(|_| self.rng.bool()) {
                Some(last) => self.of_same_type(&last),
                None => self.argument(),
            };
            stack = stack.element(Message::new("").arg(operand.clone()));
            last = Some(operand);
        }
        stack.into()
    }

    /// Changes a [`stack`](Self::stack) in one place, most often near its top.
    pub fn mutate(&mut self, stack: &mut Packet) {
        self.recent.clear();
        self.mutate_element(stack, 0);
    }

    fn mutate_elements(&mut self, elements: &mut Vec<Packet>, depth: u8) {
        let index = self.near_end(elements.len());
        match self.below(12) {
            _ if elements.is_empty() => elements.push(self.element(depth, 0)),
            0 if elements.len() < MAX_COUNT => {
                let index = self.below(elements.len() + 1);
                elements.insert(index, self.element(depth, 0));
            }
            1 => drop(elements.remove(index)),
            2 => elements[index] = self.element(depth, 0),
            3 => {
                self.remember_addresses(elements);
                elements[index] = Message::new("").arg(self.argument()).into();
            }
            choice => {
                if choice == 4 {
                    self.remember_addresses(elements);
                }
                self.mutate_element(&mut elements[index], depth);
            }
        }
    }

    /// So that a new string may name one of them, as a lookup needs.
    fn remember_addresses(&mut self, elements: &[Packet]) {
        for element in elements {
            match &element.body {
                Body::Message(message) if message.address().is_empty() => {}
                Body::Message(message) => self.remember(message.address()),
                Body::Bundle(bundle) => self.remember_addresses(&bundle.elements),
                Body::Verbatim(_) | Body::Named(_) => {}
            }
        }
    }

    fn mutate_element(&mut self, element: &mut Packet, depth: u8) {
        match &mut element.body {
            Body::Message(message) => self.mutate_message(message),
            Body::Bundle(bundle) => {
                let mut elements = std::mem::take(&mut bundle.elements);
                self.mutate_elements(&mut elements, depth + 1);
                *bundle = Bundle::with(bundle.time.clone()).elements(elements);
            }
            Body::Verbatim(_) | Body::Named(_) => {}
        }
    }

    /// No generated argument nests, so the message's depth stays right.
    fn mutate_message(&mut self, Message { address, args, .. }: &mut Message) {
        let index = self.near_end(args.len());
        match self.below(10) {
            0 | 1 => *address = self.message_address(),
            2 | 3 if args.len() < MAX_COUNT => {
                let index = self.below(args.len() + 1);
                args.insert(index, self.argument());
            }
            _ if args.is_empty() => args.push(self.argument()),
            4 => drop(args.remove(index)),
            5 => args[index] = self.argument(),
            _ => args[index] = self.of_same_type(&args[index]),
        }
    }

    fn of_same_type(&mut self, arg: &Arg) -> Arg {
        match &arg.value {
            Value::Int(_) => self.int(),
            Value::Float(_) => self.float(),
            // Code that trims or splits looks at the ends.
            Value::String(Text { bytes: Bytes::Literal(text), .. })
                if text.len() < 32 && self.below(3) == 0 =>
            {
                let (mut text, byte) = (text.clone(), self.pick(b"  /a"));
                text.insert(if self.rng.bool() { 0 } else { text.len() }, byte);
                string(text)
            }
            Value::String(_) => self.string(),
            _ => self.blob(),
        }
    }

    /// An index below `len`, or 0.
    fn near_end(&mut self, len: usize) -> usize {
        let from_end = self.below(len.max(1)).min(self.below(len.max(1)));
        len.saturating_sub(1 + from_end)
    }
}
