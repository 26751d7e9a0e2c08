//! Faults in a message's address, type tags and arguments.

use std::sync::Arc;

use super::recipe::{FlatMessage, Recipe};
use super::{Fault, Variant, Variants, wrong_sizes};
use crate::tree::encoder::Encoder;
use crate::tree::{Bytes, Tags};
use crate::{Arg, Message, Text, Value};

pub(super) fn variants(message: &Message) -> Variants<'_> {
    let parts = Parts::of(message);
    let own = parts.in_address().into_iter().chain(parts.in_tags()).chain(parts.in_tail());
    Box::new(own.chain((0..parts.data.len()).flat_map(move |index| parts.in_value(index))))
}

struct Parts<'m> {
    message: &'m Message,
    flat: Arc<FlatMessage>,
    /// The bytes of each value.
    data: Vec<Vec<u8>>,
    /// For each index, how many bytes the values have from there on.
    len_from: Vec<usize>,
    /// The last value that is a string or a blob.
    last_sized: Option<usize>,
}

fn flatten(args: &[Arg], values: &mut Vec<Arg>) {
    for arg in args {
        match &arg.value {
            Value::Array(items) => flatten(items, values),
            _ => values.push(arg.clone()),
        }
    }
}

/// What `write` writes. The whole packet has been encoded before, so it cannot fail.
fn written<E>(write: impl FnOnce(&mut Encoder) -> Result<(), E>) -> Vec<u8> {
    let mut encoder = Encoder::default();
    write(&mut encoder).map(|()| encoder.bytes).unwrap_or_default()
}

/// `text` made up to whole words, with no NUL.
fn unterminated(text: &[u8], filler: u8) -> Vec<u8> {
    let mut text = text.to_vec();
    text.resize(text.len().max(1).next_multiple_of(4), filler);
    text
}

/// The zeros that follow `len` bytes of `field`, with the last one spoilt. `None` if the first
/// `kept` of them are all that there are.
fn dirty_padding(field: &[u8], len: usize, kept: usize) -> Option<Vec<u8>> {
    let (_, zeros) = field[len..].split_last().filter(|(_, zeros)| zeros.len() >= kept)?;
    Some([zeros, b"x"].concat())
}

/// `text` as a string, with its padding.
fn padded(text: &[u8]) -> Vec<u8> {
    written(|encoder| encoder.data(&Arg::string(text).value))
}

impl<'m> Parts<'m> {
    fn of(message: &'m Message) -> Self {
        let mut values = Vec::new();
        flatten(&message.args, &mut values);
        let tags = [b",", &written(|encoder| encoder.tags(&message.args))[..]].concat();
        let data: Vec<_> =
            values.iter().map(|arg| written(|encoder| encoder.data(&arg.value))).collect();
        let mut len_from = vec![0; data.len() + 1];
        for index in (0..data.len()).rev() {
            len_from[index] = len_from[index + 1] + data[index].len();
        }
        let is_sized =
            |arg: &Arg| matches!(arg.value, Value::String(_) | Value::Symbol(_) | Value::Blob(_));
        let last_sized = values.iter().rposition(is_sized);
        let flat = Arc::new(FlatMessage { address: message.address().into(), tags, values });
        Self { message, flat, data, len_from, last_sized }
    }

    /// Whether what follows the tags exists, and could not be taken for tags itself.
    fn has_plain_data(&self) -> bool {
        self.data.iter().flatten().next().is_some_and(|&first| first != b',')
    }

    /// Whether the values from `index` on have bytes, and are all of a fixed size. Then a word more
    /// or less before them cannot be made up for, as it could by a string or a blob.
    fn is_fixed_from(&self, index: usize) -> bool {
        self.len_from[index] > 0 && self.last_sized.is_none_or(|last| last < index)
    }

    fn in_address(&self) -> Vec<Variant> {
        let (message, address) = (self.message, self.message.address());
        let renamed = |parts: &[&[u8]]| Message::new(parts.concat()).args(message.args.clone());
        let cut = Message::new(unterminated(address, b'x')).pad([]).no_tags();
        let mut variants = vec![Variant::new(Fault::AddressCut, cut)];
        if let Some(name) = address.strip_prefix(b"/") {
            variants.extend([
                Variant::new(Fault::NoSlash, renamed(&[b"x", name])),
                Variant::new(Fault::LeadingSpace, renamed(&[b" ", address])),
                Variant::new(
                    Fault::IntegerAddress,
                    Message::with(Text::integer(9), Tags::Computed).args(message.args.clone()),
                ),
            ]);
        }
        if let Some(dirty) = dirty_padding(&padded(address), address.len(), 1) {
            variants.push(Variant::new(Fault::AddressUnpadded, message.clone().pad([0])));
            variants.push(Variant::new(Fault::AddressDirty, message.clone().pad(dirty)));
        }
        if address.len() % 4 == 0 && self.has_plain_data() {
            variants.push(Variant::new(Fault::AddressNoNul, message.clone().pad([])));
        }
        variants
    }

    fn in_tags(&self) -> Vec<Variant> {
        let (tags, letters) = (&self.flat.tags[..], &self.flat.tags[1..]);
        let with =
            |fault, parts: &[&[u8]]| Variant::new(fault, self.message.clone().tags(parts.concat()));
        let padded_with = |fault, pad: &[u8]| {
            let mut message = self.message.clone();
            let pad = Some(Box::new(Bytes::copy(pad)));
            message.tags = Tags::Forced(Box::new(Text { bytes: Bytes::copy(tags), pad }));
            Variant::new(fault, message)
        };
        let only_tags =
            Message::new(self.message.address()).no_tags().arg(Arg::raw(unterminated(tags, b'N')));
        let mut variants = vec![
            Variant::new(Fault::TagsCut, only_tags),
            with(Fault::EmptyTags, &[]),
            with(Fault::Semicolon, &[b";", letters]),
            with(Fault::SecondComma, &[tags, b","]),
            with(Fault::UnknownFirstTag, &[b",q", letters]),
            with(Fault::PromisedInt, &[tags, b"i"]),
            with(Fault::PromisedString, &[tags, b"s"]),
            with(Fault::PromisedBlob, &[tags, b"b"]),
            with(Fault::NeverClosed, &[b",[", letters]),
            with(Fault::NeverOpened, &[tags, b"]"]),
            with(Fault::Reversed, &[tags, b"]["]),
        ];
        if !letters.is_empty() {
            variants.push(with(Fault::NoComma, &[letters]));
            variants.push(with(Fault::UnknownLastTag, &[tags, b"q"]));
        }
        if self.has_plain_data() {
            variants.push(Variant::new(Fault::NoTags, self.message.clone().no_tags()));
        }
        if let Some(dirty) = dirty_padding(&padded(tags), tags.len(), 1) {
            variants.push(padded_with(Fault::TagsDirty, &dirty));
            variants.extend(self.has_plain_data().then(|| padded_with(Fault::TagsUnpadded, &[0])));
        }
        if tags.len() % 4 == 0 && self.is_fixed_from(0) {
            variants.push(padded_with(Fault::TagsNoNul, &[]));
        }
        variants
    }

    fn in_tail(&self) -> [Variant; 3] {
        let second = Message::new("/b").arg(2).encode().unwrap_or_default();
        [
            (Fault::ZeroWord, &[0; 4][..]),
            (Fault::UntaggedInt, &[0, 0, 0, 2]),
            (Fault::SecondMessage, &second),
        ]
        .map(|(fault, tail)| Variant::new(fault, self.message.clone().arg(Arg::raw(tail))))
    }

    fn in_value(&self, index: usize) -> Vec<Variant> {
        let (arg, data) = (&self.flat.values[index], &self.data[index]);
        let with = |fault, new, keeps_later_values| {
            let recipe =
                Recipe::Value { message: self.flat.clone(), index, new, keeps_later_values };
            Variant { argument: Some(index), ..Variant::of(fault, recipe) }
        };
        let ends = |fault, last: Arg| with(fault, Some(last), false);
        let replaced = |fault, new: Arg| with(fault, Some(new), true);
        if data.is_empty() {
            return Vec::new();
        }

        let mut variants = vec![with(Fault::Absent, None, false)];
        let after = self.len_from[index + 1];
        let is_shift_certain = self.is_fixed_from(index + 1);
        // How many bytes the value has before its padding, and how many zeros must end it.
        let (len, terminator): (_, &[u8]) = match &arg.value {
            Value::String(text) | Value::Symbol(text) => {
                let text = text.as_bytes();
                variants.push(ends(Fault::Cut, Arg::string(unterminated(text, b'x')).pad([])));
                if !text.is_empty() && text.len() % 4 == 0 && is_shift_certain {
                    variants.push(replaced(Fault::NoNul, arg.clone().pad([])));
                }
                (text.len(), &[0])
            }
            Value::Blob(blob) => {
                let len = blob.to_bytes().map_or(0, |bytes| bytes.len());
                for (how, size) in wrong_sizes(len, data.len() - 4 + after) {
                    variants.push(replaced(Fault::BlobSize(how), arg.clone().size(size)));
                }
                variants
                    .extend((len > 0).then(|| ends(Fault::Cut, Arg::raw(&data[..data.len() - 4]))));
                (4 + len, &[])
            }
            _ => {
                variants.push(ends(Fault::Cut, Arg::raw(&data[..data.len() / 2])));
                return variants;
            }
        };
        let padded_with = |fault, pad: &[u8]| replaced(fault, arg.clone().pad(pad));
        if let Some(dirty) = dirty_padding(data, len, terminator.len()) {
            let unpadded = if after > 0 { Fault::Unpadded } else { Fault::UnpaddedAtEnd };
            variants.extend([padded_with(unpadded, terminator), padded_with(Fault::Dirty, &dirty)]);
        } else if is_shift_certain {
            variants.push(padded_with(Fault::Overpadded, &[terminator, &[0; 4]].concat()));
        }
        variants
    }
}
