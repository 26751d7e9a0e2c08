//! The parts in which two results differ, leaving out all that varies from run to run.

use std::collections::{HashMap, HashSet};

use ose_engine::screening::{PartContent, ResultPart};

use super::Twins;

/// Two addresses can agree in all but one of their bytes, so this many on each side count as varying.
const REACH_OF_A_BYTE: usize = size_of::<usize>() - 1;

/// A result lacks a part that nothing has led to, such as what a null pointer points to.
#[derive(Clone, Debug, PartialEq)]
pub struct PartDifference {
    pub name: String,
    pub was: Option<PartContent>,
    pub now: Option<PartContent>,
}

/// Only what the old build varies in is left out. So a part that was steady, and now varies, differs.
pub(crate) fn differences(
    old: Twins<&[ResultPart]>,
    new: Twins<&[ResultPart]>,
) -> Vec<PartDifference> {
    let all = [old.first, old.shifted, new.first, new.shifted].map(by_name);
    let mut seen = HashSet::new();
    let names =
        new.first.iter().chain(old.first).map(|part| &part.name).filter(|&name| seen.insert(name));
    let difference = |name: &String| {
        let [was, was_again, now, now_again] =
            all.each_ref().map(|parts| parts.get(&**name).copied());
        let differs = |now| differs(Twins { first: was, shifted: was_again }, now);
        (differs(now) && differs(now_again)).then(|| PartDifference {
            name: name.clone(),
            was: was.cloned(),
            now: now.cloned(),
        })
    };
    names.filter_map(difference).collect()
}

fn by_name(parts: &[ResultPart]) -> HashMap<&str, &PartContent> {
    parts.iter().map(|part| (&*part.name, &part.content)).collect()
}

fn differs(old: Twins<Option<&PartContent>>, new: Option<&PartContent>) -> bool {
    use PartContent::{Bytes, Text, Unread};
    match (old.first, old.shifted, new) {
        (Some(Unread), ..) | (.., Some(Unread)) => false,
        _ if old.first == old.shifted => old.first != new,
        (Some(Bytes(first)), Some(Bytes(shifted)), Some(Bytes(new))) => {
            differs_where_steady(Twins { first, shifted }, new, REACH_OF_A_BYTE)
        }
        (Some(Text(first)), Some(Text(shifted)), Some(Text(new))) => differs_where_steady(
            Twins { first: &words(first), shifted: &words(shifted) },
            &words(new),
            0,
        ),
        _ => false,
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split_inclusive(|it: char| !it.is_alphanumeric()).collect()
}

/// An item counts as varying within `reach` of one that does.
fn differs_where_steady<T: PartialEq>(
    Twins { first, shifted }: Twins<&[T]>,
    new: &[T],
    reach: usize,
) -> bool {
    if first.len() != shifted.len() {
        return false;
    }
    let is_steady = |index: usize| {
        let near = index.saturating_sub(reach)..first.len().min(index + reach + 1);
        first[near.clone()] == shifted[near]
    };
    // How long a text is may depend on an address in it.
    let has_other_len = first.len() != new.len();
    if has_other_len {
        reach > 0
    } else {
        (0..new.len()).any(|index| first[index] != new[index] && is_steady(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ(parts: [ResultPart; 4]) -> bool {
        let [a, b, c, d] = parts.each_ref().map(std::slice::from_ref);
        !differences(Twins { first: a, shifted: b }, Twins { first: c, shifted: d }).is_empty()
    }

    fn texts_differ(texts: [&str; 4]) -> bool {
        differ(texts.map(|text| ResultPart::text("a", text)))
    }

    #[test]
    fn a_steady_word_is_compared_beside_one_that_varies() {
        assert!(texts_differ(["at 10: 1", "at 11: 1", "at 12: 2", "at 13: 2"]));
        assert!(!texts_differ(["at 10: 1", "at 11: 1", "at 12: 1", "at 13: 1"]));
    }

    #[test]
    fn what_was_steady_must_stay_so_but_one_tick_of_a_clock_is_no_difference() {
        assert!(texts_differ(["1", "1", "2", "3"]));
        assert!(!texts_differ(["1", "1", "1", "2"]) && !texts_differ(["1", "2", "3", "3"]));
    }

    #[test]
    fn the_bytes_of_an_address_are_left_out_though_some_agree() {
        let image = |last, address: u64| {
            ResultPart::bytes("a", &[&address.to_le_bytes()[..], &[0; 8], &[last]].concat())
        };
        let with = |last| {
            differ([image(0, 0x1010), image(0, 0x2010), image(last, 0x3020), image(last, 0x4020)])
        };
        assert_eq!([with(0), with(1)], [false, true]);
    }

    #[test]
    fn a_part_that_only_one_result_has_differs() {
        let [a, b] = ["a", "b"].map(|name| [ResultPart::text(name, 1)]);
        let found = differences(Twins { first: &a, shifted: &a }, Twins { first: &b, shifted: &b });
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.was.is_some(), it.now.is_some()))),
            [(false, true), (true, false)]
        );
    }
}
