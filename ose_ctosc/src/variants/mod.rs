//! Every way to give a packet one fault.
//!
//! That each variant is malformed follows from how it is made, and no reader is asked. The sizes
//! around the fault are still computed, so that it stays the only one.

mod bundle;
mod fault;
mod message;
mod recipe;

use std::fmt;
use std::sync::OnceLock;

pub use self::fault::{Fault, FaultyPart, WrongSize};
use self::recipe::Recipe;
use crate::tree::{Body, SizeWord, Tags, Value};
use crate::{Arg, Error, Packet};

/// A packet with one fault. It prints as what was done: `in element 1, the address has no slash`.
#[derive(Clone, Debug)]
pub struct Variant {
    recipe: Recipe,
    packet: OnceLock<Packet>,
    /// What was done.
    pub fault: Fault,
    /// The elements that lead to the fault, the outermost first.
    pub elements: Vec<usize>,
    /// The argument that has it, counted with any arrays flattened.
    pub argument: Option<usize>,
}

type Variants<'a> = Box<dyn Iterator<Item = Variant> + 'a>;

impl Variant {
    fn new(fault: Fault, packet: impl Into<Packet>) -> Self {
        Self::of(fault, Recipe::Whole(packet.into()))
    }

    fn of(fault: Fault, recipe: Recipe) -> Self {
        Self { recipe, packet: OnceLock::new(), fault, elements: Vec::new(), argument: None }
    }

    /// The malformed packet.
    pub fn packet(&self) -> &Packet {
        self.packet.get_or_init(|| self.recipe.make())
    }

    /// Whether it still has one plain meaning, as with dirty padding. A decoder may read such a
    /// variant as the original, and must refuse any other.
    pub fn is_harmless(&self) -> bool {
        self.fault.is_harmless()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements.iter().try_for_each(|index| write!(f, "in element {index}, "))?;
        self.argument.iter().try_for_each(|index| write!(f, "at argument {index}, "))?;
        self.fault.fmt(f)
    }
}

impl Packet {
    /// Every way to give this packet one fault. Each variant is made when it is asked for.
    ///
    /// ```
    /// use ose_ctosc::{Message, Packet};
    ///
    /// let packet = Packet::from(Message::new("/a").arg(1));
    /// for variant in packet.variants()?.filter(|variant| !variant.is_harmless()) {
    ///     assert_ne!(variant.packet().encode()?, packet.encode()?, "{variant}");
    /// }
    /// # Ok::<(), ose_ctosc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The packet has a modifier, so it may have a fault already, or it cannot be encoded.
    pub fn variants(&self) -> Result<impl Iterator<Item = Variant>, Error> {
        if !is_plain(self) {
            return Err(Error::new(
                "`variants` needs a well-formed packet, with no `size`, `sized`, `pad`, `tags` or `raw`",
            ));
        }
        let bytes = self.encode()?;
        let between = |before: &[u8], after: &[u8]| Packet::raw([before, &bytes, after].concat());
        let whole = [
            Variant::new(Fault::Empty, Packet::raw([])),
            Variant::new(Fault::SizePrefix, self.clone().sized()),
            Variant::new(Fault::SlipFrame, between(b"\xc0", b"\xc0")),
            Variant::new(Fault::OneNul, between(b"", b"\0")),
            Variant::new(Fault::TwoNuls, between(b"", b"\0\0")),
            Variant::new(Fault::LineFeed, between(b"", b"\n")),
        ];
        Ok(of(self).chain(whole))
    }
}

fn of(packet: &Packet) -> Variants<'_> {
    match &packet.body {
        Body::Message(message) => message::variants(message),
        Body::Bundle(bundle) => bundle::variants(bundle),
        Body::Verbatim(_) | Body::Named(_) => Box::new(std::iter::empty()),
    }
}

fn is_plain(packet: &Packet) -> bool {
    let has_plain_body = match &packet.body {
        Body::Message(message) => {
            message.address.pad.is_none()
                && matches!(message.tags, Tags::Computed)
                && message.args.iter().all(is_plain_argument)
        }
        Body::Bundle(bundle) => bundle.elements.iter().all(is_plain),
        Body::Verbatim(_) | Body::Named(_) => false,
    };
    has_plain_body && matches!(packet.size, SizeWord::AsUsual)
}

fn is_plain_argument(arg: &Arg) -> bool {
    match &arg.value {
        Value::String(text) | Value::Symbol(text) => text.pad.is_none(),
        Value::Blob(blob) => blob.size.is_none() && blob.pad.is_none(),
        Value::Array(items) => items.iter().all(is_plain_argument),
        Value::Other(_) => false,
        _ => true,
    }
}

/// Size words that are wrong for `len` bytes with `room` left for them.
fn wrong_sizes(len: usize, room: usize) -> Vec<(WrongSize, i32)> {
    let mut sizes = vec![
        (WrongSize::MinusOne, -1),
        (WrongSize::MinusFour, -4),
        (WrongSize::Lowest, i32::MIN),
        (WrongSize::PastTheEnd, (room + 4) as i32),
        (WrongSize::Huge, i32::MAX - 3),
    ];
    let swapped = (len as u32).swap_bytes();
    sizes.extend(
        (swapped as usize > room).then_some((WrongSize::LittleEndian, swapped.cast_signed())),
    );
    sizes
}
