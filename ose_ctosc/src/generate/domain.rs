//! The sets of values that are drawn from.

use std::fmt;

use super::random::{Generator, string};
use super::shrink::{same_type, smaller, without_words};
use crate::Arg;
use crate::names::Kind;
use crate::tree::{Item, Value};

/// What a generated value may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Any value of this kind.
    Of(Kind),
    /// An int from the first to the second, both included.
    Ints(i32, i32),
    /// An address with the wildcards of OSC 1.0. Its last bracket or brace may be unclosed.
    Pattern,
    /// A message or a bundle as any sender makes it.
    Packet,
    /// Such a packet, or bytes that were one.
    Bytes,
    /// A bundle as a stack machine's functions take it.
    Stack,
    /// A bundle that is often empty, and otherwise holds data or a program.
    Register,
}

impl Domain {
    /// Each that `any` takes by a word.
    pub fn named() -> impl Iterator<Item = (&'static str, Self)> {
        let kinds = Kind::GENERATED.into_iter().map(|(word, kind)| (word, Self::Of(kind)));
        kinds.chain([("pattern", Self::Pattern), ("packet", Self::Packet), ("bytes", Self::Bytes)])
    }

    /// That of all its values.
    pub fn kind(self) -> Kind {
        match self {
            Self::Of(kind) => kind,
            Self::Ints(..) => Kind::INT,
            Self::Pattern => Kind::Address,
            Self::Packet | Self::Bytes => Kind::Element,
            Self::Stack | Self::Register => Kind::Bundle,
        }
    }

    /// Its values that are one step simpler than `item`, the simplest first.
    pub fn smaller(self, item: &Item) -> Vec<Item> {
        let mut items = match (self, item) {
            (Self::Ints(low, high), Item::Argument(Arg { value: Value::Int(int), .. })) => {
                let nearest = Some(0.clamp(low, high)).filter(|nearest| nearest != int);
                nearest
                    .map(|int| Item::Argument(int.into()))
                    .into_iter()
                    .chain(smaller(item, Kind::INT))
                    .collect()
            }
            (Self::Bytes, Item::Packet(packet)) => {
                let bytes = packet.encode().unwrap_or_default();
                let blobs =
                    without_words(&bytes).map(Arg::blob).chain(same_type(&Arg::blob(&bytes[..])));
                blobs
                    .filter_map(|blob| {
                        if let Value::Blob(blob) = blob.value {
                            Some(Item::Packet(blob.contents))
                        } else {
                            None
                        }
                    })
                    .collect()
            }
            _ => smaller(item, self.kind()),
        };
        // A pattern that is closed stays so, or shrinking would slide to another fault.
        let is_closed = |item: &Item| matches!(item, Item::Argument(Arg { value: Value::String(text), .. }) if is_closed_pattern(text.as_bytes()));
        let stays_closed = self == Self::Pattern && is_closed(item);
        items.retain(|item| self.has(item) && (!stays_closed || is_closed(item)));
        items
    }

    /// Whether `item`, which is of its kind, is one of its values.
    pub(super) fn has(self, item: &Item) -> bool {
        let Item::Argument(Arg { value, .. }) = item else { return true };
        match (self, value) {
            (Self::Ints(low, high), Value::Int(int)) => (low..=high).contains(int),
            (Self::Of(Kind::Address), Value::String(text)) => is_address(text.as_bytes()),
            (Self::Pattern, Value::String(text)) => is_pattern(text.as_bytes()),
            _ => true,
        }
    }
}

/// As `any` names it.
impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ints(low, high) => write!(f, "int in {low}..={high}"),
            _ => f.write_str(
                Self::named().find(|(_, each)| each == self).map_or("bundle", |(word, _)| word),
            ),
        }
    }
}

fn is_name(byte: &u8) -> bool {
    byte.is_ascii_graphic() && !b"#*,/?[]{}".contains(byte)
}

pub(super) fn is_address(text: &[u8]) -> bool {
    let is_part = |part: &[u8]| !part.is_empty() && part.iter().all(is_name);
    text.strip_prefix(b"/").is_some_and(|rest| rest.split(|&byte| byte == b'/').all(is_part))
}

fn is_pattern(text: &[u8]) -> bool {
    ["", "]", "}"].iter().any(|end| is_closed_pattern(&[text, end.as_bytes()].concat()))
}

fn is_closed_pattern(text: &[u8]) -> bool {
    let is_part = |part: &[u8]| {
        let close = part.iter().try_fold(None, |close, byte| match (close, byte) {
            (None, b'[') => Some(Some(b']')),
            (None, b'{') => Some(Some(b'}')),
            (Some(close), _) if close == *byte => Some(None),
            (None, b'*' | b'?') | (Some(b'}'), b',') => Some(close),
            _ => is_name(byte).then_some(close),
        });
        !part.is_empty() && close == Some(None)
    };
    text.strip_prefix(b"/").is_some_and(|rest| rest.split(|&byte| byte == b'/').all(is_part))
}

impl Generator {
    /// One value of each domain. They may repeat each other's strings.
    pub fn draw(&mut self, domains: &[Domain]) -> Vec<Item> {
        self.recent.clear();
        domains.iter().map(|&domain| self.one(domain)).collect()
    }

    pub(super) fn one(&mut self, domain: Domain) -> Item {
        match domain {
            Domain::Of(kind) => self.item(kind),
            Domain::Ints(low, high) => {
                let any = self.rng.i32(low..=high);
                let int = self.pick(&[
                    low,
                    high,
                    low.saturating_add(1),
                    high.saturating_sub(1),
                    0,
                    any,
                    any,
                    any,
                    any,
                    any,
                    any,
                    any,
                ]);
                Item::Argument(int.clamp(low, high).into())
            }
            Domain::Pattern => {
                let address = self.address();
                // So that an address which is drawn later often matches.
                (0..4).for_each(|_| self.remember(&address));
                let mut pattern = self.pattern_for(&address);
                let last_close = pattern.iter().rposition(|byte| b"]}".contains(byte));
                if let Some(close) = last_close.filter(|_| self.below(8) == 0) {
                    pattern.truncate(close);
                }
                Item::Argument(string(pattern))
            }
            Domain::Packet => self.as_any_sender(|this| this.item(Kind::Element)),
            Domain::Bytes => Item::Packet(self.bytes()),
            Domain::Stack => Item::Packet(self.stack()),
            Domain::Register => Item::Packet(self.register()),
        }
    }

    /// One that matches `address`, or nearly does.
    pub(super) fn pattern_for(&mut self, address: &[u8]) -> Vec<u8> {
        let mut pattern = Vec::new();
        for &byte in address {
            let other = self.rng.u8(b'a'..=b'z');
            match self.below(24) {
                _ if !byte.is_ascii_alphanumeric() => pattern.push(byte),
                0 | 1 => pattern.push(b'?'),
                2 | 3 => pattern.push(b'*'),
                4 => pattern.extend([b'*', byte]),
                5 => pattern.extend([b'[', other, byte, b']']),
                6 => pattern.extend([b'[', byte.min(other), b'-', byte.max(other), b']']),
                7 => pattern.extend([b'[', b'!', other, b']']),
                8 => pattern.extend([b'[', b'!', other, b'-', b'z', b']']),
                9 => pattern.extend([b'{', other, other, b',', byte, b'}']),
                10 => pattern.extend([b'{', byte, b',', other, b'}']),
                _ => pattern.push(byte),
            }
        }
        pattern
    }
}

#[test]
fn whatever_is_drawn_changed_or_shrunk_stays_in_its_domain() {
    let mut generator = Generator::new(1, false).knowing(["/x y".into(), "[".into()].into());
    for domain in
        [Domain::Ints(-3, 9), Domain::Ints(7, 7), Domain::Pattern, Domain::Of(Kind::Address)]
    {
        for _ in 0..200 {
            let mut item = generator.draw(&[domain]).remove(0);
            assert!(domain.has(&item), "{item}");
            generator.mutate(&mut item, domain);
            assert!(
                domain.has(&item) && domain.smaller(&item).iter().all(|less| domain.has(less)),
                "{item}"
            );
        }
    }
    assert!(["/a[b/c", "/a}", "//a", "/a,b", "a"].iter().all(|text| !is_pattern(text.as_bytes())));
}
