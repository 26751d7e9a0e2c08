//! Simpler values to try in place of one that failed.

use super::distinct_bytes;
use super::random::string;
use crate::names::Kind;
use crate::tree::{Body, Item, Value};
use crate::{Arg, Bundle, Message, Packet};

/// Values of `kind` that are one step simpler than `item`, the simplest first.
///
/// Each is strictly simpler, so taking the first that still fails, again and again, comes to an end.
pub fn smaller(item: &Item, kind: Kind) -> Vec<Item> {
    fn each<T>(values: Vec<T>, wrap: fn(T) -> Item) -> Vec<Item> {
        values.into_iter().map(wrap).collect()
    }
    match (item, kind) {
        (Item::Argument(Arg { value: Value::String(text), .. }), Kind::Address) => {
            address(text.as_bytes()).into_iter().map(string).map(Item::Argument).collect()
        }
        (Item::Argument(arg), Kind::Argument) => each(any_argument(arg), Item::Argument),
        (Item::Argument(arg), _) => each(same_type(arg), Item::Argument),
        (Item::Arguments(args), _) => each(list(args, any_argument), Item::Arguments),
        (Item::Packet(packet), Kind::Element) => each(any_element(packet), Item::Packet),
        (Item::Packet(packet), _) => each(same_shape(packet), Item::Packet),
        (Item::Elements(elements), _) => each(list(elements, any_element), Item::Elements),
    }
}

/// The list with fewer items, and then with one item simpler.
fn list<T: Clone>(items: &[T], simpler: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let mut lists = shorter(items);
    for (index, item) in items.iter().enumerate() {
        let with = |new| [&items[..index], &[new], &items[index + 1..]].concat();
        lists.extend(simpler(item).into_iter().map(with));
    }
    lists
}

/// Padding bugs depend on a length modulo 4, so some of the cuts keep that.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let len = items.len();
    let mut kept = vec![
        0,
        len % 4,
        len % 4 + 4,
        len / 2,
        len - len / 8 * 4,
        len - len / 32 * 4,
        len.saturating_sub(4),
    ];
    // Ever smaller cuts find the length that overflows a large buffer in few steps.
    kept.extend((6..16).map(|shift| len - (len >> shift) * 4));
    kept.retain(|&kept| kept < len);
    kept.sort_unstable();
    kept.dedup();

    let mut lists = Vec::new();
    for kept in kept {
        lists.push(items[..kept].to_vec());
        lists.extend((kept > 0).then(|| items[len - kept..].to_vec()));
    }
    let near_an_end = (0..len).filter(|&index| len > 1 && (index < 8 || len - index <= 8));
    lists.extend(near_an_end.map(|index| [&items[..index], &items[index + 1..]].concat()));
    lists
}

/// A packet's bytes with a run of whole words cut out, the longest runs first. Both of its ends
/// often matter, and what lies between them does not.
pub(super) fn without_words(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    const MOST_PLACES: usize = 16;
    let lens = (2..usize::BITS).rev().map(|power| 1 << power).filter(|&len| len < bytes.len());
    lens.flat_map(move |len| {
        let starts = (4..=bytes.len() - len).step_by(len).take(MOST_PLACES);
        starts.map(move |start| [&bytes[..start], &bytes[start + len..]].concat())
    })
}

/// The bytes with fewer of them, and then with more of them as in `plain`, which is as long.
fn bytes(bytes: &[u8], plain: &[u8]) -> Vec<Vec<u8>> {
    let mut simpler = shorter(bytes);
    let unlike: Vec<_> = (0..bytes.len()).filter(|&index| bytes[index] != plain[index]).collect();
    simpler.extend((unlike.len() > 1).then(|| plain.to_vec()));
    let with_plain =
        |&index: &usize| [&bytes[..index], &plain[index..=index], &bytes[index + 1..]].concat();
    // In a long value this would take a step for each byte, and nobody reads those.
    if unlike.len() < 200 {
        simpler.extend(unlike.iter().take(16).map(with_plain));
    }
    simpler
}

fn text(text: &[u8]) -> Vec<Vec<u8>> {
    bytes(text, &(b'a'..=b'z').cycle().take(text.len()).collect::<Vec<_>>())
}

/// An address keeps its slash and a name after it. An empty one stays empty.
fn address(address: &[u8]) -> Vec<Vec<u8>> {
    let Some(name) = address.strip_prefix(b"/") else { return Vec::new() };
    let names = text(name).into_iter().filter(|name| !name.is_empty());
    names.map(|name| [b"/", &name[..]].concat()).collect()
}

pub(super) fn same_type(arg: &Arg) -> Vec<Arg> {
    match &arg.value {
        &Value::Int(int) => {
            let rank = |int: i32| (int.unsigned_abs(), int < 0);
            let mut ints = vec![0, 1, -1, int / 256, int / 2, int.saturating_neg()];
            // Halving the step finds a threshold in few tries.
            ints.extend((2..31).map(|shift| int - int / (1 << shift)).chain([int - int.signum()]));
            ints.retain(|&other| rank(other) < rank(int));
            ints.sort_by_key(|&other| rank(other));
            ints.dedup();
            ints.into_iter().map(Arg::from).collect()
        }
        &Value::Float(float) => {
            let plain = [0.0, 1.0, -1.0, 0.5_f32];
            let simpler = plain.into_iter().take_while(|plain| plain.to_bits() != float.to_bits());
            simpler.map(Arg::from).collect()
        }
        Value::String(old) => text(old.as_bytes()).into_iter().map(string).collect(),
        Value::Blob(blob) => {
            let contents = blob.to_bytes().unwrap_or_default();
            bytes(&contents, &distinct_bytes(contents.len(), 0))
                .into_iter()
                .map(Arg::blob)
                .collect()
        }
        _ => Vec::new(),
    }
}

fn any_argument(arg: &Arg) -> Vec<Arg> {
    let int = (!matches!(arg.value, Value::Int(_))).then(|| Arg::from(0));
    int.into_iter().chain(same_type(arg)).collect()
}

/// A message stays a message, and a bundle a bundle.
fn same_shape(packet: &Packet) -> Vec<Packet> {
    match &packet.body {
        Body::Message(message) => {
            let with_args = |args| Message::new(message.address()).args(args).into();
            let with_address = |address| Message::new(address).args(message.args.clone()).into();
            let by_args = list(&message.args, any_argument).into_iter().map(with_args);
            by_args.chain(address(message.address()).into_iter().map(with_address)).collect()
        }
        Body::Bundle(bundle) => {
            let with_elements =
                |elements| Bundle::with(bundle.time.clone()).elements(elements).into();
            list(&bundle.elements, any_element).into_iter().map(with_elements).collect()
        }
        Body::Verbatim(_) | Body::Named(_) => Vec::new(),
    }
}

fn any_element(packet: &Packet) -> Vec<Packet> {
    let Body::Bundle(bundle) = &packet.body else { return same_shape(packet) };
    let message = std::iter::once(Message::new("/a").into());
    message.chain(bundle.elements.iter().cloned()).chain(same_shape(packet)).collect()
}

#[test]
fn bytes_shrink_between_their_ends() {
    let fails = |bytes: &[u8]| {
        bytes.starts_with(b"/") && bytes.ends_with(b"\0,b\0\0") && bytes.len().is_multiple_of(4)
    };
    let bytes = |item: &Item| {
        if let Item::Packet(packet) = item { packet.encode().unwrap() } else { unreachable!() }
    };
    let mut item = Item::Packet(Packet::raw([&b"/"[..], &[b'x'; 98], b"\0,b\0\0"].concat()));
    while let Some(next) =
        super::Domain::Bytes.smaller(&item).into_iter().find(|next| fails(&bytes(next)))
    {
        item = next;
    }
    assert!(bytes(&item).len() <= 12, "{item}");
}
