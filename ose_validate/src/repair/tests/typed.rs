use super::*;

const DIGITS: &str = "is typed as its digits, and not as four bytes";

#[test]
fn a_line_of_text_is_encoded_with_the_usual_type_for_each_word() {
    let words = "a line of plain text, and not encoded as OSC";
    assert_mended(
        Mistake::Typed,
        &[
            (b"/fader 0.5", b"/fader\0\0,f\0\0\x3f\0\0\0", words),
            (b"/a 1", A, words),
            (b"/a   1 \r\n", A, words),
            (b"/a 1\0", A, words),
            (b"/a 1\n\0\0\0\0\0\0\0", A, words),
            (b"/a\t-1\t2", b"/a\0\0,ii\0\xff\xff\xff\xff\0\0\0\x02", words),
            (b"/a 4294967296", b"/a\0\0,f\0\0\x4f\x80\0\0", words),
            (b"/a open 1", b"/a\0\0,si\0open\0\0\0\0\0\0\0\x01", words),
        ],
    );
}

#[test]
fn a_word_in_quotes_or_with_more_than_plain_digits_is_a_string() {
    assert_mended(
        Mistake::Typed,
        &[
            (br#"/a "1""#, b"/a\0\0,s\0\x001\0\0\0", ""),
            (br#"/a "x y" 2 "z z""#, b"/a\0\0,sis\0\0\0\0x y\0\0\0\0\x02z z\0", ""),
            (br#"/a """#, b"/a\0\0,s\0\0\0\0\0\0", ""),
            (b"/a +1", b"/a\0\0,s\0\0+1\0\0", ""),
            (b"/a inf", b"/a\0\0,s\0\0inf\0", ""),
            (b"/a 1-2", b"/a\0\0,s\0\x001-2\0", ""),
        ],
    );
}

#[test]
fn type_tags_in_a_line_overrule_the_usual_types() {
    assert_mended(
        Mistake::Typed,
        &[
            (b"/a ,f 1", b"/a\0\0,f\0\0\x3f\x80\0\0", ""),
            (b"/a ,si 1 2", b"/a\0\0,si\x001\0\0\0\0\0\0\x02", ""),
            (b"/b ,", B, ""),
        ],
    );
}

#[test]
fn other_text_is_no_typed_message() {
    assert_not_blamed(
        Mistake::Typed,
        &[
            b"/a",
            b"/a \n",
            b"a 1",
            b"/a 1\n/b 2",
            b"/a \x01",
            b"/a \xff",
            b"/a ,i x",
            b"/a ,i 0.5",
            b"/a ,i 1 2",
            b"/a ,q 1",
        ],
    );
}

#[test]
fn digits_in_place_of_a_number_become_its_four_bytes() {
    assert_mended(
        Mistake::Typed,
        &[
            (b"/a\0\0,i\0\x001", A, DIGITS),
            (b"/a\0\0,i\0\x001\r\n", A, DIGITS),
            (b"/a\0\0,f\0\x000.5", b"/a\0\0,f\0\0\x3f\0\0\0", DIGITS),
            (b"/a\0\0,ii\x001 2", b"/a\0\0,ii\0\0\0\0\x01\0\0\0\x02", DIGITS),
            (b"/a\0\0,si\0x y\x007", b"/a\0\0,si\0x y\0\0\0\0\x07", DIGITS),
            (b"/a\0,i\x001", A, DIGITS),
            (b"/a,i\x001", A, DIGITS),
        ],
    );
}

#[test]
fn the_cause_quotes_the_first_number_and_mentions_padding_only_if_it_is_wrong() {
    let message = |packet| repair_of(Mistake::Typed, packet, DIGITS).message;
    assert!(message(b"/a\0\0,ii\x0012 34").starts_with("the number 12 is"));
    assert!(
        message(b"/a\0,ii\x0012 34")
            .starts_with("the fields are not padded to whole words, and the number 12 is")
    );
}

#[test]
fn fields_that_do_not_fit_their_type_tags_were_not_typed() {
    assert_not_blamed(
        Mistake::Typed,
        &[
            b"a\0,i\x001",
            b"/a\0xi\x001",
            b"/a\0,s\x001",
            b"/a\0,ii\x001",
            b"/a\0,i\x001 2",
            b"/a\0,i\0x",
        ],
    );
}

/// The int 49 ends in the byte of the digit 1.
#[test]
fn digits_behind_enough_zeros_are_a_real_int_unless_they_start_where_it_should() {
    for (packet, is_typed) in [
        (&b"/a\0,i\0\0\x001"[..], true),
        (b"/a\0,i\0\0\0\x001", false),
        (b"/a\0,i\0\x0012", true),
        (b"/a\0,i\0\x00123", false),
        (b"/a\0,i\x0012345", true),
        (b"/a\0,f\0\0\0\x001", true),
        (b"/a\0\0,i\0\x0012345", true),
        (b"/a\0\0,iii\0\0\0\x001 2 3", true),
        (b"/a\0\0,i\0\0\0\x001", false),
        (b"/a\0\0,i\0\0\0\0\0\x001", false),
        (b"/ab,i\0\0\x0012", false),
    ] {
        assert_eq!(cause(packet) == Some(Mistake::Typed), is_typed, "{}", escaped(packet));
    }
}
