use super::super::edit::Edits;
use super::super::padding;
use super::super::survey::Survey;
use super::*;
use crate::walk::Span;

/// `"/a"("x", 1)`.
const STRING_AND_INT: &[u8] = b"/a\0\0,si\0x\0\0\0\0\0\0\x01";

/// `"/a"(b"x")`.
const BLOB: &[u8] = b"/a\0\0,b\0\0\0\0\0\x01x\0\0\0";

/// How many zeros each edit at `offset` adds, in rising order.
fn zeros_added(message: &[u8], offset: usize) -> Vec<isize> {
    let mut edits = Edits::new(Dialect::Osc);
    padding::edits(&Survey::of(Span::new(message), Dialect::Osc), &mut edits);
    let here = edits.into_vec().into_iter().filter(|edit| edit.offset == offset);
    let mut added = Vec::from_iter(
        here.map(|edit| edit.apply(message).len() as isize - message.len() as isize),
    );
    added.sort_unstable();
    added
}

#[test]
fn dirty_padding_is_quoted_and_cleared() {
    assert_mended(
        Mistake::Dirty,
        &[
            (b"/a\0!,i\0\0\0\0\0\x01", A, r#"of the address "/a" is 21, and must be zero"#),
            (b"/a\0\0,i\0!\0\0\0\x01", A, r#"string ",i" of "/a" is 21, and must be zero"#),
            (b"/a\0\0,si\0x\0!?\0\0\0\x01", STRING_AND_INT, "is 21 3f, and must be zero"),
            (b"/a\0\0,b\0\0\0\0\0\x01x!\0\0", BLOB, "is 21 00 00, and must be zero"),
        ],
    );
}

#[test]
fn padding_that_is_clean_or_cut_short_is_not_dirty() {
    assert_not_suspected(Mistake::Dirty, &[A, BLOB, b"/a\0\0,s\0\0x\0!", b"/a\0\0,s\0\0x\0\0"]);
}

#[test]
fn a_string_with_too_few_zeros_gets_the_rest() {
    let led =
        r#""/led" has 4 characters and 1 zero, and needs 4, so all that follows is 3 bytes early"#;
    assert_mended(
        Mistake::Padding,
        &[
            (b"/led\0,si\0on\0\0\0\0\0\x07", b"/led\0\0\0\0,si\0on\0\0\0\0\0\x07", led),
            (b"/b\0,\0\0\0", B, "and 1 zero, and needs 2, so all that follows is 1 byte early"),
            (b"/b\0\0,\0", B, "has 1 character and 1 zero, and needs 3"),
            (b"/b\0\0,\0\0", B, "has 1 character and 2 zeros, and needs 3"),
        ],
    );
}

#[test]
fn a_blob_with_too_little_padding_gets_the_rest() {
    assert_mended(
        Mistake::Padding,
        &[
            (b"/a\0\0,b\0\0\0\0\0\x01x", BLOB, "lacks its 3 bytes of padding"),
            (b"/a\0\0,b\0\0\0\0\0\x01x\0", BLOB, "has 1 byte of padding, and needs 3"),
            (
                b"/a\0\0,bs\0\0\0\0\x06abcdefxyz\0",
                b"/a\0\0,bs\0\0\0\0\x06abcdef\0\0xyz\0",
                "lacks its 2 bytes of padding, so all that follows is 2 bytes early",
            ),
        ],
    );
}

#[test]
fn a_last_string_with_no_nul_may_also_be_cut_short() {
    let words = "has no NUL, or the message is cut short within it";
    assert_mended(
        Mistake::Unterminated,
        &[
            (b"/a\0\0,s\0\0abcd", b"/a\0\0,s\0\0abcd\0\0\0\0", words),
            (b"/a\0\0,s\0\0ab", b"/a\0\0,s\0\0ab\0\0", words),
        ],
    );
}

#[test]
fn a_string_that_has_run_on_into_a_number_is_ended_at_a_word() {
    let words = "lacks its four closing zeros, so all that follows is 4 bytes early";
    for (tags, text, number) in [
        (b",si\0", &b"abcd"[..], b"\0\0\0\x01"),
        (b",si\0", b"abcd", b"\x01\x02\x03\x04"),
        (b",sf\0", b"abcdefghijkl", b"\x3f\x80\0\0"),
        // It starts like text, but what follows that is no padding.
        (b",sf\0", b"abcd", b"?@\0\x01"),
    ] {
        let with = |zeros: &[u8]| [b"/a\0\0", tags, text, zeros, number].concat();
        assert_mended(Mistake::Padding, &[(&with(b""), &with(&[0; 4]), words)]);
    }
}

#[test]
fn sound_text_and_blobs_are_not_split_to_make_up_a_missing_number() {
    for message in [
        &b"/a\0\0,si\0abcdefg\0"[..],
        b"/a\0\0,si\0abcdefgh",
        b"/a\0\0,bi\0\0\0\0\x08abcd\x01\x02\x03\x04",
    ] {
        assert_eq!(cause(message), Some(Mistake::Cut), "{}", escaped(message));
    }
}

#[test]
fn an_address_that_has_run_on_into_the_type_tags_is_ended_at_their_comma() {
    assert_mended(
        Mistake::Padding,
        &[
            (b"/abc,i\0\0\0\0\0\x01", b"/abc\0\0\0\0,i\0\0\0\0\0\x01", "4 bytes early"),
            (
                b"/{a,b},\0\0\0",
                b"/{a,b}\0\0,\0\0\0",
                "0 zeros, and needs 2, so all that follows is 2 bytes early",
            ),
        ],
    );
}

#[test]
fn type_tags_that_have_run_on_into_the_data_are_ended_before_the_first_unknown_one() {
    // The second float starts with the byte of the tag `F`.
    for float in [1.0_f32, 10_000.0] {
        let with = |zeros: &[u8]| [b"/a\0\0,fff", zeros, &float.to_be_bytes().repeat(3)].concat();
        assert_mended(Mistake::Padding, &[(&with(b""), &with(&[0; 4]), "4 bytes early")]);
    }
    assert_eq!(zeros_added(b"/a\0\0,iiqii\0\0", 8), [0_isize; 0]);
    assert_eq!(zeros_added(b"/a\0\0,iiiii\0\0", 8), [0_isize; 0]);
}

#[test]
fn zeros_too_many_are_taken_out() {
    assert_mended(
        Mistake::Padding,
        &[
            (b"/b\0\0\0,\0\0\0", B, "has 3 zeros after it, and needs 2"),
            (b"/b\0\0\0\0\0,\0\0\0", B, "has 5 zeros after it, and needs 2"),
            (b"/a\0\0,si\0x\0\0\0\0\0\0\0\x01", STRING_AND_INT, "4 zeros after it, and needs 3"),
        ],
    );
}

#[test]
fn a_whole_word_too_many_is_suspected_only_after_a_field_that_needs_no_filling() {
    assert_mended(
        Mistake::Padding,
        &[
            (b"/ab\0\0\0\0\0,\0\0\0", b"/ab\0,\0\0\0", "has 5 zeros after it, and needs 1"),
            (
                b"/a\0\0,bi\0\0\0\0\x04abcd\0\0\0\0\0\0\0\x01",
                b"/a\0\0,bi\0\0\0\0\x04abcd\0\0\0\x01",
                "has 4 zeros after it, and needs 0",
            ),
        ],
    );
    assert_eq!(zeros_added(b"/b\0\0\0\0\0\0,\0\0\0", 2), [-3, -2, -1, 1, 2]);
}

#[test]
fn stray_bytes_at_the_end_are_not_blamed_on_the_padding_of_the_type_tags() {
    assert_eq!(cause(&[A, b"\x02"].concat()), Some(Mistake::Untagged));
}

#[test]
fn any_of_the_zeros_after_a_field_may_belong_to_the_next() {
    assert_eq!(zeros_added(b"/a\0\0,s\0\0x\0\0!", 9), [0, 1, 2, 3]);
    assert_eq!(zeros_added(b"/a\0\0,s\0\0x\0!!", 9), [0, 2, 3]);
    assert_eq!(zeros_added(b"/a\0\0,s\0\0x\0\0!", 2), [1, 2]);
}

#[test]
fn sound_padding_is_not_blamed_for_whole_words_that_are_missing_or_extra() {
    assert_eq!(zeros_added(b"/abc\0\0\0\0,\0\0!", 4), [1, 2, 3]);
    for message in [
        &b"/a\0\0,ss\0\0\0\0\0"[..],
        b"/a\0\0,ss\0\0\0\0\0abcd",
        b"/a\0\0,sb\0\0\0\0\0\0\0\0\x08",
        b"/a\0\0,ss\0\0\0\0\0x\0\0\0\0\0\0\x01",
    ] {
        assert_eq!(zeros_added(message, 2), [0_isize; 0], "{}", escaped(message));
        assert_eq!(zeros_added(message, 8), [0_isize; 0], "{}", escaped(message));
    }
}

#[test]
fn the_values_tell_short_padding_from_a_cut_in_a_number() {
    let ints = b"/a\0\0,sii\0\0\0\0x\0\0\0\0\x01\0\0\0\x02";
    let meant = b"/a\0\0,sii\0\0\0\0x\0\0\0\0\0\0\x01\0\0\0\x02";
    assert_mended(Mistake::Padding, &[(ints, meant, "all that follows is 2 bytes early")]);

    let floats = b"/a\0\0,ff\0\x3f\x80\0\0\x3f\x80\0";
    assert_explained(Mistake::Cut, &[(floats, "3 bytes into argument 1 (f)")]);
}

#[test]
fn both_causes_are_named_if_the_values_are_too_few_or_too_plain_to_tell() {
    let words = "1 byte early, or else the message is cut short";
    let zeros = |len| [&b"/a\0\0,ii\0"[..], &alloc::vec![0; len]].concat();
    assert_mended(
        Mistake::Padding,
        &[(b"/a\0\0,i\0\0\0\0\x01", A, words), (&zeros(7), &zeros(8), words)],
    );
}

#[test]
fn before_a_number_that_is_cut_only_shifts_that_leave_the_values_no_odder_are_tried() {
    assert_eq!(zeros_added(b"/a\0\0,ii\0\0\0\0\x01\0\0", 7), [0_isize; 0]);
    assert_eq!(zeros_added(b"/a\0\0,ii\0\0\0\0\0\x01\0", 7), [-4, -3, -2, -1, 1]);
}

#[test]
fn the_next_size_word_does_not_hide_an_element_s_missing_padding() {
    let with = |string: &[u8]| bundle_of(&[&size(12), b"/a\0\0,s\0\0", string, &size(8), B]);
    assert_mended(Mistake::Padding, &[(&with(b"x\0"), &with(b"x\0\0\0"), "2 bytes early")]);
}
