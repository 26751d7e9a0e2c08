//! Values that get past a comparison: what the code saw is replaced by what it wanted.

use super::domain::is_address;
use super::words::through_last_slash;
use super::{Domain, Generator};
use crate::tree::{Body, Bytes, Item, Text, Value};
use crate::{Arg, Packet};

/// How many places of one value are tried for one hint.
const MOST_PLACES: usize = 4;

/// The longest that a string or a blob is made, to have a length that is wanted.
const MAX_LEN: u64 = 700;

/// Two things that the code under test has compared, and found to differ.
#[derive(Clone, Copy, Debug)]
pub enum Hint<'a> {
    /// Numbers of `width` bytes.
    #[expect(missing_docs, reason = "the variant explains them")]
    Number { seen: u64, wanted: u64, width: u8 },
    /// Strings, or other bytes.
    #[expect(missing_docs, reason = "the variant explains them")]
    Text { seen: &'a [u8], wanted: &'a [u8] },
}

/// A part of a value that the code can compare.
enum Leaf<'a> {
    Int(&'a mut i32),
    Float(&'a mut f32),
    Bytes(&'a mut Vec<u8>, Holds),
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    String,
    Address,
    Anything,
}

enum NewValue {
    Bits(u32),
    Bytes(Vec<u8>),
}

impl Generator {
    /// A few values of `domain` that are `item` but for what `hint` wants. What it wants is learnt as
    /// a word too.
    pub fn follow(&mut self, hint: Hint<'_>, item: &Item, domain: Domain) -> Vec<Item> {
        match hint {
            Hint::Text { wanted, .. } => self.learn_word(wanted),
            Hint::Number { wanted, .. } if wanted > 0xffff => {
                self.learn_word(&wanted.to_le_bytes()[..significant(wanted)])
            }
            Hint::Number { .. } => {}
        }
        let mut edits = Vec::new();
        for (index, leaf) in leaves(&mut item.clone()).iter().enumerate() {
            edits.extend(leaf.replacements(hint).into_iter().map(|new| (index, new)));
        }
        while edits.len() > MOST_PLACES {
            edits.swap_remove(self.below(edits.len()));
        }
        let edited = |(index, new): (usize, NewValue)| {
            let mut item = item.clone();
            match (leaves(&mut item).swap_remove(index), new) {
                (Leaf::Int(int), NewValue::Bits(bits)) => *int = bits.cast_signed(),
                (Leaf::Float(float), NewValue::Bits(bits)) => *float = f32::from_bits(bits),
                (Leaf::Bytes(bytes, _), NewValue::Bytes(new)) => *bytes = new,
                _ => {}
            }
            item
        };
        edits.into_iter().map(edited).filter(|item| domain.has(item)).collect()
    }

    /// Has the next values repeat the strings and addresses of `item`.
    pub fn recall(&mut self, item: &Item) {
        self.recent.clear();
        for leaf in leaves(&mut item.clone()) {
            if let Leaf::Bytes(text, Holds::String | Holds::Address) = leaf
                && !text.is_empty()
            {
                self.remember(text);
            }
        }
    }
}

impl Packet {
    /// Its addresses and strings.
    pub fn words(&self) -> Vec<String> {
        let text = |leaf| match leaf {
            Leaf::Bytes(text, Holds::String | Holds::Address) => {
                String::from_utf8(std::mem::take(text)).ok()
            }
            _ => None,
        };
        leaves(&mut Item::Packet(self.clone())).into_iter().filter_map(text).collect()
    }
}

fn significant(number: u64) -> usize {
    (u64::BITS - number.leading_zeros()).div_ceil(8).max(1) as usize
}

impl Leaf<'_> {
    fn replacements(&self, hint: Hint<'_>) -> Vec<NewValue> {
        let (bytes, holds) = match (self, hint) {
            (Self::Int(int), Hint::Number { seen, wanted, width }) => {
                return of_bits(int.cast_unsigned(), seen, wanted, width);
            }
            (Self::Float(float), Hint::Number { seen, wanted, width }) => {
                let mut all = of_bits(float.to_bits(), seen, wanted, width);
                all.retain(
                    |new| matches!(new, NewValue::Bits(bits) if !f32::from_bits(*bits).is_nan()),
                );
                return all;
            }
            (Self::Bytes(bytes, holds), _) => (&bytes[..], *holds),
            (Self::Int(_) | Self::Float(_), Hint::Text { .. }) => return Vec::new(),
        };
        // The code sees a string's padding too.
        let padded = [bytes, if holds == Holds::Anything { &[] } else { &[0; 4] }].concat();
        let mut all = Vec::new();
        match hint {
            Hint::Text { seen: [], wanted } => all.push([bytes, wanted].concat()),
            Hint::Text { seen, wanted } => {
                all.extend(replaced(&padded, seen, wanted));
                all.extend(
                    (holds == Holds::Anything)
                        .then(|| in_place_of_field(bytes, seen, wanted))
                        .flatten(),
                );
            }
            Hint::Number { seen, wanted, width } => {
                let least = significant(seen).max(significant(wanted));
                all.extend(replaced(
                    &padded,
                    &seen.to_le_bytes()[..least],
                    &wanted.to_le_bytes()[..least],
                ));
                let whole = usize::from(width).clamp(least, 8);
                if whole > 1 {
                    all.extend(replaced(
                        &padded,
                        &seen.to_be_bytes()[8 - whole..],
                        &wanted.to_be_bytes()[8 - whole..],
                    ));
                }
                if holds != Holds::Anything {
                    all.extend(with_numeral(bytes, seen, wanted));
                }
                if seen == bytes.len() as u64 && wanted <= MAX_LEN {
                    all.extend([0, 1].map(|more| {
                        bytes
                            .iter()
                            .copied()
                            .chain(std::iter::repeat(b'a'))
                            .take(wanted as usize + more)
                            .collect()
                    }));
                }
            }
        }
        let fitted = all.into_iter().filter_map(|mut new| {
            if holds != Holds::Anything {
                new.truncate(new.iter().position(|&byte| byte == 0).unwrap_or(new.len()));
            }
            let fits = match holds {
                Holds::String => new.is_ascii(),
                Holds::Address => is_address(&new),
                Holds::Anything => true,
            };
            (fits && new != bytes).then_some(NewValue::Bytes(new))
        });
        fitted.collect()
    }
}

/// The code may have compared by order, and before or after turning the bytes round.
fn of_bits(bits: u32, seen: u64, wanted: u64, width: u8) -> Vec<NewValue> {
    let mask = if width < 4 { (1 << (8 * width)) - 1 } else { u32::MAX };
    let (seen, wanted) = (seen as u32, wanted as u32);
    match () {
        () if bits & mask == seen => {
            [0, 1, -1].map(|step| NewValue::Bits(wanted.wrapping_add_signed(step))).into()
        }
        () if bits.swap_bytes() == seen => vec![NewValue::Bits(wanted.swap_bytes())],
        () => Vec::new(),
    }
}

/// The code may have read the number from digits. To `atoi`, text with none is 0.
fn with_numeral(text: &[u8], seen: u64, wanted: u64) -> Vec<Vec<u8>> {
    let numeral = wanted.to_string().into_bytes();
    let mut all = Vec::from_iter(replaced(text, seen.to_string().as_bytes(), &numeral));
    if seen == 0 && wanted > 9 {
        let stem = through_last_slash(text).unwrap_or(b"/");
        all.extend([[stem, &numeral].concat(), numeral]);
    }
    all
}

fn replaced<'a>(bytes: &'a [u8], old: &'a [u8], new: &'a [u8]) -> impl Iterator<Item = Vec<u8>> {
    let places = bytes.windows(old.len()).enumerate().filter(move |(_, window)| *window == old);
    places
        .take(4 * MOST_PLACES)
        .map(move |(at, _)| [&bytes[..at], new, &bytes[at + old.len()..]].concat())
}

/// In an encoded packet, a string of another length needs other padding.
fn in_place_of_field(packet: &[u8], old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let padded = |text: &[u8]| [text, &[0; 4][text.len() % 4..]].concat();
    replaced(packet, &padded(old), &padded(new)).next()
}

fn leaves(item: &mut Item) -> Vec<Leaf<'_>> {
    let mut all = Vec::new();
    match item {
        Item::Argument(arg) => of_argument(arg, &mut all),
        Item::Arguments(args) => args.iter_mut().for_each(|arg| of_argument(arg, &mut all)),
        Item::Packet(packet) => of_packet(packet, &mut all),
        Item::Elements(packets) => {
            packets.iter_mut().for_each(|packet| of_packet(packet, &mut all))
        }
    }
    all
}

fn of_argument<'a>(arg: &'a mut Arg, all: &mut Vec<Leaf<'a>>) {
    match &mut arg.value {
        Value::Int(int) => all.push(Leaf::Int(int)),
        Value::Float(float) => all.push(Leaf::Float(float)),
        Value::String(Text { bytes: Bytes::Literal(text), .. }) => {
            all.push(Leaf::Bytes(text, Holds::String))
        }
        Value::Blob(blob) => of_packet(&mut blob.contents, all),
        _ => {}
    }
}

fn of_packet<'a>(packet: &'a mut Packet, all: &mut Vec<Leaf<'a>>) {
    match &mut packet.body {
        Body::Message(message) => {
            if let Bytes::Literal(address) = &mut message.address.bytes {
                all.push(Leaf::Bytes(address, Holds::Address));
            }
            message.args.iter_mut().for_each(|arg| of_argument(arg, all));
        }
        Body::Bundle(bundle) => {
            bundle.elements.iter_mut().for_each(|element| of_packet(element, all))
        }
        Body::Verbatim(Bytes::Literal(bytes)) => all.push(Leaf::Bytes(bytes, Holds::Anything)),
        Body::Verbatim(_) | Body::Named(_) => {}
    }
}

#[test]
fn what_was_seen_is_replaced_by_what_was_wanted() {
    let message = Item::Packet(crate::Message::new("/abc").arg(7).arg("xy").into());
    let follow = |hint| {
        Vec::from_iter(
            Generator::new(0, false)
                .follow(hint, &message, Domain::Packet)
                .iter()
                .map(Item::to_string),
        )
    };
    assert_eq!(
        follow(Hint::Number { seen: 7, wanted: 900, width: 4 }),
        [900, 901, 899].map(|int| format!("\"/abc\"({int}, \"xy\")"))
    );
    assert_eq!(follow(Hint::Text { seen: b"abc", wanted: b"go" }), [r#""/go"(7, "xy")"#]);
    assert_eq!(
        follow(Hint::Number { seen: 0x7978, wanted: 0x2f_212f, width: 4 }),
        [r#""/abc"(7, "/!/")"#]
    );
    assert!(follow(Hint::Text { seen: b"/abc", wanted: b"no slash" }).is_empty());
}

#[test]
fn a_wanted_number_is_also_written_in_digits() {
    let follow = |text: &str, seen| {
        let hint = Hint::Number { seen, wanted: 192, width: 4 };
        let all = Generator::new(0, false).follow(
            hint,
            &Item::Argument(text.into()),
            Domain::Of(crate::names::Kind::String),
        );
        Vec::from_iter(all.iter().map(Item::to_string))
    };
    assert_eq!(follow("/track/12/gain", 12), [r#""/track/192/gain""#]);
    assert!(follow("/a/b", 0).contains(&r#""/a/192""#.into()));
}
