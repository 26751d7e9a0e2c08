//! Sorts failures by their likely cause.
//!
//! A malformed vector was made with one fault, and that is its cause. A well-formed one has many
//! traits. The likely one is a trait that hardly any passing vector has, and that most failures share.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use super::token::tokens;
use super::{Trial, TrialStatus};
use crate::feature::Feature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Suspicion {
    Trait {
        what: Trait,
        only_in_bundles: bool,
    },
    /// No trait sets the failures apart.
    Feature(Feature),
    /// Whatever makes an element unreadable.
    Unreadable,
}

/// In the order of preference among traits that explain equally many failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trait {
    Packet,
    /// A bundle with at least this many.
    Elements(usize),
    Tag(char),
    Nested(char),
    Empty(char),
    Length {
        tag: char,
        beyond_words: usize,
    },
}

fn traits(trial: &Trial) -> BTreeSet<Suspicion> {
    let Some(packet) = trial
        .request
        .vector()
        .filter(|_| trial.request.feature < Feature::Doubtful)
        .map(|vector| vector.packet())
    else {
        return BTreeSet::new();
    };
    let (mut found, mut open) = (vec![Trait::Packet], Vec::new());
    let tokens = tokens(packet);
    for token in &tokens {
        let tag = token.tag;
        match tag {
            '}' | ']' => drop(open.pop()),
            'a' => {}
            _ => found.push(Trait::Tag(tag)),
        }
        if let '{' | '[' = tag {
            found.extend((open.last() == Some(&tag)).then_some(Trait::Nested(tag)));
            open.push(tag);
        }
        found.extend(token.len().map(|len| Trait::Length { tag, beyond_words: len % 4 }));
        found.extend((token.len() == Some(0)).then_some(Trait::Empty(tag)));
    }
    // The comma stands for the type tags, and is one of their bytes.
    for message in tokens.split(|token| token.tag == 'a').skip(1) {
        let len = 1 + message.iter().filter(|token| !"{}".contains(token.tag)).count();
        found.push(Trait::Length { tag: ',', beyond_words: len % 4 });
    }
    let elements = packet.as_bundle().map_or(0, |bundle| bundle.contents().len());
    found.extend((1..=elements.min(2)).map(Trait::Elements));
    let is_bundle = packet.as_bundle().is_some();
    let both =
        |what| [false, is_bundle].map(|only_in_bundles| Suspicion::Trait { what, only_in_bundles });
    found.into_iter().flat_map(both).collect()
}

/// Sorts `failures` into groups. `all` are the trials of the same job.
pub(crate) fn sort<'t>(
    failures: Vec<&'t Trial>,
    all: &[&Trial],
) -> BTreeMap<Suspicion, Vec<&'t Trial>> {
    let Some(first) = failures.first() else { return BTreeMap::new() };
    let innocent = innocent_traits(all, first.status);
    let suspects = |trial| &traits(trial) - &innocent;
    let failed: BTreeSet<_> = failures.iter().map(|trial| trial.request.feature).collect();
    let mut left: Vec<_> = failures.into_iter().map(|trial| (trial, suspects(trial))).collect();

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    while let Some(cause) = commonest(left.iter().flat_map(|(_, suspects)| suspects)) {
        let explained = left.extract_if(.., |(_, suspects)| suspects.contains(&cause));
        groups.insert(cause, explained.map(|(trial, _)| trial).collect());
    }
    for (trial, _) in left {
        let own = trial.request.feature;
        let simplest = own.rests_on().into_iter().find(|simpler| failed.contains(simpler));
        groups.entry(Suspicion::Feature(simplest.unwrap_or(own))).or_default().push(trial);
    }
    groups
}

/// Those with which a vector passes more than once in five. "Every packet" must have no exception
/// at all to `failure`.
fn innocent_traits(all: &[&Trial], failure: TrialStatus) -> BTreeSet<Suspicion> {
    let (mut balances, mut innocent) = (BTreeMap::<_, i32>::new(), BTreeSet::new());
    for trial in all {
        let weight = match trial.status {
            TrialStatus::Passed => 4,
            TrialStatus::Failed(_) | TrialStatus::Known(_) => -1,
            TrialStatus::Declined | TrialStatus::NotRun => continue,
        };
        for cause in traits(trial) {
            *balances.entry(cause).or_default() += weight;
            if matches!(cause, Suspicion::Trait { what: Trait::Packet, .. })
                && trial.status != failure
            {
                innocent.insert(cause);
            }
        }
    }
    innocent
        .extend(balances.into_iter().filter(|&(_, balance)| balance > 0).map(|(cause, _)| cause));
    innocent
}

/// One failure alone would make any trait of its own look guilty, so it can blame only a tag.
fn commonest<'c>(causes: impl Iterator<Item = &'c Suspicion>) -> Option<Suspicion> {
    let mut counts = BTreeMap::<Suspicion, usize>::new();
    causes.for_each(|cause| *counts.entry(*cause).or_default() += 1);
    counts.retain(|cause, count| {
        *count > 1 || matches!(cause, Suspicion::Trait { what: Trait::Tag(_), .. })
    });
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(cause, _)| cause)
}

/// What the library was given, in the plural.
impl Display for Suspicion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (what, only_in_bundles) = match *self {
            Self::Unreadable => {
                return f.write_str("an element that it cannot read, and delivers the rest");
            }
            Self::Feature(Feature::Doubtful) => return f.write_str("packets that draw a warning"),
            Self::Feature(feature) if !feature.is_ordinary() => return f.write_str(feature.name()),
            Self::Feature(feature) => return write!(f, "some {}", feature.name()),
            Self::Trait { what, only_in_bundles } => (what, only_in_bundles),
        };
        let plural = |tag| match tag {
            'a' => "addresses".into(),
            ',' => "type tags".into(),
            's' => "strings".into(),
            'S' => "symbols".into(),
            'b' => "blobs".into(),
            '{' => "bundles".into(),
            '[' => "arrays".into(),
            _ => format!("arguments with the tag `{tag}`"),
        };
        match what {
            Trait::Packet if only_in_bundles => return f.write_str("every bundle"),
            Trait::Packet => f.write_str("every packet"),
            Trait::Elements(1) => f.write_str("bundles with elements"),
            Trait::Elements(_) => f.write_str("bundles with several elements"),
            Trait::Tag(tag) => f.write_str(&plural(tag)),
            Trait::Nested(tag) => write!(f, "nested {}", plural(tag)),
            Trait::Empty(tag) => write!(f, "empty {}", plural(tag)),
            Trait::Length { tag, beyond_words: 0 } => write!(f, "{} of 4n bytes", plural(tag)),
            Trait::Length { tag, beyond_words } => {
                write!(f, "{} of 4n + {beyond_words} bytes", plural(tag))
            }
        }?;
        f.write_str(if only_in_bundles { " in a bundle" } else { "" })
    }
}
