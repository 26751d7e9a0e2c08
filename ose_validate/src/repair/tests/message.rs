use super::*;

#[test]
fn an_integer_in_place_of_the_address_is_super_collider_s() {
    let words = "the integer 9, which is a convention of SuperCollider and not OSC";
    assert_explained(Mistake::IntegerAddress, &[(b"\0\0\0\x09,i\0\0\0\0\0\x01", words)]);
    assert_not_suspected(Mistake::IntegerAddress, &[b"\0\0\0\0,\0\0\0", b"\0\0\0\x09i\0\0\0"]);
}

#[test]
fn an_address_gets_its_slash_or_loses_the_blanks_before_it() {
    assert_mended(
        Mistake::Slash,
        &[
            (b"b\0\0\0,\0\0\0", B, r#"the address "b" lacks the slash in front"#),
            (b"abc\0,\0\0\0", b"/abc\0\0\0\0,\0\0\0", "lacks the slash in front"),
            (b" /b\0,\0\0\0", B, r#"the address " /b" has blanks before its slash"#),
            (b" \t/b\0\0\0\0,\0\0\0", B, "has blanks before its slash"),
        ],
    );
}

#[test]
fn text_with_no_type_tags_or_with_a_hash_in_front_is_no_address() {
    assert_not_suspected(Mistake::Slash, &[b"abc\0", b"abc\0def\0", b"#b\0\0,\0\0\0"]);
}

/// `"/a"` with `tags`, and a blob that claims the `stated` size before 12 bytes.
fn blob(tags: &[u8; 4], stated: i32) -> Vec<u8> {
    [&b"/a\0\0"[..], tags, &size(stated), b"abcdefghijkl"].concat()
}

#[test]
fn a_blob_s_size_in_little_endian_order_is_turned_round() {
    let words = r#"a blob in "/a" is 12 in little-endian order; OSC is big-endian"#;
    assert_mended(Mistake::BlobSize, &[(&blob(b",b\0\0", 12 << 24), &blob(b",b\0\0", 12), words)]);
}

#[test]
fn a_blob_s_size_that_no_datagram_could_have_is_wrong() {
    assert_explained(
        Mistake::BlobSize,
        &[
            (&blob(b",b\0\0", -1), ", -1, is wrong: there is room for 12 bytes"),
            (&blob(b",b\0\0", 65_536), ", 65536, is wrong: there is room for 12 bytes"),
            (&blob(b",bi\0", -1), "there is room for 8 bytes"),
            (&blob(b",bh\0", -1), "there is room for 4 bytes"),
        ],
    );
}

#[test]
fn a_blob_of_a_plausible_size_that_passes_the_end_may_be_cut_short() {
    let words = "is wrong, or the message is cut short: there is room for 12 bytes";
    assert_explained(
        Mistake::BlobOverrun,
        &[(&blob(b",b\0\0", 13), words), (&blob(b",b\0\0", 65_535), words)],
    );
}

#[test]
fn the_room_for_a_long_blob_is_found_too() {
    let message = [&b"/a\0\0,b\0\0"[..], &size(-1), &[b'x'; 4000]].concat();
    assert_explained(Mistake::BlobSize, &[(&message, "there is room for 4000 bytes")]);
}

#[test]
fn bytes_after_the_last_argument_are_counted() {
    let words = r#""/a" has 4 bytes more than its type tags ",i" account for"#;
    assert_explained(Mistake::Untagged, &[(&[A, b"\0\0\0\x02"].concat(), words)]);
}

#[test]
fn a_message_that_is_cut_short_is_told_where_it_ends() {
    assert_explained(
        Mistake::Cut,
        &[
            (b"/abc", r#"the message ends within its address, "/abc""#),
            (b"/abcd\0", r#"the message ends within its address, "/abcd""#),
            (b"/a\0\0,iii", r#""/a" ends within its type tags, ",iii""#),
            (b"/a\0\0,i\0", r#""/a" ends within its type tags, ",i""#),
            (b"/a\0\0,sh\0abc", r#""/a" is cut short, 3 bytes into argument 0 (s)"#),
            (b"/a\0\0,sh\0a\0", "2 bytes into argument 0 (s)"),
            (b"/a\0\0,ih\0\0\0\0\x01\0\0\0\x02", "4 bytes into argument 1 (h)"),
            (b"/a\0\0,b\0\0\0\0\0\x08abc", "7 bytes into argument 0 (b)"),
        ],
    );
}

#[test]
fn an_absent_argument_is_counted_without_the_brackets() {
    let first = concat!(
        r#"argument 0 (i) of "/a" is absent: "#,
        r#"the type tags ",i" promise 1, and the message ends after 0"#
    );
    let third = concat!(
        r#"argument 2 (f) of "/a" is absent: "#,
        r#"the type tags ",T[if]" promise 3, and the message ends after 2"#
    );
    assert_explained(
        Mistake::Cut,
        &[(b"/a\0\0,i\0\0", first), (b"/a\0\0,T[if]\0\0\0\0\0\x01", third)],
    );
}

#[test]
fn what_is_whole_of_a_message_that_ends_wrongly_is_kept() {
    for (mistake, message, whole) in [
        (Mistake::Cut, &b"/b"[..], B),
        (Mistake::Cut, b"/b\0\0,iii", B),
        (Mistake::Cut, b"/a\0\0,[ih]\0\0\0\0\0\0\x01\0\0\0\x02", A),
        (Mistake::Untagged, &[A, b"\0\0\0\x02"].concat(), A),
    ] {
        assert_eq!(escaped(&repair_of(mistake, message, "").bytes), escaped(whole));
    }
}

#[test]
fn dirt_or_a_missing_comma_is_no_cut() {
    assert_not_suspected(Mistake::Cut, &[b"/a\0!", b"/a\0\0,s\0\0x\0\0!", b"/a\0\0iiii"]);
}
