//! The element of a vector that a decoder may be unable to read, and what it delivers without it.

use ose_ctosc::variants::{Fault, FaultyPart};
use ose_ctosc::{Packet, Variant};

use crate::token::{Token, first_mismatch, tokens};

/// The index of stray bytes in a bundle, which are none of its elements.
pub(crate) const NO_ELEMENT: usize = usize::MAX;

#[derive(Clone, Debug)]
pub(crate) struct WeakSpot {
    /// With no fault.
    whole: Packet,
    /// The elements that lead to it, the outermost first.
    path: Vec<usize>,
    /// The specification lets a receiver discard it, and deliver the rest.
    may_be_discarded: bool,
}

/// What a decoder has done by leaving a weak spot out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Omission {
    Discarded,
    Dropped,
}

fn has_optional_tags(packet: &Packet) -> bool {
    !tokens(packet).iter().all(Token::is_core)
}

impl WeakSpot {
    pub fn new(whole: &Packet, path: Vec<usize>, may_be_discarded: bool) -> Self {
        Self { whole: whole.clone(), path, may_be_discarded }
    }

    /// The first message with a tag that a receiver need not know.
    pub fn of_optional_tags(whole: &Packet) -> Option<Self> {
        let (mut path, mut packet) = (Vec::new(), whole);
        while let Some(bundle) = packet.as_bundle() {
            let index = bundle.contents().iter().position(has_optional_tags)?;
            path.push(index);
            packet = &bundle.contents()[index];
        }
        has_optional_tags(packet).then(|| Self::new(whole, path, true))
    }

    pub fn of_variant(variant: &Variant, whole: &Packet, has_unknown_tag: bool) -> Self {
        let mut path = variant.elements.clone();
        let subject =
            path.iter().try_fold(whole, |packet, &index| packet.as_bundle()?.contents().get(index));
        // Type tags with no NUL run on into an argument, whose bytes pass for unknown tags.
        let is_optional = variant.fault == Fault::TagsNoNul
            || variant.fault.part() == FaultyPart::Brackets
            || subject.is_some_and(|it| it.as_message().is_some() && has_optional_tags(it));
        path.extend(
            matches!(variant.fault, Fault::EndsAfterSize | Fault::EndsWithinSize)
                .then_some(NO_ELEMENT),
        );
        Self::new(whole, path, has_unknown_tag || is_optional)
    }

    /// `None` unless `found` is the packet with some elements left out.
    pub fn omission_in(&self, found: &[Token]) -> Option<Omission> {
        let is_found = |expected: &[Token]| first_mismatch(expected, found).is_none();
        if is_found(&without(&self.whole, &self.path)) && self.may_be_discarded {
            return Some(Omission::Discarded);
        }
        // A wrong size takes its neighbours with it, so any element may be among the missing.
        let is_less = !is_found(&tokens(&self.whole)) || self.path.last() == Some(&NO_ELEMENT);
        (is_less && remainders(&self.whole).iter().any(|remainder| is_found(remainder)))
            .then_some(Omission::Dropped)
    }
}

fn enclosed(bundle: &Packet, inside: &[Token]) -> Vec<Token> {
    let all = tokens(bundle);
    [&all[..1], inside, &all[all.len() - 1..]].concat()
}

fn without(packet: &Packet, path: &[usize]) -> Vec<Token> {
    let (Some(bundle), [left_out, deeper @ ..]) = (packet.as_bundle(), path) else {
        return Vec::new();
    };
    let of_element = |(index, element)| {
        if index == *left_out { without(element, deeper) } else { tokens(element) }
    };
    enclosed(packet, &Vec::from_iter(bundle.contents().iter().enumerate().flat_map(of_element)))
}

/// `packet` with each choice of its elements. One with a weak spot has three at most.
fn remainders(packet: &Packet) -> Vec<Vec<Token>> {
    let Some(bundle) = packet.as_bundle() else { return vec![tokens(packet)] };
    let mut choices = vec![Vec::new()];
    for kept in bundle.contents().iter().map(remainders) {
        choices.extend(Vec::from_iter(
            choices
                .iter()
                .flat_map(|before| kept.iter().map(move |own| [&before[..], own].concat())),
        ));
    }
    choices.iter().map(|inside| enclosed(packet, inside)).collect()
}
