//! Every way to give a packet one fault that a decoder must refuse.
//!
//! That each variant is malformed follows from how it is made, and no reader is asked. The sizes
//! around the fault are still computed, so that it stays the only one.

mod bundle;
mod message;

use crate::tree::{Body, SizeWord, Tags, Value};
use crate::{Arg, Error, Packet};

/// A packet with one fault.
#[derive(Clone, Debug)]
pub struct Variant {
    /// The malformed packet.
    pub packet: Packet,
    /// What was done to it: `in element 1, the address has no slash`.
    pub fault: String,
}

type Variants<'a> = Box<dyn Iterator<Item = Variant> + 'a>;

impl Variant {
    fn new(packet: impl Into<Packet>, fault: impl Into<String>) -> Self {
        Self { packet: packet.into(), fault: fault.into() }
    }
}

/// The variants of `packet`, each made when it is asked for.
///
/// # Errors
///
/// `packet` has a modifier, so it may have a fault already, or it cannot be encoded.
pub fn variants(packet: &Packet) -> Result<impl Iterator<Item = Variant>, Error> {
    if !is_plain(packet) {
        return Err(Error::new(
            "`variants` needs a well-formed packet, with no `size`, `sized`, `pad`, `tags` or `raw`",
        ));
    }
    packet.encode()?;
    let empty = Variant::new(Packet::raw([]), "the packet is empty");
    Ok(std::iter::once(empty).chain(of(packet)))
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

/// Size words that are wrong for `len` bytes with `room` left for them, each with how it is wrong.
fn wrong_sizes(len: usize, room: usize) -> Vec<(i32, &'static str)> {
    let mut sizes = vec![
        (-1, "is -1"),
        (-4, "is -4"),
        (i32::MIN, "is the lowest int"),
        ((room + 4) as i32, "passes the end by a word"),
        (i32::MAX - 3, "is nearly the highest int"),
    ];
    let swapped = (len as u32).swap_bytes();
    sizes.extend((swapped as usize > room).then_some((swapped.cast_signed(), "is little-endian")));
    sizes
}
