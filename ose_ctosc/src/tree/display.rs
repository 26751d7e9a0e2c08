//! A tree as notation, on one line. It parses back to the same tree.

use std::fmt::{self, Debug, Display, Formatter};

use super::{
    Arg, Blob, Body, Bundle, Bytes, Expression, Irregular, Item, Message, Other, Packet, SizeWord,
    Tags, Text, Value, Word,
};

/// Items with commas between them.
struct CommaSeparated<'a, T>(&'a [T]);

impl<T: Display> Display for CommaSeparated<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", separator(index)))
    }
}

impl Display for Packet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.size {
            SizeWord::AsUsual | SizeWord::Absent => {}
            SizeWord::Computed => f.write_str("sized ")?,
            SizeWord::Forced(size) => write!(f, "size({size}) ")?,
        }
        write!(f, "{}", self.body)
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Message(message) => write!(f, "{message}"),
            Self::Bundle(bundle) => write!(f, "{bundle}"),
            Self::Verbatim(bytes) => write!(f, "raw({bytes})"),
            Self::Named(name) => f.write_str(name),
        }
    }
}

/// A packet in a bundle, where the notation has no `sized`.
struct Element<'a>(&'a Packet);

impl Display for Element<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Packet { size: SizeWord::Computed, body: Body::Verbatim(Bytes::Literal(bytes)) } => {
                write!(f, "size({}) {}", bytes.len(), self.0.body)
            }
            Packet { size: SizeWord::Computed, body } => write!(f, "{body}"),
            packet => write!(f, "{packet}"),
        }
    }
}

impl Display for Bundle {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.time() {
            (0, 0) => f.write_str("bundle")?,
            (0, 1) => f.write_str("bundle(immediate)")?,
            (seconds, fraction) => write!(f, "bundle({seconds}, {fraction})")?,
        }
        let elements: Vec<_> = self.elements.iter().map(Element).collect();
        if elements.is_empty() {
            f.write_str(" {}")
        } else {
            write!(f, " {{ {} }}", CommaSeparated(&elements))
        }
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.address)?;
        match &self.tags {
            Tags::Computed if self.address.pad.is_none() => {}
            Tags::Computed => f.write_str(" ")?,
            Tags::Forced(tags) => {
                write!(f, " tags({}){} ", Unpadded(tags), Pad(tags.pad.as_deref()))?
            }
            Tags::Absent => f.write_str(" tags(none) ")?,
        }
        write!(f, "({})", CommaSeparated(&self.args))
    }
}

impl Display for Arg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.value)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => write!(f, "{int}"),
            Self::Long(int) => write!(f, "{int}i64"),
            Self::U8(int) => write!(f, "{int}u8"),
            Self::U32(int) => write!(f, "{int}u32"),
            Self::U64(int) => write!(f, "{int}u64"),
            Self::Float(float) if float.is_finite() => write!(f, "{float:?}"),
            Self::Float(float) => write!(f, "f32_bits({:#x})", float.to_bits()),
            Self::Double(float) if float.is_finite() => write!(f, "{float:?}f64"),
            Self::Double(float) => write!(f, "f64_bits({:#x})", float.to_bits()),
            Self::Char(bits) => match char::from_u32(*bits) {
                Some(character) => write!(f, "{character:?}"),
                None => write!(f, "char_bits({bits:#x})"),
            },
            Self::Time(0, 1) => f.write_str("time(immediate)"),
            Self::Time(seconds, fraction) => write!(f, "time({seconds}, {fraction})"),
            Self::Rgba(bytes) => write!(f, "rgba({})", CommaSeparated(bytes)),
            Self::Midi(bytes) => write!(f, "midi({})", CommaSeparated(bytes)),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Nil => f.write_str("nil"),
            Self::Impulse => f.write_str("impulse"),
            Self::String(text) => write!(f, "{text}"),
            Self::Symbol(text) => {
                write!(f, "symbol({}){}", Unpadded(text), Pad(text.pad.as_deref()))
            }
            Self::Blob(blob) => write!(f, "{blob}"),
            Self::Array(items) => write!(f, "[{}]", CommaSeparated(items)),
            Self::Other(other) => write!(f, "{other}"),
        }
    }
}

impl Display for Other {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Irregular::Raw(bytes) => write!(f, "raw({bytes})"),
            Irregular::Computed(expression) => write!(f, "{expression}"),
            Irregular::Misuse(why) => write!(f, "<{why}>"),
            Irregular::WithHoles { .. } | Irregular::Flag(_) => f.write_str(HOLE),
        }
    }
}

/// Only the macro has holes, and it prints no tree.
const HOLE: &str = "<a Rust value>";

impl Display for Blob {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(size) = &self.size {
            write!(f, "size({size}) ")?;
        }
        match &self.contents {
            Packet { size: SizeWord::Absent, body: Body::Verbatim(bytes @ Bytes::Literal(_)) } => {
                write!(f, "{bytes}")?
            }
            Packet { size: SizeWord::Absent, body: Body::Verbatim(bytes) } => {
                write!(f, "blob({bytes})")?
            }
            packet => write!(f, "blob({packet})")?,
        }
        write!(f, "{}", Pad(self.pad.as_deref()))
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Unpadded(self), Pad(self.pad.as_deref()))
    }
}

struct Unpadded<'a>(&'a Text);

impl Display for Unpadded<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (&self.0.bytes, str::from_utf8(self.0.as_bytes())) {
            (Bytes::Literal(_), Ok(text)) => write!(f, "{text:?}"),
            (bytes, _) => write!(f, "string({bytes})"),
        }
    }
}

struct Pad<'a>(Option<&'a Bytes>);

impl Display for Pad<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |pad| write!(f, " pad({pad})"))
    }
}

impl Display for Bytes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            Self::Zeros(count) => write!(f, "zeros({count})"),
            Self::Constant(_) => f.write_str(HOLE),
            Self::Computed(expression) => write!(f, "{expression}"),
        }
    }
}

impl Display for Word {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(size) => write!(f, "{size}"),
            Self::Computed(expression) => write!(f, "{expression}"),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Concat(parts) => write!(f, "concat({})", CommaSeparated(parts)),
            Self::Len(item) => write!(f, "len({item})"),
            Self::Zeros(count) => write!(f, "zeros({count})"),
            Self::Arithmetic(left, operator, right) => {
                write!(f, "({left} {} {right})", char::from(*operator as u8))
            }
        }
    }
}

/// The plurals have no notation of their own, and print as what is spliced in.
impl Display for Item {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(arg) => write!(f, "{arg}"),
            Self::Arguments(args) => write!(f, "{}", CommaSeparated(args)),
            Self::Packet(packet) => write!(f, "{packet}"),
            Self::Elements(elements) => write!(f, "{}", CommaSeparated(elements)),
        }
    }
}

// proptest and `assert_eq!` print `Debug`, and the reader there wants notation to paste.
macro_rules! debug_as_display {
    ($($type:ty),*) => {$(
        impl Debug for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }
        }
    )*};
}

debug_as_display!(Packet, Bundle, Message, Arg, Value, Text, Blob, Other);
