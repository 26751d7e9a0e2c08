//! One packet of the suite, and what a library owes it.

use ose_ctosc::variants::FaultyPart;
use ose_ctosc::{Packet, Variant};

use super::token::{Token, tokens};

/// What a decoder must do with a [`Vector`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// The tags `i`, `f`, `s` and `b`, and bundles: read it right.
    Core,
    /// Other tags, and whatever draws only a warning: read it right, or decline it.
    Optional,
    /// Malformed, with one plain meaning: refuse it, or read it as meant.
    Harmless,
    /// Refuse it.
    Malformed,
}

impl Class {
    /// Its name in JSON and in an index, which never changes.
    pub fn id(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Optional => "optional",
            Self::Harmless => "harmless",
            Self::Malformed => "malformed",
        }
    }
}

/// What a vector tests: a row of the report's table.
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
    Doubtful,
    Faulty(FaultyPart),
}

impl Feature {
    /// In a few words.
    pub fn name(self) -> &'static str {
        match self {
            Self::Address => "addresses",
            Self::Int => "ints (i)",
            Self::Float => "floats (f)",
            Self::String => "strings (s)",
            Self::Blob => "blobs (b)",
            Self::Arguments => "argument lists",
            Self::Bundle => "bundles",
            Self::Long => "longs (h)",
            Self::Double => "doubles (d)",
            Self::Symbol => "symbols (S)",
            Self::Char => "characters (c)",
            Self::Time => "time tags (t)",
            Self::Rgba => "colours (r)",
            Self::Midi => "MIDI (m)",
            Self::Flag => "T, F, N and I",
            Self::Array => "arrays",
            Self::Doubtful => "what draws a warning",
            Self::Faulty(FaultyPart::Packet) => "no packet, or a framed one",
            Self::Faulty(FaultyPart::Address) => "bad addresses",
            Self::Faulty(FaultyPart::TypeTags) => "bad type tags",
            Self::Faulty(FaultyPart::Brackets) => "unpaired brackets",
            Self::Faulty(FaultyPart::Argument) => "arguments cut short",
            Self::Faulty(FaultyPart::Padding) => "bad padding",
            Self::Faulty(FaultyPart::BlobSize) => "bad blob sizes",
            Self::Faulty(FaultyPart::Tail) => "bytes after the end",
            Self::Faulty(FaultyPart::BundleHeader) => "bad bundle headers",
            Self::Faulty(FaultyPart::ElementSize) => "bad element sizes",
        }
    }
}

/// One packet to try a library on. Its class follows from how it was made.
#[derive(Clone, Debug)]
pub struct Vector {
    name: String,
    about: String,
    class: Class,
    feature: Feature,
    packet: Packet,
    bytes: Vec<u8>,
    meaning: Option<Packet>,
}

impl Vector {
    /// Lower-case words, dashes and dots. It never changes, and it can be a file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A sentence on what it tests.
    pub fn about(&self) -> &str {
        &self.about
    }

    /// What a decoder must do with it.
    pub fn class(&self) -> Class {
        self.class
    }

    /// What a decoder is given, and an encoder must write.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The tree that the bytes were made from, fault and all. It prints as notation.
    pub fn packet(&self) -> &Packet {
        &self.packet
    }

    /// What a decoder that accepts it must read. `None` if it must be refused.
    pub fn meaning(&self) -> Option<&Packet> {
        self.meaning.as_ref()
    }

    /// Whether an encoder is asked for it. None is asked for a NaN, or for what draws a warning.
    pub fn is_for_encoders(&self) -> bool {
        !matches!(self.feature, Feature::Doubtful | Feature::Faulty(_))
            && !tokens(&self.packet).iter().any(Token::is_nan)
    }

    pub(crate) fn well_formed(name: &str, about: &str, feature: Feature, packet: Packet) -> Self {
        let is_core = feature != Feature::Doubtful && tokens(&packet).iter().all(Token::is_core);
        Self {
            name: name.into(),
            about: about.into(),
            class: if is_core { Class::Core } else { Class::Optional },
            feature,
            bytes: encoded(&packet),
            meaning: Some(packet.clone()),
            packet,
        }
    }

    /// For a fault that is no variant of another packet.
    pub(crate) fn malformed(name: &str, about: &str, part: FaultyPart, packet: Packet) -> Self {
        Self {
            name: name.into(),
            about: about.into(),
            class: Class::Malformed,
            feature: Feature::Faulty(part),
            bytes: encoded(&packet),
            meaning: None,
            packet,
        }
    }
    /// `variant` is one of `original`'s, and `place` ends its name.
    pub fn of_variant(variant: &Variant, original: &Packet, place: &str) -> Self {
        Self {
            name: variant.fault.id() + place,
            about: variant.to_string(),
            class: if variant.is_harmless() { Class::Harmless } else { Class::Malformed },
            feature: Feature::Faulty(variant.fault.part()),
            packet: variant.packet().clone(),
            bytes: encoded(variant.packet()),
            meaning: variant.is_harmless().then(|| original.clone()),
        }
    }

    pub(crate) fn feature(&self) -> Feature {
        self.feature
    }

    /// Its meaning in an adapter's tokens.
    pub fn tokens(&self) -> Option<String> {
        Some(super::token::line(&tokens(self.meaning()?)))
    }
}

fn encoded(packet: &Packet) -> Vec<u8> {
    packet.encode().expect("a vector is small, and has its modifiers in their places")
}
