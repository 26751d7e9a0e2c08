//! One packet of the suite, and what a library owes it.

use ose_ctosc::variants::{Fault, FaultyPart};
use ose_ctosc::{Packet, Variant};

use crate::feature::{Feature, MISSING_TAGS, UNKNOWN_TAGS};
use crate::limits::LONGEST_CORE_PACKET;
use crate::token::{Token, tokens};
use crate::weak_spot::{NO_ELEMENT, WeakSpot};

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
    /// The specification leaves it open: any answer passes, and a crash or a hang fails.
    Open,
}

impl Class {
    /// Its name in JSON and in an index, which never changes.
    pub fn id(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Optional => "optional",
            Self::Harmless => "harmless",
            Self::Malformed => "malformed",
            Self::Open => "open",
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
    basis: &'static str,
    pub(crate) weak_spot: Option<WeakSpot>,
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

    /// The place in the specification that its class rests on.
    pub fn basis(&self) -> &'static str {
        self.basis
    }

    /// What a decoder is given, and an encoder must write.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The tree that the bytes were made from, fault and all. It prints as notation.
    pub fn packet(&self) -> &Packet {
        &self.packet
    }

    /// What a decoder that accepts it must read. `None` if it must be refused, or may be read in any way.
    pub fn meaning(&self) -> Option<&Packet> {
        self.meaning.as_ref()
    }

    /// Whether an encoder is asked for it. None is asked for a NaN, or for what draws a warning but UTF-8.
    pub fn is_for_encoders(&self) -> bool {
        !matches!(self.feature, Feature::Doubtful | Feature::Faulty(_))
            && !tokens(&self.packet).iter().any(Token::is_nan)
    }

    pub(crate) fn well_formed(name: &str, about: &str, feature: Feature, packet: Packet) -> Self {
        let bytes = encoded(&packet);
        let is_core = feature.is_ordinary()
            && bytes.len() <= LONGEST_CORE_PACKET
            && tokens(&packet).iter().all(Token::is_core);
        Self {
            name: name.into(),
            about: about.into(),
            class: if is_core { Class::Core } else { Class::Optional },
            feature,
            bytes,
            meaning: Some(packet.clone()),
            basis: feature.basis(),
            weak_spot: WeakSpot::of_optional_tags(&packet),
            packet,
        }
    }

    /// For one that the specification treats otherwise than its feature.
    pub(crate) fn reclass(&mut self, class: Class, basis: &'static str) {
        (self.class, self.basis) = (class, basis);
        if class == Class::Open {
            (self.meaning, self.weak_spot) = (None, None);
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
            basis: Feature::Faulty(part).basis(),
            weak_spot: Some(WeakSpot::new(&packet, vec![NO_ELEMENT], false)),
            packet,
        }
    }

    /// `variant` is one of `original`'s, and `place` ends its name.
    pub fn of_variant(variant: &Variant, original: &Packet, place: &str) -> Self {
        let has_unknown_tag = matches!(
            variant.fault,
            Fault::UnknownFirstTag | Fault::UnknownLastTag | Fault::SecondComma
        );
        let mut vector = Self {
            name: variant.fault.id() + place,
            about: variant.to_string(),
            class: if variant.is_harmless() { Class::Harmless } else { Class::Malformed },
            feature: Feature::Faulty(variant.fault.part()),
            packet: variant.packet().clone(),
            bytes: encoded(variant.packet()),
            meaning: variant.is_harmless().then(|| original.clone()),
            basis: if has_unknown_tag {
                UNKNOWN_TAGS
            } else {
                Feature::Faulty(variant.fault.part()).basis()
            },
            weak_spot: Some(WeakSpot::of_variant(variant, original, has_unknown_tag)),
        };
        // Each leaves an address that no comma follows, as the oldest senders write a message.
        if matches!(
            variant.fault,
            Fault::NoTags
                | Fault::EmptyTags
                | Fault::NoComma
                | Fault::Semicolon
                | Fault::AddressNoNul
        ) {
            vector.reclass(Class::Open, MISSING_TAGS);
        }
        vector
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
