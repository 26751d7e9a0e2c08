use super::super::edit::{Edit, Edits, padded};
use super::*;
use crate::walk::Span;

/// Puts `new` in place of two bytes at `offset`.
fn edit(mistake: Mistake, offset: usize, new: &[u8]) -> Edit {
    Edit::new(mistake, Span { bytes: b"..", offset }, new, "")
}

#[test]
fn a_string_gets_one_to_four_zeros() {
    for (text, string) in [
        ("", "\0\0\0\0"),
        ("a", "a\0\0\0"),
        ("OSC", "OSC\0"),
        ("data", "data\0\0\0\0"),
        ("hello", "hello\0\0\0"),
    ] {
        assert_eq!(padded(text.as_bytes()), string.as_bytes());
    }
}

#[test]
fn an_edit_replaces_just_its_own_bytes() {
    for (offset, new, edited) in [(0, "", "cdef"), (3, "XY", "abcXYf"), (4, "XYZ", "abcdXYZ")] {
        assert_eq!(edit(Mistake::Tail, offset, new.as_bytes()).apply(b"abcdef"), edited.as_bytes());
    }
}

#[test]
fn a_guess_is_never_shown_as_what_was_meant() {
    let standing = |edit: Edit| (edit.is_meant, edit.is_guess);
    let plain = || edit(Mistake::Cut, 0, b"");
    assert_eq!(standing(plain()), (true, false));
    assert_eq!(standing(plain().unshown()), (false, false));
    assert_eq!(standing(plain().guessed()), (false, true));
}

/// What is tried for `new` in place of `xy`, inside the size words at `sizes`.
fn tried(sizes: &[usize], new: &[u8]) -> Vec<Vec<u8>> {
    let mut edits = Edits::new(Dialect::Osc);
    edits.sizes = sizes.into();
    edits.add(edit(Mistake::Padding, 8, new));
    edits.into_vec().iter().map(|edit| edit.apply(b"\0\0\0\x06\0\0\0\x02xy")).collect()
}

#[test]
fn an_edit_in_an_element_is_tried_with_the_sizes_following_it_and_then_without() {
    assert_eq!(
        tried(&[0, 4], b"abcde"),
        [b"\0\0\0\x09\0\0\0\x05abcde", b"\0\0\0\x06\0\0\0\x02abcde"]
    );
    assert_eq!(tried(&[0], b""), [b"\0\0\0\x04\0\0\0\x02", b"\0\0\0\x06\0\0\0\x02"]);
}

#[test]
fn an_edit_that_changes_no_size_is_tried_once() {
    assert_eq!(tried(&[0, 4], b"ab"), [b"\0\0\0\x06\0\0\0\x02ab"]);
    assert_eq!(tried(&[], b"a"), [b"\0\0\0\x06\0\0\0\x02a"]);
}

#[test]
fn only_a_sure_slip_in_one_field_can_repeat() {
    use Mistake::*;
    for mistake in [Padding, Dirty, ElementSize, BlobSize, Slash, Comma] {
        assert!(edit(mistake, 0, b"").can_repeat(), "{mistake:?}");
        assert!(!edit(mistake, 0, b"").guessed().can_repeat(), "{mistake:?}");
    }
    for mistake in [Framed, Tail, Unterminated, Cut, Marker] {
        assert!(!edit(mistake, 0, b"").can_repeat(), "{mistake:?}");
    }
}

#[test]
fn a_repeat_is_of_the_same_kind_and_changes_the_length_the_same_way() {
    use Mistake::*;
    for (first, then, new, is_repeat) in [
        (Padding, Padding, "longer", true),
        (Padding, Padding, "==", false),
        (Padding, Padding, "<", false),
        (Padding, Dirty, "longer", false),
        (Padding, Unterminated, "longer", true),
        (ElementSize, BlobSize, "longer", true),
        (BlobSize, ElementSize, "longer", true),
        (Slash, Slash, "==", true),
        (Comma, Comma, "<", true),
        (Slash, Comma, "longer", false),
    ] {
        let found = edit(then, 8, new.as_bytes()).is_repeat_of(&edit(first, 4, b"abc"));
        assert_eq!(found, is_repeat, "{first:?}, then {then:?} with {new}");
    }
}

#[test]
fn a_repeat_lies_further_on_and_is_no_guess() {
    let at = |offset| edit(Mistake::Dirty, offset, b"\0\0");
    assert_eq!([3, 4, 5].map(|offset| at(offset).is_repeat_of(&at(4))), [false, false, true]);
    assert!(!at(5).guessed().is_repeat_of(&at(4)));
}
