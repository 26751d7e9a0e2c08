//! A value that is much like another. Most functions take few shapes of input, so one that a
//! function took is the best start for the next.

use super::Domain;
use super::random::{Generator, string};
use crate::names::Kind;
use crate::tree::{Body, Bytes, Item, Text, Value};
use crate::{Arg, Bundle, Message, Packet};

/// Stacks and bundles grow no longer by mutation, nor messages.
const MAX_COUNT: usize = 12;

impl Generator {
    /// A bundle as libose's functions take it: any elements, and on top a few plain operands.
    pub(super) fn stack(&mut self) -> Packet {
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

    /// Changes a value of `domain` in one place, most often near its end.
    pub fn mutate(&mut self, item: &mut Item, domain: Domain) {
        match (&mut *item, domain) {
            (Item::Packet(Packet { body: Body::Verbatim(Bytes::Literal(bytes)), .. }), _) => {
                self.mutate_bytes(bytes)
            }
            (Item::Packet(packet), Domain::Packet) => {
                self.as_any_sender(|this| this.mutate_element(packet, 0))
            }
            (Item::Packet(packet), _) => self.mutate_element(packet, 0),
            (Item::Elements(elements), _) => self.mutate_elements(elements, 0, 0),
            (Item::Arguments(args), _) => self.mutate_arguments(args),
            (Item::Argument(arg), _) => {
                let changed = Item::Argument(self.of_same_type(arg));
                let is_kept = domain.has(&changed)
                    && (domain != Domain::Of(Kind::Argument) || self.rng.bool());
                *item = if is_kept { changed } else { self.one(domain) };
            }
        }
        self.recent.clear();
    }

    /// Gives a bundle of libose's an element of `other`, if both are that.
    pub fn cross(&mut self, item: &mut Item, other: &Item) {
        let (Item::Packet(Packet { body: Body::Bundle(bundle), .. }), Item::Packet(other)) =
            (item, other)
        else {
            return;
        };
        let theirs = other.as_bundle().map_or(&[][..], Bundle::contents);
        if !theirs.is_empty() && bundle.elements.len() < MAX_COUNT {
            let mut elements = std::mem::take(&mut bundle.elements);
            elements.insert(
                self.below(elements.len() + 1),
                theirs[self.near_end(theirs.len())].clone(),
            );
            *bundle = Bundle::new().elements(elements);
        }
    }

    /// `time` is that of the bundle around them.
    fn mutate_elements(&mut self, elements: &mut Vec<Packet>, depth: u8, time: u64) {
        let index = self.near_end(elements.len());
        match self.below(15) {
            _ if elements.is_empty() => elements.push(self.element(depth, time)),
            0 if elements.len() < MAX_COUNT => {
                let index = self.below(elements.len() + 1);
                elements.insert(index, self.element(depth, time));
            }
            1 => drop(elements.remove(index)),
            2 => elements[index] = self.element(depth, time),
            12 if elements.len() < MAX_COUNT => {
                elements.insert(self.below(elements.len() + 1), elements[index].clone())
            }
            13 if self.is_for_libose && elements.len() < MAX_COUNT => {
                elements.insert(self.below(elements.len() + 1), self.instruction())
            }
            14 => {
                let last = elements.len() - 1;
                elements.swap(index, last);
            }
            3 if self.is_for_libose => {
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
                let time = if let Value::Time(seconds, fraction) = bundle.time.value {
                    u64::from(seconds) << 32 | u64::from(fraction)
                } else {
                    0
                };
                self.mutate_elements(&mut elements, depth + 1, time);
                *bundle = Bundle::with(bundle.time.clone()).elements(elements);
            }
            Body::Verbatim(_) | Body::Named(_) => {}
        }
    }

    /// No generated argument nests, so the message's depth stays right.
    fn mutate_message(&mut self, Message { address, args, .. }: &mut Message) {
        match self.below(10) {
            0 | 1 => *address = self.message_address(),
            2 => {
                let other = self
                    .with_another_word(address.as_bytes())
                    .filter(|text| super::domain::is_address(text));
                *address = other
                    .map_or_else(|| self.message_address(), |text| Text::new(Bytes::Literal(text)));
            }
            _ => self.mutate_arguments(args),
        }
    }

    fn mutate_arguments(&mut self, args: &mut Vec<Arg>) {
        let index = self.near_end(args.len());
        match self.below(9) {
            // Code that unpacks a blob needs a packet in it.
            0 if !args.is_empty() && self.below(3) == 0 => {
                args[index] = Arg::blob(self.packet_bytes())
            }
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
            Value::Int(int) if self.below(4) == 0 => {
                int.wrapping_add(self.pick(&[-4, -1, 1, 4])).into()
            }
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
            Value::String(text) => match self.below(8) {
                0 | 1 => {
                    self.with_another_word(text.as_bytes()).map_or_else(|| self.string(), string)
                }
                2 if text.as_bytes().len() < 32 => string(self.pattern_for(text.as_bytes())),
                3 if !text.as_bytes().is_empty() => {
                    let mut text = text.as_bytes().to_vec();
                    text.remove(self.below(text.len()));
                    string(text)
                }
                _ => self.string(),
            },
            Value::Blob(blob) if self.below(3) == 0 => {
                let mut bytes = blob.to_bytes().unwrap_or_default();
                self.mutate_bytes(&mut bytes);
                Arg::blob(bytes)
            }
            _ => self.blob(),
        }
    }

    /// An index below `len`, or 0.
    fn near_end(&mut self, len: usize) -> usize {
        let from_end = self.below(len.max(1)).min(self.below(len.max(1)));
        len.saturating_sub(1 + from_end)
    }
}
