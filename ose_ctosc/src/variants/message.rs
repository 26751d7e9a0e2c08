//! Faults in a message's address, type tags and arguments.

use super::{Variant, Variants, wrong_sizes};
use crate::encoder::Encoder;
use crate::{Arg, Message, Value};

pub(super) fn variants(message: &Message) -> Variants<'_> {
    let parts = Parts::of(message);
    let own = parts.in_address().into_iter().chain(parts.in_tags());
    Box::new(own.chain((0..parts.values.len()).flat_map(move |index| parts.in_value(index))))
}

/// A message with its arrays flattened. Their brackets are in the tags.
struct Parts<'m> {
    message: &'m Message,
    /// With the comma.
    tags: Vec<u8>,
    values: Vec<&'m Arg>,
    /// The bytes of each value.
    data: Vec<Vec<u8>>,
}

fn flatten<'m>(args: &'m [Arg], values: &mut Vec<&'m Arg>) {
    for arg in args {
        match &arg.value {
            Value::Array(items) => flatten(items, values),
            _ => values.push(arg),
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

impl<'m> Parts<'m> {
    fn of(message: &'m Message) -> Self {
        let mut values = Vec::new();
        flatten(&message.args, &mut values);
        let tags = [b",", &written(|encoder| encoder.tags(&message.args))[..]].concat();
        let data = values.iter().map(|arg| written(|encoder| encoder.data(&arg.value))).collect();
        Self { message, tags, values, data }
    }

    /// Whether what follows the tags exists, and could not be taken for tags itself.
    fn has_plain_data(&self) -> bool {
        self.data.iter().flatten().next().is_some_and(|&first| first != b',')
    }

    fn in_address(&self) -> Vec<Variant> {
        let (message, address) = (self.message, self.message.address());
        let cut = Message::new(unterminated(address, b'x')).pad([]).no_tags();
        let mut variants = vec![Variant::new(cut, "the message ends within its address")];
        if let Some(name) = address.strip_prefix(b"/") {
            let renamed = Message::new([b"x", name].concat()).args(message.args.clone());
            variants.push(Variant::new(renamed, "the address has no slash"));
        }
        if address.len() % 4 != 3 {
            variants.push(Variant::new(message.clone().pad([0]), "the address has no padding"));
        }
        if address.len() % 4 == 0 && self.has_plain_data() {
            variants.push(Variant::new(message.clone().pad([]), "the address has no NUL"));
        }
        variants
    }

    fn in_tags(&self) -> Vec<Variant> {
        let (tags, letters) = (&self.tags[..], &self.tags[1..]);
        let with =
            |parts: &[&[u8]], fault| Variant::new(self.message.clone().tags(parts.concat()), fault);
        let only_tags =
            Message::new(self.message.address()).no_tags().arg(Arg::raw(unterminated(tags, b'N')));
        let mut variants = vec![
            Variant::new(only_tags, "the message ends within its type tags"),
            with(&[letters], "the type tags have no comma"),
            with(&[b",q", letters], "the first type tag is unknown"),
            with(&[tags, b"i"], "the type tags promise one more int"),
            with(&[tags, b"s"], "the type tags promise one more string"),
            with(&[tags, b"b"], "the type tags promise one more blob"),
            with(&[b",[", letters], "an array is never closed"),
            with(&[tags, b"]"], "an array is never opened"),
        ];
        variants.extend(
            (!letters.is_empty()).then(|| with(&[tags, b"q"], "the last type tag is unknown")),
        );
        if self.has_plain_data() {
            variants.push(Variant::new(
                self.message.clone().no_tags(),
                "the arguments have no type tags",
            ));
        }
        variants
    }

    fn in_value(&self, index: usize) -> Vec<Variant> {
        let (arg, data) = (self.values[index], &self.data[index]);
        let start = || {
            let before = self.values[..index].iter().copied().cloned();
            Message::new(self.message.address()).tags(&self.tags).args(before)
        };
        let ends = |last: Option<Arg>, how: &str| {
            Variant::new(start().args(last), format!("the message ends {how} argument {index}"))
        };
        let replaced = |new: Arg, fault: String| {
            Variant::new(
                start().arg(new).args(self.values[index + 1..].iter().copied().cloned()),
                fault,
            )
        };
        if data.is_empty() {
            return Vec::new();
        }

        let mut variants = vec![ends(None, "before")];
        let after: usize = self.data[index + 1..].iter().map(Vec::len).sum();
        match &arg.value {
            Value::String(text) | Value::Symbol(text) => {
                variants.push(ends(
                    Some(Arg::string(unterminated(text.as_bytes(), b'x')).pad([])),
                    "within",
                ));
                // At the very end, missing padding hides nothing and a decoder may overlook it.
                if text.as_bytes().len() % 4 != 3 && after > 0 {
                    variants.push(replaced(
                        arg.clone().pad([0]),
                        format!("argument {index} has no padding"),
                    ));
                }
            }
            Value::Blob(blob) => {
                let len = blob.to_bytes().map_or(0, |bytes| bytes.len());
                for (size, how) in wrong_sizes(len, data.len() - 4 + after) {
                    variants.push(replaced(
                        arg.clone().size(size),
                        format!("the size of argument {index} {how}"),
                    ));
                }
                variants.extend(
                    (len > 0).then(|| ends(Some(Arg::raw(&data[..data.len() - 4])), "within")),
                );
                if len % 4 != 0 && after > 0 {
                    variants.push(replaced(
                        arg.clone().pad([]),
                        format!("argument {index} has no padding"),
                    ));
                }
            }
            _ => variants.push(ends(Some(Arg::raw(&data[..data.len() / 2])), "within")),
        }
        variants
    }
}
