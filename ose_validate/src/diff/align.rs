//! Pairs up the elements of two packets, and finds the first few that differ.

use alloc::string::String;
use alloc::vec::Vec;

use crate::field_path::to_element;
use crate::limits::{MAX_CHANGES, MAX_DEPTH, MAX_LOOKAHEAD};
use crate::walk::{BUNDLE_HEADER_LEN, Span, elements, is_bundle};

pub(super) struct ElementChange<'a> {
    pub kind: ChangeKind,
    /// The path to the element, without its address.
    pub path: String,
    /// Empty, and at the place where it would go, if that side lacks the element.
    pub expected: Span<'a>,
    pub actual: Span<'a>,
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChangeKind {
    /// A message, or a bundle's header.
    Altered,
    /// The size word alone.
    SizeWord,
    /// This many elements in a row, of which the spans hold the first.
    Missing(usize),
    Extra(usize),
}

/// One more change than is shown, at most, so that the caller knows if there are others.
pub(super) fn changes<'a>(
    expected: Span<'a>,
    actual: Span<'a>,
    path: &str,
    depth: usize,
) -> Vec<ElementChange<'a>> {
    let mut changes = Vec::new();
    compare(expected, actual, path.into(), depth, &mut changes);
    changes
}

fn compare<'a>(
    expected: Span<'a>,
    actual: Span<'a>,
    path: String,
    depth: usize,
    changes: &mut Vec<ElementChange<'a>>,
) {
    if expected.bytes == actual.bytes {
        return;
    }
    let altered = |expected, actual, path| ElementChange {
        kind: ChangeKind::Altered,
        path,
        expected,
        actual,
        depth,
    };
    if !is_bundle(expected.bytes) || !is_bundle(actual.bytes) || depth >= MAX_DEPTH {
        return changes.push(altered(expected, actual, path));
    }
    let (expected_header, actual_header) =
        (expected.first(BUNDLE_HEADER_LEN), actual.first(BUNDLE_HEADER_LEN));
    if expected_header.bytes != actual_header.bytes {
        changes.push(altered(expected_header, actual_header, path.clone()));
    }
    Bundles { expected, actual, path, depth: depth + 1 }.compare(changes);
}

struct Bundles<'a> {
    expected: Span<'a>,
    actual: Span<'a>,
    path: String,
    depth: usize,
}

impl<'a> Bundles<'a> {
    fn compare(&self, changes: &mut Vec<ElementChange<'a>>) {
        let (all_expected, all_actual) =
            (sized_elements(self.expected), sized_elements(self.actual));
        let (mut expected, mut actual) = (all_expected.as_slice(), all_actual.as_slice());
        let prefix = common(expected.iter(), actual.iter());
        let suffix = common(expected.iter().skip(prefix).rev(), actual.iter().skip(prefix).rev());

        while changes.len() <= MAX_CHANGES {
            let same = common(expected.iter(), actual.iter());
            (expected, actual) = (skip(expected, same), skip(actual, same));
            let (index, actual_index) =
                (all_expected.len() - expected.len(), all_actual.len() - actual.len());
            let (missing, extra) = realign(drop_last(expected, suffix), drop_last(actual, suffix));
            let next = |rest: &[Span<'a>], bundle: Span<'a>| {
                rest.first().copied().unwrap_or(bundle.after(usize::MAX))
            };
            let (left, right) = (next(expected, self.expected), next(actual, self.actual));
            match (missing, extra) {
                (0, 0) => return,
                (_, 0) => changes.push(self.change(
                    ChangeKind::Missing(missing),
                    index,
                    left,
                    right.first(0),
                )),
                (0, _) => changes.push(self.change(
                    ChangeKind::Extra(extra),
                    actual_index,
                    left.first(0),
                    right,
                )),
                _ if self.only_size_differs(left, right) => {
                    // The elements after a wrong size word are misread, so there is no more to say.
                    return changes.push(self.change(
                        ChangeKind::SizeWord,
                        index,
                        left.first(4),
                        right.first(4),
                    ));
                }
                _ => {
                    compare(
                        left.after(4),
                        right.after(4),
                        self.path_to(index),
                        self.depth,
                        changes,
                    );
                    (expected, actual) = (skip(expected, 1), skip(actual, 1));
                    continue;
                }
            }
            (expected, actual) = (skip(expected, missing), skip(actual, extra));
        }
    }

    fn only_size_differs(&self, left: Span<'a>, right: Span<'a>) -> bool {
        let from = |bundle: Span<'a>, element: Span<'a>| {
            bundle.after(element.offset - bundle.offset + 4).bytes
        };
        let is_cut = left.len() < 4 || right.len() < 4;
        let is_framed = |element: Span<'a>| element.size() == Some(element.after(4).len());
        left.first(4).bytes != right.first(4).bytes
            && (is_cut
                || from(self.expected, left) == from(self.actual, right)
                || (!is_framed(right) && right.after(4).bytes.starts_with(left.after(4).bytes))
                || (!is_framed(left) && left.after(4).bytes.starts_with(right.after(4).bytes)))
    }

    fn change(
        &self,
        kind: ChangeKind,
        index: usize,
        expected: Span<'a>,
        actual: Span<'a>,
    ) -> ElementChange<'a> {
        ElementChange { kind, path: self.path_to(index), expected, actual, depth: self.depth }
    }

    fn path_to(&self, index: usize) -> String {
        to_element(&self.path, index)
    }
}

/// Each element with its size word. What follows a bad size word counts as one more.
fn sized_elements(bundle: Span<'_>) -> Vec<Span<'_>> {
    let mut rest = bundle.after(BUNDLE_HEADER_LEN);
    let mut list: Vec<_> =
        elements(bundle).map(|element| rest.take_up_to(4 + element.len())).collect();
    list.extend((!rest.is_empty()).then_some(rest));
    list
}

/// How many elements to pass over on each side before they agree again. Both lists start with a
/// difference, and neither has the elements that end both bundles.
fn realign(expected: &[Span<'_>], actual: &[Span<'_>]) -> (usize, usize) {
    if expected.is_empty() || actual.is_empty() {
        return (expected.len(), actual.len());
    }
    let agree = |&(left, right): &(usize, usize)| {
        expected
            .get(left)
            .zip(actual.get(right))
            .is_some_and(|(left, right)| left.bytes == right.bytes)
    };
    // Among equally near places, the best leaves the two sides with the same number of elements.
    let imbalance =
        |&(left, right): &(usize, usize)| (expected.len() - left).abs_diff(actual.len() - right);
    let nearest = (1..=MAX_LOOKAHEAD.min(expected.len().max(actual.len()))).find_map(|far| {
        (0..=far).flat_map(|near| [(far, near), (near, far)]).filter(agree).min_by_key(imbalance)
    });
    nearest.unwrap_or((1, 1))
}

fn common<'s, 'a: 's>(
    left: impl Iterator<Item = &'s Span<'a>>,
    right: impl Iterator<Item = &'s Span<'a>>,
) -> usize {
    left.zip(right).take_while(|(left, right)| left.bytes == right.bytes).count()
}

fn skip<T>(list: &[T], count: usize) -> &[T] {
    list.get(count..).unwrap_or_default()
}

fn drop_last<T>(list: &[T], count: usize) -> &[T] {
    list.get(..list.len().saturating_sub(count)).unwrap_or_default()
}
