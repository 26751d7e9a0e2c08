//! A message's arguments.

use crate::draft::HoleId;
use crate::limits::MAX_DEPTH;
use crate::packet::{Body, Bytes, Packet, Text};

/// One argument. Rust's own types convert as their literals do in the notation:
///
/// | type | tag | type | tag |
/// |---|---|---|---|
/// | `i32`, `i64` | `i`, `h` | `&str`, `String` | `s` |
/// | `f32`, `f64` | `f`, `d` | `&[u8]`, `&[u8; N]`, `Vec<u8>` | `b` |
/// | `u8`, `u32`, `u64` | `C`, `k`, `H` | `bool`, `char` | `T` or `F`, `c` |
///
/// Rust makes a bare `1.5` an `f64`, where the notation makes it an `f32`: write `1.5f32`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Arg {
    pub(crate) value: Value,
    pub(crate) depth: u8,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "tokens"), allow(dead_code))]
pub(crate) enum Value {
    Fixed(Fixed),
    /// `T` or `F`, as a Rust expression decides.
    Flag(HoleId),
    Text {
        tag: u8,
        text: Text,
    },
    Blob(Box<Blob>),
    Array(Vec<Arg>),
    Raw(Bytes),
    /// A modifier on a value that cannot take it, kept so that `encode` can say so.
    Misuse(&'static str),
}

/// A value of up to eight bytes, some of which Rust expressions may supply.
#[derive(Clone, Debug)]
pub(crate) struct Fixed {
    pub tag: u8,
    bytes: [u8; 8],
    len: u8,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub offset: usize,
    pub hole: HoleId,
}

#[derive(Clone, Debug)]
pub(crate) struct Blob {
    pub contents: Packet,
    pub size: Option<i32>,
    pub pad: Option<Bytes>,
}

impl Fixed {
    pub fn new(tag: u8, bytes: &[u8]) -> Self {
        let mut fixed = Self { tag, bytes: [0; 8], len: 0, slots: Vec::new() };
        fixed.extend(bytes);
        fixed
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.bytes[usize::from(self.len)] = byte;
            self.len += 1;
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

impl Arg {
    pub(crate) fn flat(value: Value) -> Self {
        Self { value, depth: 0 }
    }

    fn fixed(tag: u8, bytes: &[u8]) -> Self {
        Self::flat(Value::Fixed(Fixed::new(tag, bytes)))
    }

    /// What is too deep is never encoded, and keeping it would let `drop` overflow the stack.
    fn nested(depth: u8, value: Value) -> Self {
        Self { depth, value: if depth <= MAX_DEPTH { value } else { Value::Array(Vec::new()) } }
    }

    /// `N`.
    pub fn nil() -> Self {
        Self::fixed(b'N', &[])
    }

    /// `I`.
    pub fn impulse() -> Self {
        Self::fixed(b'I', &[])
    }

    /// `s`, from bytes that need not be UTF-8.
    pub fn string(text: impl AsRef<[u8]>) -> Self {
        Self::flat(Value::Text { tag: b's', text: Bytes::copy(text).into() })
    }

    /// `S`.
    pub fn symbol(text: impl AsRef<[u8]>) -> Self {
        Self::flat(Value::Text { tag: b'S', text: Bytes::copy(text).into() })
    }

    /// `c`, from any 32 bits.
    pub fn char_bits(bits: u32) -> Self {
        Self::fixed(b'c', &bits.to_be_bytes())
    }

    /// `t`. "Immediately" is `time(0, 1)`.
    pub fn time(seconds: u32, fraction: u32) -> Self {
        Self::fixed(b't', [seconds.to_be_bytes(), fraction.to_be_bytes()].as_flattened())
    }

    /// `r`.
    pub fn rgba(red: u8, green: u8, blue: u8, alpha: u8) -> Self {
        Self::fixed(b'r', &[red, green, blue, alpha])
    }

    /// `m`.
    pub fn midi(port: u8, status: u8, data1: u8, data2: u8) -> Self {
        Self::fixed(b'm', &[port, status, data1, data2])
    }

    /// `b`.
    pub fn blob(bytes: impl AsRef<[u8]>) -> Self {
        Self::packet(Packet::raw(bytes))
    }

    /// `b`, holding a packet.
    pub fn packet(packet: impl Into<Packet>) -> Self {
        let contents = packet.into();
        // A bundle has counted its own level.
        let depth =
            contents.depth().saturating_add(matches!(contents.body, Body::Message(_)).into());
        Self::nested(depth, Value::Blob(Box::new(Blob { contents, size: None, pad: None })))
    }

    /// `items` between `[` and `]`.
    pub fn array(items: impl IntoIterator<Item: Into<Self>>) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        let deepest = items.iter().map(|item| item.depth).max().unwrap_or(0);
        Self::nested(deepest.saturating_add(1), Value::Array(items))
    }

    /// Exactly these bytes, with no type tag.
    pub fn raw(bytes: impl AsRef<[u8]>) -> Self {
        Self::flat(Value::Raw(Bytes::copy(bytes)))
    }

    /// Writes `pad` in place of every zero after a string or blob, a string's terminator included.
    /// On any other argument, encoding fails.
    pub fn pad(self, pad: impl AsRef<[u8]>) -> Self {
        self.padded_with(Bytes::copy(pad))
    }

    pub(crate) fn padded_with(mut self, pad: Bytes) -> Self {
        match &mut self.value {
            Value::Text { text, .. } => text.pad = Some(Box::new(pad)),
            Value::Blob(blob) => blob.pad = Some(pad),
            _ => {
                self.value = Value::Misuse(
                    "only a string, an address or a blob has padding for `pad` to replace",
                )
            }
        }
        self
    }

    /// Writes `size` in place of a blob's true size. On any other argument, encoding fails.
    pub fn size(mut self, size: i32) -> Self {
        match &mut self.value {
            Value::Blob(blob) => blob.size = Some(size),
            _ => {
                self.value =
                    Value::Misuse("only a blob or an element has a size for `size` to replace")
            }
        }
        self
    }
}

macro_rules! convert {
    ($($type:ty: |$value:ident| $arg:expr;)*) => {$(
        impl From<$type> for Arg {
            fn from($value: $type) -> Self {
                $arg
            }
        }
    )*};
}

convert! {
    i32: |int| Self::fixed(b'i', &int.to_be_bytes());
    i64: |int| Self::fixed(b'h', &int.to_be_bytes());
    u8: |int| Self::fixed(b'C', &[0, 0, 0, int]);
    u32: |int| Self::fixed(b'k', &int.to_be_bytes());
    u64: |int| Self::fixed(b'H', &int.to_be_bytes());
    f32: |float| Self::fixed(b'f', &float.to_be_bytes());
    f64: |float| Self::fixed(b'd', &float.to_be_bytes());
    bool: |flag| Self::fixed(if flag { b'T' } else { b'F' }, &[]);
    char: |character| Self::char_bits(character.into());
    &str: |text| Self::string(text);
    String: |text| Self::string(text);
    &[u8]: |bytes| Self::blob(bytes);
    Vec<u8>: |bytes| Self::blob(bytes);
}

impl<const N: usize> From<&[u8; N]> for Arg {
    fn from(bytes: &[u8; N]) -> Self {
        Self::blob(bytes)
    }
}
