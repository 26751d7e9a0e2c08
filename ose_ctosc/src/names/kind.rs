use std::fmt;

/// A type that Rust and C have too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its Rust type")]
pub enum Scalar {
    I32,
    I64,
    U8,
    U32,
    U64,
    F32,
    F64,
    Char,
    Bool,
}

impl Scalar {
    /// Its length in a packet, without any padding before it.
    pub fn width(self) -> usize {
        match self {
            Self::U8 | Self::Bool => 1,
            Self::I32 | Self::U32 | Self::F32 | Self::Char => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// What all the values of a name have in common. It decides where the name may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A number, a character or a flag.
    Scalar(Scalar),
    /// An argument with the tag `s`.
    String,
    /// A string that starts with `/`.
    Address,
    /// An argument with the tag `b`.
    Blob,
    /// Any one argument.
    Argument,
    /// Any number of arguments.
    Arguments,
    /// One message.
    Message,
    /// One bundle.
    Bundle,
    /// Any one packet.
    Element,
    /// Any number of packets.
    Elements,
}

impl Kind {
    /// An argument with the tag `i`.
    pub const INT: Self = Self::Scalar(Scalar::I32);
    /// An argument with the tag `f`.
    pub const FLOAT: Self = Self::Scalar(Scalar::F32);

    /// The kinds that `any` takes, each with its word.
    pub const GENERATED: [(&str, Self); 11] = [
        ("int", Self::INT),
        ("float", Self::FLOAT),
        ("string", Self::String),
        ("blob", Self::Blob),
        ("address", Self::Address),
        ("argument", Self::Argument),
        ("arguments", Self::Arguments),
        ("message", Self::Message),
        ("bundle", Self::Bundle),
        ("element", Self::Element),
        ("elements", Self::Elements),
    ];

    /// Whether it is a string.
    pub fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Address)
    }

    /// Whether it is one argument.
    pub fn is_argument(self) -> bool {
        self.is_text() || matches!(self, Self::Scalar(_) | Self::Blob | Self::Argument)
    }

    /// Whether it is one packet.
    pub fn is_packet(self) -> bool {
        matches!(self, Self::Message | Self::Bundle | Self::Element)
    }

    /// The narrowest kind that includes both, if there is one.
    pub fn join(self, other: Self) -> Option<Self> {
        let both = |is: fn(Self) -> bool| is(self) && is(other);
        match () {
            () if self == other => Some(self),
            () if both(Self::is_text) => Some(Self::String),
            () if both(Self::is_argument) => Some(Self::Argument),
            () => both(Self::is_packet).then_some(Self::Element),
        }
    }
}

/// With its article: `an int`.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Scalar(Scalar::I32) => "an int",
            Self::Scalar(Scalar::I64) => "a 64-bit int",
            Self::Scalar(Scalar::U8 | Scalar::U32 | Scalar::U64) => "an unsigned int",
            Self::Scalar(Scalar::F32) => "a float",
            Self::Scalar(Scalar::F64) => "a double",
            Self::Scalar(Scalar::Char) => "a character",
            Self::Scalar(Scalar::Bool) => "true or false",
            Self::String => "a string",
            Self::Address => "an address",
            Self::Blob => "a blob",
            Self::Argument => "an argument of any type",
            Self::Arguments => "a list of arguments",
            Self::Message => "a message",
            Self::Bundle => "a bundle",
            Self::Element => "a message or a bundle",
            Self::Elements => "a list of elements",
        })
    }
}
