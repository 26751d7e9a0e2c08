use super::*;

#[test]
fn type_tags_get_one_comma_in_front() {
    let array = b"/a\0\0,[i]\0\0\0\0\0\0\0\x01";
    let two = b"/a\0\0,ii\0\0\0\0\x01\0\0\0\x02";
    assert_mended(
        Mistake::Comma,
        &[
            (b"/a\0\0i\0\0\0\0\0\0\x01", A, r#"the type tags "i" of "/a" lack their comma"#),
            (b"/a\0\0[i]\0\0\0\0\x01", array, "lack their comma"),
            (b"/a\0\0;i\0\0\0\0\0\x01", A, "start with ';' in place of a comma"),
            (b"/a\0\0,,i\0\0\0\0\x01", A, "several commas; only the first belongs"),
            (b"/a\0\0,i,i\0\0\0\0\0\0\0\x01\0\0\0\x02", two, "only the first belongs"),
        ],
    );
}

#[test]
fn a_letter_or_an_empty_string_does_not_stand_for_the_comma() {
    assert_not_blamed(Mistake::Comma, &[b"/a\0\0xi\0\0\0\0\0\x01", b"/a\0\0\0\0\0\0"]);
}

#[test]
fn data_straight_after_the_address_has_no_type_tags() {
    let words = |len| alloc::format!("by {len} bytes and no type tags; those start with a comma");
    assert_explained(
        Mistake::NoTags,
        &[
            (b"/a\0\0\0\0\0\x01", &words(4)),
            (b"/a\0\0\x3f\x80\0\0", &words(4)),
            (b"/a\0\0hello world\0", &words(12)),
        ],
    );
}

#[test]
fn type_tags_are_not_missed_while_the_address_is_broken() {
    assert_not_suspected(Mistake::NoTags, &[b"/abc", b"/a\0!\0\0\0\x01"]);
}

#[test]
fn an_unknown_tag_is_named_whatever_its_argument_takes_up() {
    for data in [&b""[..], b"\x01\x02\x03\x04", b"\x01\x02\x03\x04\0\0\0\x05", b"hello world\0"] {
        let message = [b"/a\0\0,iq\0\0\0\0\x01", data].concat();
        assert_explained(
            Mistake::UnknownTag,
            &[(&message, r#""/a" has the unknown type tag 'q'"#)],
        );
    }
}

#[test]
fn an_unknown_tag_is_found_in_an_element_too() {
    let packet = bundle_of(&[&size(8), b"/a\0\0,T\x01\0"]);
    assert_explained(Mistake::UnknownTag, &[(&packet, r"the unknown type tag '\x01'")]);
}

#[test]
fn a_bracket_with_no_partner_is_named_and_its_place_is_not_guessed() {
    assert_explained(
        Mistake::Bracket,
        &[
            (b"/a\0\0,[i\0\0\0\0\x01", r#""/a" never closes an array"#),
            (b"/a\0\0,i]\0\0\0\0\x01", r#""/a" closes an array that is not open"#),
            (b"/a\0\0,][\0", "closes an array that is not open"),
        ],
    );
}

fn doubles(tags: &[u8], values: &[f64]) -> Vec<u8> {
    let data = Vec::from_iter(values.iter().flat_map(|value| value.to_be_bytes()));
    [b"/a\0\0", tags, &data].concat()
}

#[test]
fn everyday_doubles_under_the_tags_of_floats_are_tagged_as_doubles() {
    let words = "say floats, and the bytes are those of doubles";
    for (floats, meant, values) in [
        (&b",f\0\0"[..], &b",d\0\0"[..], &[0.01][..]),
        (b",f\0\0", b",d\0\0", &[-999_999.9]),
        (b",ff\0", b",dd\0", &[0.0, 0.5]),
        (b",fff\0\0\0\0", b",ddd\0\0\0\0", &[1.0, 2.0, 3.0]),
    ] {
        assert_mended(
            Mistake::Doubles,
            &[(&doubles(floats, values), &doubles(meant, values), words)],
        );
    }
}

#[test]
fn a_double_that_ends_in_zeros_may_also_be_a_float_and_a_tail() {
    let words = "those of doubles, or else 4 zeros follow a whole message";
    assert_explained(Mistake::Doubles, &[(&doubles(b",f\0\0", &[0.5]), words)]);
}

#[test]
fn odd_values_other_tags_and_other_lengths_are_no_doubles() {
    assert_not_suspected(
        Mistake::Doubles,
        &[
            &doubles(b",f\0\0", &[0.0]),
            &doubles(b",f\0\0", &[0.009]),
            &doubles(b",f\0\0", &[1e6]),
            &doubles(b",ff\0", &[0.1, 1e20]),
            &doubles(b",i\0\0", &[0.1]),
            &doubles(b",fi\0", &[0.1, 0.1]),
            &doubles(b",f\0\0", &[0.1, 0.1]),
        ],
    );
}
