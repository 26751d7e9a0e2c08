//! What a request tests, and where the specification says what is right.

use ose_ctosc::variants::FaultyPart;

/// A row of the report's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Address,
    Int,
    Float,
    String,
    Blob,
    Arguments,
    Bundle,
    Long,
    Double,
    Symbol,
    Char,
    Time,
    Rgba,
    Midi,
    Flag,
    Array,
    Utf8,
    Large,
    Doubtful,
    Faulty(FaultyPart),
    Pattern(Syntax),
    Slip(Delivery),
    Size(Delivery),
}

/// What an address pattern is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Syntax {
    Plain,
    Punctuation,
    Question,
    Star,
    List,
    Range,
    Negation,
    Alternatives,
    Mixed,
    Backtracking,
    AnyDepth,
    Unsettled,
}

/// How packets come through a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Delivery {
    Sent,
    Whole,
    Escaped,
    Several,
    Cut,
    OneEnd,
    EscapeCut,
    Broken,
}

const TYPES: &str = "OSC 1.0, Atomic Data Types";
const TAGS: &str = "OSC 1.0, OSC Type Tag String";
const MORE_TAGS: &str = "OSC 1.0, OSC Type Tag String: nonstandard argument types";
const PACKETS: &str = "OSC 1.0, OSC Packets";
const MESSAGES: &str = "OSC 1.0, OSC Messages";
const ADDRESSES: &str = "OSC 1.0, OSC Address Patterns";
const BUNDLES: &str = "OSC 1.0, OSC Bundles";
const MATCHING: &str = "OSC 1.0, OSC Message Dispatching and Pattern Matching";
pub(crate) const TIME_TAGS: &str = "OSC 1.0, Temporal Semantics and OSC Time Tags";
pub(crate) const MISSING_TAGS: &str =
    "OSC 1.0, OSC Messages: the note on a missing type tag string";
pub(crate) const UNKNOWN_TAGS: &str =
    "OSC 1.0, OSC Type Tag String: a message with an unrecognized tag is discarded";
pub(crate) const NAMES: &str = "OSC 1.0, OSC Address Spaces and OSC Addresses";

impl Feature {
    pub fn name(self) -> &'static str {
        self.name_and_basis().0
    }

    /// The place in the specification that most of its requests rest on.
    pub fn basis(self) -> &'static str {
        self.name_and_basis().1
    }

    fn name_and_basis(self) -> (&'static str, &'static str) {
        match self {
            Self::Address => ("addresses", ADDRESSES),
            Self::Int => ("ints (i)", TYPES),
            Self::Float => ("floats (f)", TYPES),
            Self::String => ("strings (s)", TYPES),
            Self::Blob => ("blobs (b)", TYPES),
            Self::Arguments => ("argument lists", TAGS),
            Self::Bundle => ("bundles", BUNDLES),
            Self::Long => ("longs (h)", MORE_TAGS),
            Self::Double => ("doubles (d)", MORE_TAGS),
            Self::Symbol => ("symbols (S)", MORE_TAGS),
            Self::Char => ("characters (c)", MORE_TAGS),
            Self::Time => ("time tags (t)", MORE_TAGS),
            Self::Rgba => ("colours (r)", MORE_TAGS),
            Self::Midi => ("MIDI (m)", MORE_TAGS),
            Self::Flag => ("T, F, N and I", MORE_TAGS),
            Self::Array => ("arrays", MORE_TAGS),
            Self::Utf8 => (
                "UTF-8 text",
                "OSC 1.0, Atomic Data Types: a string is ASCII, and is padded by its bits",
            ),
            Self::Large => ("large packets", PACKETS),
            Self::Doubtful => ("what draws a warning", MESSAGES),
            Self::Faulty(FaultyPart::Packet) => ("no packet, or a framed one", PACKETS),
            Self::Faulty(FaultyPart::Address) => ("bad addresses", ADDRESSES),
            Self::Faulty(FaultyPart::TypeTags) => ("bad type tags", TAGS),
            Self::Faulty(FaultyPart::Brackets) => ("unpaired brackets", MORE_TAGS),
            Self::Faulty(FaultyPart::Argument) => ("arguments cut short", TAGS),
            Self::Faulty(FaultyPart::Padding) => ("bad padding", TYPES),
            Self::Faulty(FaultyPart::BlobSize) => ("bad blob sizes", TYPES),
            Self::Faulty(FaultyPart::Tail) => ("bytes after the end", MESSAGES),
            Self::Faulty(FaultyPart::BundleHeader) => ("bad bundle headers", BUNDLES),
            Self::Faulty(FaultyPart::ElementSize) => ("bad element sizes", BUNDLES),
            Self::Pattern(syntax @ Syntax::AnyDepth) => {
                (syntax.name(), "OSC 1.1, the path-traversing wildcard")
            }
            Self::Pattern(syntax) => (syntax.name(), MATCHING),
            Self::Slip(flow) => (flow.names().0, "OSC 1.1, delivery over streams, and RFC 1055"),
            Self::Size(flow) => (flow.names().1, PACKETS),
        }
    }

    /// The simpler features whose failures would explain a failure of this one.
    pub fn rests_on(self) -> Vec<Self> {
        use Delivery::*;
        use Syntax::*;
        let of_flow = |flow| match flow {
            Escaped | Several => &[Whole][..],
            Cut => &[Whole, Several],
            EscapeCut => &[Whole, Escaped, Cut],
            Sent | Whole | OneEnd | Broken => &[],
        };
        match self {
            Self::Pattern(Mixed) => {
                [Question, Star, List, Range, Negation, Alternatives].map(Self::Pattern).into()
            }
            Self::Slip(flow) => of_flow(flow).iter().copied().map(Self::Slip).collect(),
            Self::Size(flow) => of_flow(flow).iter().copied().map(Self::Size).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether its packets differ in nothing but their values and their structure.
    pub fn is_ordinary(self) -> bool {
        self <= Self::Array
    }
}

impl Syntax {
    fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain addresses",
            Self::Punctuation => "punctuation in patterns",
            Self::Question => "patterns with ?",
            Self::Star => "patterns with *",
            Self::List => "patterns with [abc]",
            Self::Range => "patterns with [a-c]",
            Self::Negation => "patterns with [!abc]",
            Self::Alternatives => "patterns with {a,b}",
            Self::Mixed => "mixed patterns",
            Self::Backtracking => "patterns with many ways to try",
            Self::AnyDepth => "patterns with //",
            Self::Unsettled => "patterns left open",
        }
    }
}

impl Delivery {
    /// With SLIP, and with sizes.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Sent => ("packets sent in SLIP", "packets sent with a size"),
            Self::Whole => ("whole SLIP frames", "whole sized packets"),
            Self::Escaped => ("SLIP escapes", ""),
            Self::Several => ("several SLIP frames in a read", "several sized packets in a read"),
            Self::Cut => ("SLIP frames cut across reads", "sized packets cut across reads"),
            Self::OneEnd => ("SLIP with one END", ""),
            Self::EscapeCut => ("SLIP escapes cut across reads", ""),
            Self::Broken => ("broken SLIP", "bad sizes"),
        }
    }
}
