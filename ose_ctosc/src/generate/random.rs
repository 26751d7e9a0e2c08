//! Random values that favour what breaks OSC code.

use std::sync::Arc;

use fastrand::Rng;

use super::Domain;
use super::domain::is_address;

use crate::names::{Kind, Scalar};
use crate::tree::{Bytes, Item, Text, Value};
use crate::{Arg, Bundle, Message, Packet};

/// How many bundles may lie inside the outermost.
const MAX_NESTING: u8 = 3;

pub(super) const INT_LIMITS: [i32; 12] =
    [-1, i32::MIN, i32::MAX, i32::MIN + 1, 127, 128, 255, 256, 65_535, 65_536, -256, 0x0102_0304];

const FLOAT_LIMITS: [f32; 12] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1,
    f32::MIN,
    f32::MAX,
    f32::MIN_POSITIVE,
    1e-45,
    f32::INFINITY,
    f32::NEG_INFINITY,
    // A quiet one, since a signalling NaN changes when C passes it as a double.
    f32::from_bits(0x7fc0_0000),
];

/// Characters with a meaning to some OSC code.
const PUNCTUATION: &[u8] = b"/ ,#*?._-";

/// A source of values. They are well-formed OSC with the tags `i`, `f`, `s` and `b`, and one seed
/// always gives the same ones.
#[derive(Debug)]
pub struct Generator {
    pub(super) rng: Rng,
    pub(super) is_for_libose: bool,
    /// The last few strings and addresses. Code that compares them is reached only by a repeat.
    pub(super) recent: Vec<Vec<u8>>,
    /// Those that it was given, and those that the code under test has compared with.
    pub(super) words: Arc<[String]>,
    pub(super) learnt: Vec<Vec<u8>>,
}

impl Generator {
    /// For libose, many addresses are empty, as its anonymous values have them, and every time tag
    /// is zero.
    pub fn new(seed: u64, is_for_libose: bool) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            is_for_libose,
            recent: Vec::new(),
            words: Arc::default(),
            learnt: Vec::new(),
        }
    }

    pub(super) fn as_any_sender<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let was_for_libose = std::mem::take(&mut self.is_for_libose);
        let made = make(self);
        self.is_for_libose = was_for_libose;
        made
    }

    /// A number below `bound`, which is not 0. It is the same on every platform.
    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound as u32) as usize
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// One value of each kind. They may repeat each other's strings.
    pub fn items(&mut self, kinds: &[Kind]) -> Vec<Item> {
        self.draw(&Vec::from_iter(kinds.iter().copied().map(Domain::Of)))
    }

    pub(super) fn item(&mut self, kind: Kind) -> Item {
        match kind {
            Kind::Scalar(Scalar::F32) => Item::Argument(self.float()),
            Kind::Scalar(_) => Item::Argument(self.int()),
            Kind::String => Item::Argument(self.string()),
            Kind::Address => Item::Argument(string(self.address())),
            Kind::Blob => Item::Argument(self.blob()),
            Kind::Argument => Item::Argument(self.argument()),
            Kind::Arguments => Item::Arguments(self.arguments()),
            Kind::Message => Item::Packet(self.message().into()),
            Kind::Bundle => Item::Packet(self.bundle(0, 0).into()),
            Kind::Element => Item::Packet(self.element(0, 0)),
            Kind::Elements => Item::Elements(self.elements(0, 0)),
        }
    }

    pub(super) fn int(&mut self) -> Arg {
        Arg::from(match self.below(8) {
            0..4 => self.rng.i32(0..=4),
            4 => self.rng.i32(-8..=16),
            5 | 6 => self.pick(&INT_LIMITS),
            _ => self.rng.i32(..),
        })
    }

    pub(super) fn float(&mut self) -> Arg {
        Arg::from(match self.below(3) {
            0 => self.pick(&FLOAT_LIMITS),
            1 => self.rng.i32(-2000..=2000) as f32 / 8.0,
            _ => Some(f32::from_bits(self.rng.u32(..)))
                .filter(|float| !float.is_nan())
                .unwrap_or(0.5),
        })
    }

    /// Mostly short, which covers every length modulo 4 twice over, and now and then one that passes
    /// a byte or a typical buffer.
    fn length(&mut self) -> usize {
        match self.below(64) {
            0..6 => 0,
            6..54 => 1 + self.below(8),
            54..62 => 9 + self.below(24),
            62 => self.pick(&[62, 126, 254]) + self.below(5),
            _ => 33 + self.below(600),
        }
    }

    pub(super) fn string(&mut self) -> Arg {
        if let Some(again) = self.repeat().or_else(|| self.phrase_at_times(6)) {
            return string(again);
        }
        let text = match self.below(8) {
            0 => return string(self.address()),
            1 | 2 => self.text(|this| match this.below(3) {
                0 => this.pick(PUNCTUATION),
                _ => this.rng.u8(b'a'..=b'z'),
            }),
            3 => self.text(|this| this.rng.u8(b' '..=b'~')),
            _ => self.text(|this| this.rng.u8(b'a'..=b'z')),
        };
        self.remember(&text);
        string(text)
    }

    fn text(&mut self, byte: impl Fn(&mut Self) -> u8) -> Vec<u8> {
        (0..self.length()).map(|_| byte(self)).collect()
    }

    pub(super) fn address(&mut self) -> Vec<u8> {
        let again = self.repeat().or_else(|| self.phrase_at_times(8));
        if let Some(again) = again.filter(|text| is_address(text)) {
            return again;
        }
        let len = 1 + self.length().max(1);
        let mut address = Vec::with_capacity(len);
        while address.len() < len {
            let may_part = address.last() != Some(&b'/') && address.len() + 1 < len;
            let is_slash = address.is_empty() || (may_part && self.below(6) == 0);
            address.push(if is_slash { b'/' } else { self.rng.u8(b'a'..=b'z') });
        }
        self.remember(&address);
        address
    }

    fn repeat(&mut self) -> Option<Vec<u8>> {
        let is_time = !self.recent.is_empty() && self.below(5) == 0;
        is_time.then(|| {
            let index = self.below(self.recent.len());
            self.recent[index].clone()
        })
    }

    pub(super) fn remember(&mut self, text: &[u8]) {
        if self.recent.len() < 8 {
            self.recent.push(text.into());
        }
    }

    pub(super) fn blob(&mut self) -> Arg {
        let bytes = match self.below(8) {
            0 => self.text(|this| this.pick(&[0, 0xff])),
            1 => self.text(|this| this.pick(&[0, 1, b',', b'/', b'a'])),
            _ => self.text(|this| this.rng.u8(..)),
        };
        Arg::packet(Packet::verbatim(Bytes::Literal(bytes)))
    }

    pub(super) fn argument(&mut self) -> Arg {
        match self.below(10) {
            0..3 => self.int(),
            3 => self.float(),
            4..8 => self.string(),
            _ => self.blob(),
        }
    }

    /// With 3, 7 or 11 of them, the comma and the tags fill their last word.
    fn arguments(&mut self) -> Vec<Arg> {
        let count = self.pick(&[0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 6, 7, 11]);
        (0..count).map(|_| self.argument()).collect()
    }

    pub(super) fn message_address(&mut self) -> Text {
        let is_anonymous = self.is_for_libose && self.rng.bool();
        Text::new(Bytes::Literal(if is_anonymous { Vec::new() } else { self.address() }))
    }

    fn message(&mut self) -> Message {
        let address = self.message_address();
        // What libose's pushes make, and so what most of its functions take.
        let is_one_value = address.as_bytes().is_empty() && self.below(3) > 0;
        let message = Message::with(address, crate::tree::Tags::Computed);
        if is_one_value { message.arg(self.argument()) } else { message.args(self.arguments()) }
    }

    /// `earliest` is the time of the bundle around it, which OSC does not let it precede.
    fn bundle(&mut self, depth: u8, earliest: u64) -> Bundle {
        let any = self.rng.u64(..);
        let time = if self.is_for_libose {
            0
        } else {
            self.pick(&[1, 1, 0, 1 << 32, any, u64::MAX]).max(earliest)
        };
        Bundle::at((time >> 32) as u32, time as u32).elements(self.elements(depth + 1, time))
    }

    pub(super) fn element(&mut self, depth: u8, earliest: u64) -> Packet {
        if depth <= MAX_NESTING && self.below(5) == 0 {
            self.bundle(depth, earliest).into()
        } else {
            self.message().into()
        }
    }

    fn elements(&mut self, depth: u8, earliest: u64) -> Vec<Packet> {
        let count = self.pick(&[0, 0, 1, 1, 1, 2, 2, 3, 3, 5]);
        (0..count).map(|_| self.element(depth, earliest)).collect()
    }
}

pub(super) fn string(bytes: Vec<u8>) -> Arg {
    Arg::flat(Value::String(Text::new(Bytes::Literal(bytes))))
}
